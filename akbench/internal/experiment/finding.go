package experiment

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// Severity says whether a finding stops an experiment.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one thing that is wrong with an experiment, or doubtful.
type Finding struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Message  string   `json:"message"`
	Hint     string   `json:"hint"`
	Line     int      `json:"line,omitempty"`
}

// Findings lists findings in the order in which they were made.
type Findings []Finding

// Valid reports whether the experiment can run.
func (f Findings) Valid() bool {
	return !slices.ContainsFunc(f, func(f Finding) bool { return f.Severity == Error })
}

// Validity is valid, valid_with_warnings or invalid.
func (f Findings) Validity() string {
	switch {
	case !f.Valid():
		return "invalid"
	case len(f) > 0:
		return "valid_with_warnings"
	}
	return "valid"
}

// Unreadable returns the findings of a file that Load refused.
func Unreadable(err error) Findings {
	described := exitcode.Describe(err)
	f := Finding{Severity: Error, Code: described.Code, Message: err.Error(), Hint: described.Hint, Line: 1}
	if at, ok := errors.AsType[*yamlfile.Error](err); ok {
		f.Message, f.Line = at.Message, max(at.Line, 1)
	}
	return Findings{f}
}

// Err returns the first error among the findings, or nil.
func (p *Plan) Err() error {
	for _, f := range p.Findings {
		if f.Severity == Error {
			return exitcode.New(f.Code, "%s:%d: %s", p.File.File, f.Line, f.Message).WithHint("%s", f.Hint)
		}
	}
	return nil
}

// A key is the dotted path, below "experiment", that a finding points at.
type key string

func (p *Plan) fail(at key, code, hint, format string, args ...any) {
	p.note(at, Finding{Severity: Error, Code: code, Hint: hint, Message: fmt.Sprintf(format, args...)})
}

func (p *Plan) warn(at key, code, hint, format string, args ...any) {
	p.note(at, Finding{Severity: Warning, Code: code, Hint: hint, Message: fmt.Sprintf(format, args...)})
}

// failed notes err, if it is one, under the given code or else its own.
func (p *Plan) failed(at key, code string, err error) bool {
	if err == nil {
		return false
	}
	described := exitcode.Describe(err)
	if code == "" {
		code = described.Code
	}
	p.fail(at, code, described.Hint, "%v", err)
	return true
}

// note adds a finding once, however many variants share it.
func (p *Plan) note(at key, f Finding) {
	f.Line = p.File.node.Near(strings.Split("experiment."+string(at), ".")...).Line
	if !slices.Contains(p.Findings, f) {
		p.Findings = append(p.Findings, f)
	}
}
