package report

import (
	"bufio"
	"embed"
	"errors"
	"html/template"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/page"
)

var (
	//go:embed templates/*.html
	templateFiles embed.FS
	//go:embed templates/report.css
	style string
	//go:embed templates/report.js
	script string
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"head":      func() template.HTML { return page.HeadWithScript(style+choiceStyle(), script) },
		"count":     output.Count,
		"format":    metrics.Format,
		"words":     func(id string) string { return strings.ReplaceAll(id, "_", " ") },
		"date":      func(t time.Time) string { return t.UTC().Format("2 January 2006") },
		"judgement": analysis.DescribeJudgement,
		"marks":     marksHTML,
		"title":     title,
		"tone":      tone,
		"percent":   percent,
		"kinds":     record.FailureKinds,
		"row":       rowID,
	}).ParseFS(templateFiles, "templates/*.html"))
})

// frame is what every page has.
type frame struct {
	PageTitle string
	links
	Runs     template.HTML
	Written  time.Time
	Withheld string
}

func newFrame(r *Reader, title string) frame {
	return frame{PageTitle: title, Written: time.Now(), Withheld: r.withheldText()}
}

func render(file, name string, data any) error {
	return WriteFile(file, func(w io.Writer) error { return templates().ExecuteTemplate(w, name, data) })
}

// sweeps holds, by folder, the one sweep that comes before all writes there.
var sweeps sync.Map

// WriteFile replaces file with what write produces, or leaves it as it was.
// It does not wait for the disk: the history can always give the file again.
func WriteFile(file string, write func(io.Writer) error) error {
	unwritable := func(err error) error {
		return exitcode.New("output_unwritable", "%w", err).WithHint("choose another folder with --output")
	}
	dir := filepath.Dir(file)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return unwritable(err)
	}
	sweep, _ := sweeps.LoadOrStore(dir, sync.OnceFunc(func() { safefile.Sweep(dir) }))
	sweep.(func())()
	err := safefile.Swap{Unnamed: true}.Stream(file, func(w io.Writer) error {
		buffer := bufio.NewWriterSize(w, 64<<10)
		if err := write(buffer); err != nil {
			return err
		}
		return buffer.Flush()
	})
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == file {
		return unwritable(err)
	}
	return err
}

func escape(text string) string { return template.HTMLEscapeString(text) }
