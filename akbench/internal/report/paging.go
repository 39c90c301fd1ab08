package report

import (
	"bytes"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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

// add writes a group's runs, which stay in one file, and returns their marks.
func (p *pager) add(g *runGroup) ([]mark, error) {
	if p.part.Len() > partSize {
		if err := p.closePart(); err != nil {
			return nil, err
		}
	}
	sheet := ""
	if p.number > 1 {
		sheet, g.Page = filepath.Base(partFile(p.file, p.number)), filepath.Base(p.file)
	}
	marks := g.marks()
	for i := range marks {
		marks[i].page = sheet
	}
	return marks, templates().ExecuteTemplate(&p.part, "runs", g)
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
