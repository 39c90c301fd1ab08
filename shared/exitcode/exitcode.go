// Package exitcode holds the typed errors of the three tools, and is the one
// place where an error becomes an exit status.
package exitcode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"slices"
	"syscall"
)

// The exit statuses that every tool shares.
const (
	Done        = 0
	Failed      = 1
	WrongUsage  = 2
	Interrupted = 130
)

// Error is a failure with a stable code for programs and a next step for people.
type Error struct {
	Code   string // snake_case, part of the --json interface
	Hint   string // what to do next
	Status int    // the process's exit status
	// Temporary is set when the same work may succeed if it is tried again.
	Temporary bool
	err       error
}

// New returns a failure. Its message is formatted by [fmt.Errorf], so %w works.
func New(code, format string, args ...any) *Error {
	return &Error{Code: code, Status: Failed, err: fmt.Errorf(format, args...)}
}

// Usage returns a mistake in how the command was called.
func Usage(format string, args ...any) *Error {
	return New("usage", format, args...).WithStatus(WrongUsage)
}

// WithHint sets the next step and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// WithStatus sets the exit status and returns e.
func (e *Error) WithStatus(status int) *Error {
	e.Status = status
	return e
}

// AsTemporary marks a failure that may pass, unlike a fault of the input or the configuration.
func (e *Error) AsTemporary() *Error {
	e.Temporary = true
	return e
}

func (e *Error) Error() string { return e.err.Error() }

func (e *Error) Unwrap() error { return e.err }

// ErrReported marks a failure that the command's own output already explains.
var ErrReported = errors.New("see the result above")

// Reported ends a command with a status and no further message.
func Reported(status int) error {
	return New("reported", "%w", ErrReported).WithStatus(status)
}

// Of returns the exit status for err.
func Of(err error) int {
	if err == nil {
		return Done
	}
	return Describe(err).Status
}

// Describe gives any error a code, hint and status. The message stays that of
// err, with all the context that callers wrapped around it.
func Describe(err error) *Error {
	cause := describeCause(err)
	if typed, ok := errors.AsType[*Error](err); ok {
		described := *typed
		described.Hint, described.err = cmp.Or(typed.Hint, cause.Hint), err
		return &described
	}
	return cause
}

// UnforeseenHint is the next step after an error that has none of its own.
const UnforeseenHint = "remove the cause that the message names, then run the command again"

// IsDiskFull reports whether err means that there is no room left, on the disk or in the user's quota.
func IsDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// describeCause knows the failures that the system reports alike to any command.
func describeCause(err error) *Error {
	is := func(causes ...error) bool {
		return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
	}
	code, hint, temporary := "failed", UnforeseenHint, false
	switch {
	case is(context.Canceled):
		return New("interrupted", "interrupted").WithHint("run the command again").WithStatus(Interrupted)
	case is(context.DeadlineExceeded):
		code, hint = "timed_out", "run the command again, or allow it more time"
		temporary = true
	case is(exec.ErrNotFound):
		code, hint = "not_installed", "install that program, or add its folder to PATH"
	case is(fs.ErrNotExist, syscall.ENAMETOOLONG):
		code, hint = "not_found", "check the path"
	case is(syscall.ENOTDIR):
		code, hint = "not_a_folder", "a part of that path is a file where a folder has to be: check the path, or "+
			"move that file away"
	case is(syscall.EISDIR):
		code, hint = "not_a_file", "that path is a folder where a file has to be: check the path, or move that "+
			"folder away"
	case is(fs.ErrExist):
		code, hint = "in_the_way", "move what is at that path away, then run the command again"
	case is(syscall.ELOOP):
		code, hint = "link_loop", "the links in that path lead in a circle: remove one of them"
	case is(fs.ErrPermission, syscall.EROFS):
		code, hint = "permission_denied", "check the owner and permissions of that path"
	case IsDiskFull(err):
		code, hint = "disk_full", "free some disk space, then run the command again"
		temporary = true
	case is(syscall.EMFILE):
		code, hint = "too_many_files", `raise the limit of open files with "ulimit -n"`
		temporary = true
	default:
		temporary = true // nothing says that it would happen again
	}
	return &Error{Code: code, Hint: hint, Status: Failed, Temporary: temporary, err: err}
}
