package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/rigmode/internal/attach"
	"github.com/rigkit-dev/rigkit/rigmode/internal/hook"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "show which modes a prompt would get, and why",
		ArgsUsage: "PROMPT...",
		Description: "Treats the prompt as the first of a conversation, and logs nothing.\nA PROMPT of - is read " +
			"from stdin.",
		UsageText: "rigmode explain \"review this change\"\nrigmode explain --agent codex --json \"fix the crash\"",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "agent", Value: "claude-code", Usage: "apply the size limit of `AGENT`"},
			modesDirFlag(),
			cliapp.JSONFlag(),
		},
		Action: runExplain,
	}
}

func runExplain(c *cli.Context) error {
	a, err := hook.FindAgent(c.String("agent"))
	if err != nil {
		return err
	}
	prompt, err := promptArgument(c)
	if err != nil {
		return err
	}
	at, err := here()
	if err != nil {
		return err
	}
	settings, modes := loadModes(c, at)
	explanation := attach.Explain(prompt, a, modes, &settings.Markers)
	return cliapp.Render(c, explanation, func(console *output.Console) {
		printExplanation(console, explanation, len(modes))
	})
}

func promptArgument(c *cli.Context) (string, error) {
	if prompt := strings.Join(c.Args().Slice(), " "); prompt != "-" {
		return prompt, nil
	}
	return textfile.ReadFrom("the prompt", cliapp.Console(c).In, attach.MaxPayload)
}

func printExplanation(console *output.Console, e attach.Explanation, loaded int) {
	switch {
	case e.Ignored:
		console.Printf("Nothing attaches: the prompt is empty, or a message that an agent sends itself.\n")
	case loaded == 0:
		console.Printf("Nothing attaches: there are no modes. Run \"rigmode init\" for some.\n")
	case len(e.Modes) == 0:
		console.Printf("Nothing attaches: no trigger of %s is in the prompt, and no other term is in its request.\n",
			output.Count(loaded, "mode"))
	default:
		table := output.NewTable("MODE", "TERM", "SIZE", "RESULT")
		for _, m := range e.Modes {
			term := "(always)"
			if m.Term != nil {
				term = strconv.Quote(*m.Term)
			}
			table.Add(m.Name, term, m.Size, describeOutcome(m))
		}
		console.Table(table)
		console.Printf("\nThe reply takes %d of the %d %s that %s allows.\n", e.Size, e.Limit.Max, e.Limit.Unit, e.Agent)
	}
	if e.Marker != nil {
		console.Printf("After an earlier attach it would be recorded as pushback, on %q.\n", *e.Marker)
	}
}

func describeOutcome(m attach.ExplainedMode) output.Styled {
	switch {
	case m.Veto != nil:
		return output.Dim(fmt.Sprintf("vetoed by %q", *m.Veto))
	case m.Winner != nil:
		return output.Dim(*m.Winner + " matches better")
	case m.Outcome == attach.ByReference:
		return output.Yellow("does not fit; the agent is told to read " + m.Path)
	case m.Outcome == attach.Omitted:
		return output.Red("omitted: there is no room even to name its file")
	case m.Cooldown > 0:
		return output.Green("attaches, then skips " + output.Count(m.Cooldown, "prompt"))
	}
	return output.Green("attaches")
}
