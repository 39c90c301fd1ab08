package safefile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// createUnnamed is create for a file that gets its name only once it is whole, so that a kill leaves nothing.
func (s Swap) createUnnamed(path string, write func(io.Writer) error) error {
	fd, err := unix.Open(filepath.Dir(path), unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, uint32(cmp.Or(s.Perm, 0o666)))
	if err != nil {
		return s.create(path, write) // Not every file system can.
	}
	file, handle := os.NewFile(uintptr(fd), path), fmt.Sprint("/proc/self/fd/", fd)
	if !fspath.Taken(handle) {
		return errors.Join(file.Close(), s.create(path, write))
	}
	defer file.Close()
	if err := s.fill(file, write); err != nil {
		return err
	}
	if err := unix.Linkat(unix.AT_FDCWD, handle, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW); err != nil {
		return &fs.PathError{Op: "link", Path: path, Err: err}
	}
	return nil
}
