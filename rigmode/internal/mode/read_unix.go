//go:build unix

package mode

import (
	"os"

	"golang.org/x/sys/unix"
)

// openFolder fails, and does not wait, if path is a pipe.
func openFolder(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
}

// readSmall reads a regular file of dir that fits in buffer, and leaves any other case to its caller.
// It takes three system calls. With package os, 200 modes miss their speed target.
func readSmall(dir *os.File, name string, buffer []byte) (data []byte, ok bool) {
	fd, err := unix.Openat(int(dir.Fd()), name, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, false
	}
	size, err := unix.Read(fd, buffer)
	if unix.Close(fd) != nil || err != nil || size == 0 || size == len(buffer) { // a pipe reads as empty
		return nil, false
	}
	return buffer[:size], true
}
