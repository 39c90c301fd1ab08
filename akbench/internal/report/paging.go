package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
)

// partSize is how much HTML of runs a file takes before the next is begun.
var partSize = 8 << 20

// pager writes a page with the runs that it links to. The first part of runs is
// part of the page, and the others are files beside it.
type pager struct {
	reader *Reader
	file   string
	number int // of the part being filled, from 1
	part   bytes.Buffer
	first  template.HTML
}

func newPager(reader *Reader, file string) *pager {
	return &pager{reader: reader, file: file, number: 1}
}

// mark is a run as a grid shows it.
type mark struct {
	UID     string
	Outcome outcome

	page          string // empty for the page that shows the mark
	task, variant string
	taskDigest    string
}

// Href leads to the run.
func (m mark) Href() string { return m.page + "#" + m.UID }

// An article is a run as a pager shows it.
type article struct {
	history.Run
	variant string
	body    []byte
}

func (r *Reader) article(ctx context.Context, run history.Run, task history.Task, variant string) (article, error) {
	var body bytes.Buffer
	body.Grow(4 << 10)
	err := templates().ExecuteTemplate(&body, "run", newRunView(ctx, r, run, task, variant))
	return article{run, variant, body.Bytes()}, err
}

func (p *pager) add(a article) (mark, error) {
	if p.part.Len() > partSize {
		if err := p.closePart(); err != nil {
			return mark{}, err
		}
	}
	m := mark{
		UID: a.UID, Outcome: outcomeOf(a.Run.Run), task: a.TaskUID, variant: a.VariantUID,
		taskDigest: a.Manifest.Task.Digest,
	}
	back := ""
	if p.number > 1 {
		m.page, back = filepath.Base(partFile(p.file, p.number)), filepath.Base(p.file)
	}
	fmt.Fprintf(&p.part, `<article class="run" id="%s"><nav><a href="%s#runs">← Back</a></nav>%s</article>`,
		escape(a.UID), escape(back), a.body)
	return m, nil
}

func (p *pager) closePart() (err error) {
	runs := template.HTML(p.part.String()) // escaped as it was added
	if p.number == 1 {
		p.first = runs
	} else {
		part := newFrame(p.reader, "Runs")
		part.Runs = runs
		err = render(partFile(p.file, p.number), "sheet", struct {
			frame
			Back string
		}{part, filepath.Base(p.file)})
	}
	p.number++
	p.part.Reset()
	return err
}

// finish writes the page, whose frame is f, and removes the parts of an earlier, longer report.
func (p *pager) finish(name string, f *frame, page any) error {
	if err := p.closePart(); err != nil {
		return err
	}
	f.Runs = p.first
	if err := render(p.file, name, page); err != nil {
		return err
	}
	return removeParts(p.file, p.number)
}

func partFile(page string, number int) string {
	return fmt.Sprintf("%s.runs-%d.html", strings.TrimSuffix(page, ".html"), number)
}

func removeParts(page string, from int) error {
	for number := from; ; number++ {
		if err := os.Remove(partFile(page, number)); errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
