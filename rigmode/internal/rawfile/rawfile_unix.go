//go:build unix

package rawfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// OpenDir opens a folder. It fails, and does not wait, if path is a pipe.
func OpenDir(path string) (*os.File, error) { return Open(path, os.O_RDONLY|unix.O_DIRECTORY, 0) }

// Open is [os.OpenFile] for a regular file.
func Open(path string, flags int, perm fs.FileMode) (*os.File, error) {
	fd, err := unix.Open(path, flags|unix.O_CLOEXEC, uint32(perm))
	switch {
	case errors.Is(err, unix.EINTR):
		return os.OpenFile(path, flags, perm)
	case err != nil:
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

// readUsual reads a regular file that fits in buffer, as a short read shows it
// to. It leaves any failure for the ordinary way to retry or to word.
func readUsual(dir *os.File, path string, buffer []byte) (size int, ok bool) {
	from := unix.AT_FDCWD
	if dir != nil {
		from, path = int(dir.Fd()), filepath.Base(path)
	}
	fd, err := unix.Openat(from, path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return 0, false
	}
	size, err = unix.Read(fd, buffer)
	return size, unix.Close(fd) == nil && err == nil && 0 < size && size < len(buffer) // a pipe reads as empty
}
