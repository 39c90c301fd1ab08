package cli

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

const listingHelp = "A terminal gets an aligned table. A pipe gets tab-separated rows with no header:\n"

func listingFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "mode", Usage: "list only the records that name the mode `NAME`"},
		&cli.IntFlag{Name: "limit", Usage: "list at most `N` records", DefaultText: "all"},
		cliapp.JSONFlag(),
	}
}

// A listing prints the records of one log, newest first.
type listing[R journal.Record] struct {
	log          func(journal.Journal) journal.Log[R]
	noun, plural string
	header       []string
	// row returns the cells of a record, for a person or for a program.
	row func(record R, forPeople bool) []string
}

func (l listing[R]) run(c *cli.Context) error {
	limit, limited := c.Int("limit"), c.IsSet("limit")
	if limit < 0 {
		return exitcode.Usage("--limit cannot be negative").WithHint("leave it out to list all")
	}
	at, err := here()
	if err != nil {
		return err
	}
	loadConfig(c, at)
	log, console, count := l.log(journal.Journal{Dir: at.DataDir()}), cliapp.Console(c), 0
	records := func(yield func(R, error) bool) {
		if limited && limit == 0 {
			return
		}
		err := log.Newest(journal.Filter{Mode: c.String("mode")}, func(record R) bool {
			count++
			return yield(record, nil) && count != limit
		})
		if err != nil {
			yield(*new(R), err)
		}
	}
	if cliapp.WantsJSON(c) {
		return output.JSONList(console, l.plural, records)
	}
	add, finish := l.printer(console)
	for record, err := range records {
		if err != nil {
			return err
		}
		add(record)
	}
	if count == 0 {
		filtered := ""
		if c.IsSet("mode") {
			filtered = fmt.Sprintf(" for the mode %q", c.String("mode"))
		}
		console.Notef("No %s records%s in %s", l.noun, filtered, log.Path)
		return nil
	}
	return finish()
}

func (l listing[R]) printer(console *output.Console) (add func(R), finish func() error) {
	if console.IsTerminal() {
		table := output.NewTable(l.header...)
		add = func(record R) {
			var cells []any
			for _, cell := range l.row(record, true) {
				cells = append(cells, cell)
			}
			table.Add(cells...)
		}
		return add, func() error { console.Table(table); return nil }
	}
	rows := bufio.NewWriter(console.Out)
	add = func(record R) {
		cells := l.row(record, false)
		for i, cell := range cells {
			cells[i] = output.CleanLine(cell)
		}
		_, _ = rows.WriteString(strings.Join(cells, "\t") + "\n") // Flush reports a failure
	}
	return add, rows.Flush
}

func timeCell(entry journal.Entry, forPeople bool) string {
	if forPeople && !entry.When().IsZero() {
		return entry.When().Local().Format("2006-01-02 15:04:05")
	}
	return entry.Time
}

func orDash(text *string) string {
	if text == nil {
		return "-"
	}
	return *text
}
