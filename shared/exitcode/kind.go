package exitcode

// A Kind is a sentinel for the failures of one code, whatever their messages: [errors.Is] matches it with
// each of them. Declare one where a caller has to tell a failure from others.
type Kind string //nolint:errname // it names a class of errors, and is never returned itself

// ErrTooLarge is input past a stated limit.
const ErrTooLarge Kind = "too_large"

// New returns a failure of this kind.
func (k Kind) New(format string, args ...any) *Error { return New(string(k), format, args...) }

func (k Kind) Error() string { return string(k) }

// Is reports whether target is the Kind of e.
func (e *Error) Is(target error) bool {
	kind, ok := target.(Kind)
	return ok && string(kind) == e.Code
}
