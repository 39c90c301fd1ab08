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

// sheetSize is how much HTML of runs a file takes before the next is begun.
var sheetSize = 8 << 20

// book is a page with the runs that it links to. The first sheet of runs is
// part of the page, and the others are files beside it.
type book struct {
	reader *Reader
	file   string
	number int // of the sheet being filled, from 1
	sheet  bytes.Buffer
	first  template.HTML
}

func newBook(reader *Reader, file string) *book { return &book{reader: reader, file: file, number: 1} }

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

// An article is a run as a book shows it.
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

func (b *book) add(a article) (mark, error) {
	if b.sheet.Len() > sheetSize {
		if err := b.closeSheet(); err != nil {
			return mark{}, err
		}
	}
	m := mark{
		UID: a.UID, Outcome: outcomeOf(a.Run.Run), task: a.TaskUID, variant: a.VariantUID,
		taskDigest: a.Manifest.Task.Digest,
	}
	back := ""
	if b.number > 1 {
		m.page, back = filepath.Base(sheetFile(b.file, b.number)), filepath.Base(b.file)
	}
	fmt.Fprintf(&b.sheet, `<article class="run" id="%s"><nav><a href="%s#runs">← Back</a></nav>%s</article>`,
		escape(a.UID), escape(back), a.body)
	return m, nil
}

func (b *book) closeSheet() (err error) {
	runs := template.HTML(b.sheet.String()) // escaped as it was added
	if b.number == 1 {
		b.first = runs
	} else {
		sheet := newFrame(b.reader, "Runs")
		sheet.Runs = runs
		err = render(sheetFile(b.file, b.number), "sheet", struct {
			frame
			Back string
		}{sheet, filepath.Base(b.file)})
	}
	b.number++
	b.sheet.Reset()
	return err
}

// finish writes the page, whose frame is f, and removes the sheets of an earlier, longer report.
func (b *book) finish(name string, f *frame, page any) error {
	if err := b.closeSheet(); err != nil {
		return err
	}
	f.Runs = b.first
	if err := render(b.file, name, page); err != nil {
		return err
	}
	return removeSheets(b.file, b.number)
}

func sheetFile(page string, number int) string {
	return fmt.Sprintf("%s.runs-%d.html", strings.TrimSuffix(page, ".html"), number)
}

func removeSheets(page string, from int) error {
	for number := from; ; number++ {
		if err := os.Remove(sheetFile(page, number)); errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
