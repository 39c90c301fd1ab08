// Package must ends a test at a step that was not expected to fail.
package must

import (
	"errors"
	"testing"
)

// OK fails the test at once if any of errs is not nil.
func OK(tb testing.TB, errs ...error) {
	tb.Helper()
	if err := errors.Join(errs...); err != nil {
		tb.Fatal(err)
	}
}

// Value returns the value of a call, as in must.Value(os.ReadFile(name)). It
// panics on an error, since Go lets no other argument stand beside such a call.
func Value[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
