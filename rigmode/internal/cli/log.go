package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
)

const logName = "log"

func logCommand() *cli.Command {
	return &cli.Command{
		Name:        logName,
		Usage:       "list the modes that prompts really got, newest first",
		Description: listingHelp + "time, modes, working directory, session.",
		UsageText:   "rigmode log\nrigmode log --mode review --limit 20",
		Flags:       listingFlags(),
		Action: listing[journal.Attach]{
			log: journal.Journal.Attaches, noun: "attach", plural: "attaches",
			header: []string{"TIME", "MODES", "DIRECTORY", "SESSION"}, row: attachRow,
		}.run,
	}
}

func attachRow(record journal.Attach, forPeople bool) []string {
	modes := record.Modes
	if forPeople {
		modes = nil
		for _, name := range record.Modes {
			if slices.Contains(record.ByReference, name) {
				name += " (by reference)"
			}
			modes = append(modes, name)
		}
		for _, name := range record.Omitted {
			modes = append(modes, name+" (omitted)")
		}
	}
	return []string{
		timeCell(record.Entry, forPeople), strings.Join(modes, ","), orDash(record.Dir), orDash(record.SessionID),
	}
}
