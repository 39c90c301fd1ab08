package dashboard

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"path"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit"
	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/lint"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/results"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/page"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// Page returns the dashboard as one HTML file that needs no other.
func (d *Dashboard) Page() ([]byte, error) {
	t, err := template.New("page").Funcs(template.FuncMap{
		"head":    func() template.HTML { return page.Head(pageStyle) },
		"chart":   newChart,
		"band":    audit.BandOf,
		"harm":    lint.HarmOf,
		"size":    func(bytes int) string { return textfile.Size(int64(bytes)) },
		"share":   d.shareOfLargest,
		"number":  number,
		"points":  func(share float64) string { return fmt.Sprintf("%+.0f", 100*share) },
		"minute":  minute,
		"pct":     func(position float64) string { return fmt.Sprintf("%.1f%%", position) },
		"verdict": func(v results.Verdict) string { return strings.ToLower(string(v)) },
	}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = t.Execute(&html, d)
	return html.Bytes(), err
}

// WriteDefault writes the page to DefaultFile, unless a link leads that out of the repository.
func WriteDefault(ctx context.Context, root string, html []byte) error {
	p, err := plan.OpenLocked(ctx, root, func() {})
	if err != nil {
		return err
	}
	defer p.Close()
	if p.IsLink(DefaultFile) {
		return exitcode.New("unsafe_path", "%s is a link", DefaultFile).
			WithHint("remove it, or name another file after --html")
	}
	if err := p.Write(plan.Change{Path: DefaultFile, Data: html}); err != nil {
		return err
	}
	// The page tells of one person's sessions, so it is not to be committed by accident.
	if ignore := path.Dir(DefaultFile) + "/.gitignore"; !p.Exists(ignore) && !p.IsLink(ignore) {
		if err := p.Write(plan.Change{Path: ignore, Data: []byte("/.gitignore\n/dashboard.html\n")}); err != nil {
			return err
		}
	}
	return p.Apply(ctx)
}

func number(format string, value *float64) string {
	if value == nil {
		return "–"
	}
	return fmt.Sprintf(format, *value)
}

// minute shortens a stored time to its day and minute.
func minute(timestamp string) string {
	const length = len("2006-01-02T15:04")
	return strings.Replace(timestamp[:min(len(timestamp), length)], "T", " ", 1)
}

func (d *Dashboard) shareOfLargest(bytes int) int {
	largest := 1
	for _, overhead := range d.Overheads {
		largest = max(largest, overhead.Bytes)
	}
	return 100 * bytes / largest
}
