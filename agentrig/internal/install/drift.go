package install

import (
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
)

// Class says how a file differs from its template.
type Class string

// The classes.
const (
	Broken      Class = "broken"      // it does not parse
	Stale       Class = "stale"       // it lacks part of the template, and adds nothing
	Mixed       Class = "mixed"       // it both lacks and adds
	Enhancement Class = "enhancement" // it has all of the template, and more
)

// Classes holds them, the most pressing first.
var Classes = []Class{Broken, Stale, Mixed, Enhancement}

// Drift is one file that differs from its template.
type Drift struct {
	Path  string `json:"path"`
	Class Class  `json:"class"`
	// Diff leads from the template to the file.
	Diff string `json:"diff"`
}

// Drifted returns the files that differ from their templates, by class.
func Drifted(p *plan.Plan) ([]Drift, error) {
	in, err := openInstalled(p)
	if err != nil {
		return nil, err
	}
	var drifts []Drift
	for _, t := range templates() {
		local, err := p.Text(t.path)
		if !p.Exists(t.path) || err == nil && sameText(t.path, local, t.text) ||
			t.isSeed() && in.isUntouched(t.path) {
			continue
		}
		drift := Drift{
			Path: t.path, Class: Mixed, Diff: udiff.Unified("canonical/"+t.path, "local/"+t.path, t.text, local),
		}
		adds, lacks := len(markdown.DroppedLines(local, t.text)) > 0, len(markdown.DroppedLines(t.text, local)) > 0
		switch {
		case err != nil || IsBroken(t.path, local):
			drift.Class = Broken
		case in.isUntouched(t.path) || lacks && !adds:
			drift.Class = Stale
		case adds && !lacks:
			drift.Class = Enhancement
		}
		drifts = append(drifts, drift)
	}
	slices.SortStableFunc(drifts, func(a, b Drift) int {
		return slices.Index(Classes, a.Class) - slices.Index(Classes, b.Class)
	})
	return drifts, nil
}

// CountByClass counts the files of each class. A class without files is listed too.
func CountByClass(files []Drift) map[Class]int {
	counts := map[Class]int{}
	for _, class := range Classes {
		counts[class] = 0
	}
	for _, file := range files {
		counts[file.Class]++
	}
	return counts
}
