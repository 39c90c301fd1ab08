package experiment

import (
	"errors"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// Findings lists findings in the order in which they were made.
type Findings []finding.Finding

// Valid reports whether the experiment can run.
func (f Findings) Valid() bool {
	return len(finding.Errors(f)) == 0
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
	f := finding.Error(described.Code, "%v", err).At("", 1).WithHint("%s", described.Hint)
	if at, ok := errors.AsType[*yamlfile.Error](err); ok {
		f.Message, f.Line = at.Message, max(at.Line, 1)
	}
	return Findings{f}
}

// Err returns the first error among the findings, or nil.
func (p *Plan) Err() error {
	for _, f := range p.Findings {
		if f.Severity == finding.SeverityError {
			return exitcode.New(f.Code, "%s:%d: %s", p.File.File, f.Line, f.Message).WithHint("%s", f.Hint)
		}
	}
	return nil
}

// A key is the dotted path, below "experiment", that a finding points at.
type key string

func (p *Plan) fail(at key, code, hint, format string, args ...any) {
	p.note(at, finding.Error(code, format, args...).WithHint("%s", hint))
}

func (p *Plan) warn(at key, code, hint, format string, args ...any) {
	p.note(at, finding.Warning(code, format, args...).WithHint("%s", hint))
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
func (p *Plan) note(at key, f finding.Finding) {
	f.Line = p.File.node.Near(strings.Split("experiment."+string(at), ".")...).Line
	if !slices.Contains(p.Findings, f) {
		p.Findings = append(p.Findings, f)
	}
}
