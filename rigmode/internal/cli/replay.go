package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/rigmode/internal/mode"
	"github.com/rigkit-dev/rigkit/rigmode/internal/replay"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript/saved"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// cellWidth is how much of a prompt or a term a table shows.
const cellWidth = 70

func replayCommand() *cli.Command {
	return &cli.Command{
		Name:  "replay",
		Usage: "run today's modes over the prompts that your agents have saved",
		Description: "Shows how often each mode and term would fire, the commonest openings that get no mode, and\n" +
			"the prompts that drew pushback or an interrupt. It only reads, and hides secrets in what it prints.",
		UsageText: "rigmode replay\nrigmode replay --all-projects --since 30d\nrigmode replay --against ./modes",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all-projects", Usage: "read the prompts of every project, not only this repository's"},
			&cli.StringFlag{Name: "since", Usage: "read from `WHEN`: an age such as 12h, 7d or 2w, or a date"},
			&cli.StringFlag{
				Name: "against", Usage: "list the prompts to which the modes in `DIR` alone apply differently",
			},
			&cli.IntFlag{Name: "limit", Value: 20, Usage: "list at most `N` rows of each kind"},
			modesDirFlag(),
			cliapp.JSONFlag(),
		},
		Action: runReplay,
	}
}

func runReplay(c *cli.Context) error {
	options := replay.Options{Limit: c.Int("limit"), Compare: c.IsSet("against")}
	if options.Limit < 0 {
		return exitcode.Usage("--limit cannot be negative").WithHint("give 0 for the counts alone")
	}
	at, err := here()
	if err != nil {
		return err
	}
	options.Query = saved.Query{Home: at.Home, Root: at.Root}
	if c.Bool("all-projects") {
		options.Query.Root = ""
	}
	if c.IsSet("since") {
		if options.Query.Since, err = cliapp.ParseSince(c.String("since"), time.Now()); err != nil {
			return err
		}
	}
	if options.Compare {
		folders, err := mode.Alone(at, c.String("against"))
		if err != nil {
			return err
		}
		var findings []finding.Finding
		options.Against, findings = mode.Load(folders)
		warn(cliapp.Console(c), finding.Errors(findings)...)
	}
	settings, modes := loadModes(c, at)
	options.Modes, options.Markers = modes, settings.Markers
	report, err := replay.Run(c.Context, options)
	if err != nil {
		return err
	}
	return cliapp.Render(c, report, func(console *output.Console) {
		printReplay(console, report, options)
		for _, note := range report.Notes() {
			console.Notef("%s", note)
		}
	})
}

func printReplay(console *output.Console, report replay.Report, options replay.Options) {
	if report.Prompts == 0 {
		console.Printf("No saved prompts were found.\n")
		if options.Query.Root != "" {
			console.Printf("Only those of %s were looked for; --all-projects reads all.\n", options.Query.Root)
		}
		return
	}
	console.Printf("%d of %s in %s would get a mode.\n", report.Matched, output.Count(report.Prompts, "prompt"),
		output.Count(report.Sessions, "session"))
	if len(report.Modes) == 0 {
		console.Printf("There are no modes. Run \"rigmode init\" for some.\n")
	}
	if report.Against != nil {
		printComparison(console, report.Against)
		return
	}
	printModeCounts(console, report.Modes, options.Limit)
	if len(report.Openings) > 0 {
		table := output.NewTable("OPENING WITH NO MODE", "PROMPTS")
		for _, o := range report.Openings {
			table.Add(output.Clip(o.Words, cellWidth), o.Prompts)
		}
		printSection(console, table)
	}
	printSetbacks(console, report)
}

func printSection(console *output.Console, table *output.Table) {
	console.Printf("\n")
	console.Table(table)
}

func printModeCounts(console *output.Console, modes []*replay.ModeCount, limit int) {
	if len(modes) == 0 {
		return
	}
	counts := output.NewTable("MODE", "PROMPTS", "SENT", "PUSHBACK", "INTERRUPTS", "TERMS THAT FIRE")
	terms, anyFired := output.NewTable("MODE", "PROMPTS", "TERM"), false
	for _, m := range modes {
		fired := 0
		for _, t := range m.Terms {
			if t.Prompts == 0 {
				break
			}
			if fired++; fired <= limit {
				terms.Add(m.Name, t.Prompts, output.Clip(t.Term, cellWidth))
				anyFired = true
			}
		}
		pushbacks := "-"
		if m.Pushbacks != nil {
			pushbacks = strconv.Itoa(*m.Pushbacks)
		}
		counts.Add(m.Name, m.Prompts, m.Sent, pushbacks, m.Interrupts, fmt.Sprintf("%d of %d", fired, len(m.Terms)))
	}
	printSection(console, counts)
	if anyFired {
		printSection(console, terms)
	}
}

func printSetbacks(console *output.Console, report replay.Report) {
	if report.Pushbacks == nil {
		console.Printf("\n%s drew an interrupt. Pushback is unknown, since no markers are configured.\n",
			output.Count(report.Interrupts, "prompt"))
	} else {
		console.Printf("\n%s drew pushback, and %d an interrupt.\n",
			output.Count(*report.Pushbacks, "prompt"), report.Interrupts)
	}
	if len(report.Setbacks) == 0 {
		return
	}
	table := output.NewTable("DATE", "MODES", "PROMPT", "THEN")
	for _, s := range report.Setbacks {
		var then []string
		if s.Interrupted {
			then = append(then, "interrupted")
		}
		if s.Pushback != nil {
			then = append(then, `"`+output.Clip(*s.Pushback, cellWidth/2)+`"`)
		}
		table.Add(dateCell(s.Time), modesCell(s.Modes), output.Clip(s.Prompt, cellWidth), strings.Join(then, ", "))
	}
	printSection(console, table)
}

func printComparison(console *output.Console, c *replay.Comparison) {
	console.Printf("With the other modes, %d would. The two sets differ on %s.\n",
		c.Matched, output.Count(c.Differing, "prompt"))
	if len(c.Differences) == 0 {
		return
	}
	table := output.NewTable("DATE", "NOW", "AGAINST", "PROMPT")
	for _, d := range c.Differences {
		table.Add(dateCell(d.Time), modesCell(d.Modes), modesCell(d.Against), output.Clip(d.Prompt, cellWidth))
	}
	printSection(console, table)
}

func dateCell(when time.Time) string { return when.Local().Format(time.DateOnly) }

func modesCell(names []string) string { return cmp.Or(strings.Join(names, ","), "-") }
