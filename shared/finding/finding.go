// Package finding describes a problem in a user's files. Unlike an error, it stops nothing: code returns
// findings beside whatever it could load, so that one run reports every problem.
package finding

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Severity tells whether a finding fails the check.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// Finding is one problem and its remedy.
type Finding struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Path     string   `json:"path,omitempty"`
	Line     int      `json:"line,omitempty"`
	Message  string   `json:"message"`
	Hint     string   `json:"hint"`
}

// Error returns a finding that fails the check.
func Error(code, format string, args ...any) Finding {
	return Finding{Severity: SeverityError, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Warning returns a finding that does not fail the check.
func Warning(code, format string, args ...any) Finding {
	return Finding{Severity: SeverityWarning, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unreadable reports that err kept the file at path from being read.
func Unreadable(path string, err error) Finding {
	described := exitcode.Describe(err)
	f := Error(described.Code, "%v", err).At(path, 0).WithHint("repair or remove it")
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		f.Message = "cannot be read: " + failed.Err.Error()
	}
	if described.Hint != "" {
		f.Hint = described.Hint
	}
	return f
}

// UnknownKey reports a key that is ignored because it is not among valid.
func UnknownKey(key string, valid []string) Finding {
	return Warning("unknown_key", "unknown key %q is ignored", key).
		WithHint("%s", exitcode.Unknown("key", key, valid).Hint)
}

// At returns f placed in a file. The line is 0 if there is none to name.
func (f Finding) At(path string, line int) Finding {
	f.Path, f.Line = path, line
	return f
}

// WithHint returns f with its remedy.
func (f Finding) WithHint(format string, args ...any) Finding {
	f.Hint = fmt.Sprintf(format, args...)
	return f
}

// String returns the message after its place, unless it already opens with that.
func (f Finding) String() string {
	switch {
	case strings.HasPrefix(f.Message, f.Path):
		return f.Message
	case f.Line > 0:
		return f.Path + ":" + strconv.Itoa(f.Line) + ": " + f.Message
	}
	return f.Path + ": " + f.Message
}

// Errors returns those of findings that fail the check.
func Errors(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Severity != SeverityError })
}
