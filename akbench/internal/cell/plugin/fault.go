package plugin

import (
	"fmt"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// A FaultError lies with one plugin, and so says nothing about the task, the agent or other plugins.
type FaultError struct{ error }

func (e FaultError) Unwrap() error { return e.error }

// Fault returns a failure that holds a FaultError.
func Fault(code, format string, args ...any) *exitcode.Error {
	return exitcode.New(code, "%w", FaultError{fmt.Errorf(format, args...)})
}
