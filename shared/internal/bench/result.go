//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// figure is one measured amount.
type figure struct {
	value float64
	text  string
}

func duration(d time.Duration) figure {
	switch {
	case d >= time.Second:
		return figure{d.Seconds(), fmt.Sprintf("%.2f s", d.Seconds())}
	case d >= 10*time.Millisecond:
		return figure{d.Seconds(), fmt.Sprintf("%.0f ms", d.Seconds()*1000)}
	default:
		return figure{d.Seconds(), fmt.Sprintf("%.2f ms", d.Seconds()*1000)}
	}
}

func memory(bytes int64) figure { return figure{float64(bytes), textfile.Size(bytes)} }

// of says what the figure was measured on, such as a peer's name.
func (f figure) of(name string) figure { return figure{f.value, f.text + " " + name} }

// atMost records a target: ours is at most limit times the other figure.
func (l *lab) atMost(work string, ours, other figure, limit float64) {
	ratio := ours.value / other.value
	l.target(work, ours, other, fmt.Sprintf("%.2fx", ratio), fmt.Sprintf("at most %gx", limit), ratio <= limit)
}

// faster records a target: ours is at least factor times faster than the peer.
func (l *lab) faster(work string, ours, peer figure, factor float64) {
	ratio := peer.value / ours.value
	l.target(work, ours, peer, fmt.Sprintf("%.1fx faster", ratio), fmt.Sprintf("at least %gx", factor), ratio >= factor)
}

// target records any result that has a goal.
func (l *lab) target(work string, ours, other figure, result, goal string, met bool) {
	l.add(work, ours.text, other.text, result, goal+": "+l.verdict(met))
}

// note records a figure that has no goal.
func (l *lab) note(work string, ours figure, remark string) { l.add(work, ours.text, "", remark, "") }

func (l *lab) verdict(met bool) string {
	if met {
		return "met"
	}
	l.missed++
	return "**MISSED**"
}

func (l *lab) add(cells ...string) { l.rows = append(l.rows, cells) }

// printTable prints the results as Markdown, with the columns aligned for a terminal.
func (l *lab) printTable() {
	rule := slices.Repeat([]string{"---"}, len(l.header))
	table := tabwriter.NewWriter(l.console.Out, 0, 0, 1, ' ', 0)
	for _, row := range append([][]string{l.header, rule}, l.rows...) {
		fmt.Fprintf(table, "| %s\t|\n", strings.Join(row, "\t| "))
	}
	_ = table.Flush() // a closed console has no reader to tell
}
