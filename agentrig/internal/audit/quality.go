package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"sync"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/lint"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/output"
)

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{[A-Z0-9_]+\}\}`) })

func (a auditor) qualityProbe(c Check) (float64, string) {
	switch c.Probe {
	case "axes-json-coherent":
		return a.axesCoherent(cmp.Or(c.Path, evaldir.Axes.Path))
	case "checks-json-coherent":
		return a.checksCoherent(cmp.Or(c.Path, evaldir.Checks.Path))
	case "no-unfilled-placeholders":
		return a.noPlaceholders(cmp.Or(c.Path, "AGENTS.md"))
	case "context-md-present":
		score, evidence := a.pathExists(Check{Path: cmp.Or(c.Path, evaldir.Context)})
		return max(Part, score), evidence
	}
	if lint.IsRule(c.Probe) {
		return a.findings(c.Probe)
	}
	return Fail, fmt.Sprintf("unknown probe %q", c.Probe)
}

func (a auditor) findings(rule string) (float64, string) {
	count := 0
	for _, f := range a.found.WithSymptoms() {
		if lint.CountsFor(rule, f) {
			count++
		}
	}
	if count > 0 {
		return Fail, output.Count(count, "finding")
	}
	return Pass, "no findings"
}

func (a auditor) decode(name string, v any) (problem string) {
	text, problem := a.text(name)
	if err := safefile.DecodeJSON(text, v); err != nil {
		return name + ": " + err.Error()
	}
	return problem
}

func (a auditor) axesCoherent(name string) (float64, string) {
	var r judge.Rubric
	if problem := a.decode(name, &r); problem != "" || len(r.Types) == 0 {
		return Fail, cmp.Or(problem, name+" has no types")
	}
	for _, typeName := range r.TypeNames() {
		if len(r.Types[typeName].Categories) == 0 {
			return Part, "type " + typeName + " has no categories"
		}
		for _, axis := range r.Types[typeName].Axes() {
			if len(axis.Codes) == 0 {
				return Part, "axis " + axis.Name + " has no codes"
			}
		}
	}
	return Pass, output.Count(len(r.Types), "type")
}

func (a auditor) checksCoherent(name string) (float64, string) {
	var file checksFile
	if problem := a.decode(name, &file); problem != "" {
		return Fail, problem
	}
	seen, types := map[string]bool{}, checkTypes()
	for _, c := range file.Checks {
		switch {
		case seen[c.ID]:
			return Part, "two checks have the id " + c.ID
		case types[c.Type] == nil:
			return Part, fmt.Sprintf("check %s has the unknown type %q", c.ID, c.Type)
		}
		seen[c.ID] = true
	}
	return Pass, output.Count(len(file.Checks), "check")
}

func (a auditor) noPlaceholders(name string) (float64, string) {
	text, problem := a.text(name)
	if problem != "" {
		return Fail, problem
	}
	if found := placeholder().FindString(lint.Prose(text)); found != "" {
		return Fail, name + " still has " + found
	}
	return Pass, name + " has none"
}
