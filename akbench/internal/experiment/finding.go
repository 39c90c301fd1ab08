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
func (d *Design) Err() error {
	for _, f := range d.Findings {
		if f.Severity == finding.SeverityError {
			return exitcode.New(f.Code, "%s:%d: %s", d.File.File, f.Line, f.Message).WithHint("%s", f.Hint)
		}
	}
	return nil
}

// A Key is the dotted path, below "experiment", that a finding points at.
type Key string

// Fail notes an error.
func (d *Design) Fail(at Key, code, hint, format string, args ...any) {
	d.note(at, finding.Error(code, format, args...).WithHint("%s", hint))
}

// Warn notes a doubt.
func (d *Design) Warn(at Key, code, hint, format string, args ...any) {
	d.note(at, finding.Warning(code, format, args...).WithHint("%s", hint))
}

// Failed notes err, if it is one, under the given code or else its own.
func (d *Design) Failed(at Key, code string, err error) bool {
	if err == nil {
		return false
	}
	described := exitcode.Describe(err)
	if code == "" {
		code = described.Code
	}
	d.Fail(at, code, described.Hint, "%v", err)
	return true
}

// note adds a finding once, however many variants share it.
func (d *Design) note(at Key, f finding.Finding) {
	f.Line = d.File.node.Near(strings.Split("experiment."+string(at), ".")...).Line
	if !slices.Contains(d.Findings, f) {
		d.Findings = append(d.Findings, f)
	}
}
