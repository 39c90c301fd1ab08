package yamlfile

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Errorf returns an error that points at n.
func (n *Node) Errorf(format string, args ...any) *Error {
	return &Error{File: n.File, Line: n.Line, Message: fmt.Sprintf(format, args...)}
}

// Error is a fault at one place in a file.
type Error struct {
	File    string
	Line    int // 0 when the text did not come from a file's line
	Message string
	Hint    string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// WithHint sets the next step.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Unwrap gives the command line the error's code and hint.
func (e *Error) Unwrap() error {
	hint := e.Hint
	if hint == "" {
		hint = "correct it and try again"
	}
	return exitcode.New("invalid_yaml", "%s", e.Error()).WithHint("%s", hint)
}

// quote shows a user's text in an error, shortened.
func quote(text string) string {
	const limit = 60
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "..."
	}
	return strconv.Quote(text)
}
