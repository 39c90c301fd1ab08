package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
)

func gateCommand() *cli.Command {
	return &cli.Command{
		Name:  "gate",
		Usage: "list the times that you pushed back, newest first",
		Description: "A pushback is a prompt whose first line holds one of the markers in config.toml.\n\n" +
			listingHelp + "time, modes, marker, note, session.",
		UsageText: "rigmode gate\nrigmode gate --mode implement --limit 20",
		Flags:     listingFlags(),
		Action: listing[journal.Gate]{
			log: journal.Journal.Gates, noun: "gate", plural: "gates",
			header: []string{"TIME", "MODES", "MARKER", "NOTE", "SESSION"}, row: gateRow,
		}.run,
	}
}

func gateRow(record journal.Gate, forPeople bool) []string {
	modes := strings.Join(record.Modes, ",")
	return []string{timeCell(record.Entry, forPeople), modes, record.Marker, record.Note, orDash(record.SessionID)}
}
