package report

import (
	"fmt"
	"html/template"
	"strings"
)

// openLines is how many lines of a diff start unfolded.
const openLines = 80

// diffFile is one file's part of a diff.
type diffFile struct {
	name                  string
	body                  strings.Builder
	lines, added, removed int
}

// diffHTML gives each file of a diff a fold. It is written by hand because most of a report is this.
func diffHTML(diff string) template.HTML {
	var b strings.Builder
	room := openLines
	for _, f := range splitDiff(diff) {
		open := ""
		if f.lines <= room {
			open, room = " open", room-f.lines
		}
		fmt.Fprintf(&b,
			`<details class="diff card"%s><summary>%s <ins>+%d</ins> <del>−%d</del></summary><pre>%s</pre></details>`,
			open, escape(f.name), f.added, f.removed, f.body.String())
	}
	return template.HTML(b.String())
}

func splitDiff(diff string) (files []*diffFile) {
	inHeader := true
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "diff ") {
			name := line
			if _, after, ok := strings.Cut(line, " b/"); ok {
				name = after
			}
			files, inHeader = append(files, &diffFile{name: strings.TrimSpace(name)}), true
			continue
		}
		if len(files) == 0 {
			files = append(files, &diffFile{name: "diff"})
		}
		f, class := files[len(files)-1], ""
		switch {
		case strings.HasPrefix(line, "@@"):
			class, inHeader = "hunk", false
		case inHeader &&
			(strings.HasPrefix(line, "index ") || strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")):
			continue
		case line[0] == '+':
			class, f.added = "add", f.added+1
		case line[0] == '-':
			class, f.removed = "del", f.removed+1
		}
		f.lines++
		f.body.WriteString(`<span class="` + class + `">` + escape(line) + `</span>`)
	}
	return files
}
