package safefile

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// Swap is the bare step of [Write]: it fills a temporary file, and renames that
// into place. It follows no link, makes no folder and by default does not wait
// for the disk, which suits the many files that can be made again.
type Swap struct {
	// Perm is 0o666 if unset. The umask applies to it, unless Unmasked.
	Perm     fs.FileMode
	Unmasked bool
	// Durable puts the content on the disk before the rename.
	Durable bool
	// Suffix, if set, gives the temporary file a name that a later run can find.
	// The caller must then keep other writers out, and remove what a killed one left.
	Suffix string
	// Unnamed keeps the temporary file out of its folder while it is filled, where the system can.
	// That suits a slow write, which a kill is likely to interrupt; [Sweep] sees to the rest.
	Unnamed bool
}

// Write replaces the file at path with data, or leaves it as it was.
func (s Swap) Write(path string, data []byte) error { return s.Stream(path, bytesOf(data)) }

func bytesOf(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Stream replaces the file at path with what write produces, or leaves it as it
// was. A failure to write is an [fs.PathError] that names path.
func (s Swap) Stream(path string, write func(io.Writer) error) error {
	temp := path + s.Suffix
	if s.Suffix == "" {
		temp = tempBeside(path)
	}
	create := s.create
	if s.Unnamed {
		create = s.createUnnamed
	}
	err := create(temp, write)
	if err == nil {
		if err = os.Rename(temp, path); err != nil {
			_ = os.Remove(temp) // the first failure is the one to tell
		}
	}
	return blame(path, temp, err)
}

// Create is the first half of Write, for a caller that does the renaming: it fills a new file at path.
func (s Swap) Create(path string, data []byte) error { return s.create(path, bytesOf(data)) }

func (s Swap) create(path string, write func(io.Writer) error) error {
	// O_NONBLOCK means nothing to a file, but saves the system calls with which os sets and clears it.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, cmp.Or(s.Perm, 0o666))
	if err != nil {
		return err
	}
	if err = cmp.Or(s.fill(file, write), file.Close()); err != nil {
		_ = os.Remove(path) // the first failure is the one to tell
	}
	return err
}

func (s Swap) fill(file *os.File, write func(io.Writer) error) error {
	err := write(file)
	if err == nil && s.Unmasked {
		err = file.Chmod(s.Perm)
	}
	if err == nil && s.Durable {
		err = file.Sync()
	}
	return err
}

// blame names the file that the user knows in place of the temporary one.
func blame(path, temp string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok && inner.Path == temp {
		return &fs.PathError{Op: "write", Path: path, Err: inner.Err}
	}
	if inner, ok := errors.AsType[*os.LinkError](err); ok && inner.Old == temp {
		return &fs.PathError{Op: "write", Path: path, Err: inner.Err}
	}
	return err
}
