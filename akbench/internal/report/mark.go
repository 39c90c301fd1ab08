package report

import (
	"html/template"
	"strconv"
	"strings"
)

// mark is a run as a grid shows it.
type mark struct {
	UID        string
	Outcome    outcome
	Arm        *armView
	TaskTitle  string
	Repetition int

	page             string // empty for the page that shows the mark
	task, taskDigest string
	setup            setup
}

// Href leads to the run.
func (m mark) Href() string { return m.page + "#" + m.UID }

// Name is what a screen reader says for the square.
func (m mark) Name() string {
	return m.Outcome.Name + ": " + m.Arm.Name() + ", repetition " + strconv.Itoa(m.Repetition) + " of " + m.TaskTitle
}

// marksHTML is written by hand because a grid may hold 100,000 marks.
func marksHTML(marks []mark) template.HTML {
	var b strings.Builder
	for _, m := range marks {
		b.WriteString(`<a class="mark ` + m.Outcome.Tone() + `" href="` + escape(m.Href()) + `" title="` +
			escape(m.Outcome.Name) + `" aria-label="` + escape(m.Name()) + `"></a>`)
	}
	return template.HTML(b.String())
}
