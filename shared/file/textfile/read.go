package textfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// ErrBrokenLink is the error for a link to nothing. It is not [fs.ErrNotExist],
// so that an optional file whose target has moved is not passed over in silence.
var ErrBrokenLink = errors.New("is a link that leads to no file")

// Read returns the text of the file at path, which may hold at most limit bytes.
func Read(path string, limit int64) (string, error) {
	data, err := ReadBytes(path, limit)
	if err != nil {
		return "", err
	}
	return Decode(path, data)
}

// ReadFrom is [Read] for all that r yields. Errors call it name.
func ReadFrom(name string, r io.Reader, limit int64) (string, error) {
	data, err := ReadAll(name, r, limit)
	if err != nil {
		return "", err
	}
	return Decode(name, data)
}

// ReadInside is [Read] for a file that an agent has left in dir. It follows no link out of there.
func ReadInside(dir, name string, limit int64) (string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe would wait for a writer
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", NotAFile(name)
	}
	return ReadFrom(name, file, limit)
}

// ReadBytes returns the file at path as it is, if it holds at most limit bytes.
// It must be a regular file, or a stream that a shell hands over, such as /dev/stdin.
func ReadBytes(path string, limit int64) ([]byte, error) {
	if strings.HasPrefix(path, "/dev/") || strings.HasPrefix(path, "/proc/self/fd/") {
		return readStream(path, limit)
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe would wait for a writer
	if err != nil {
		return nil, explain(path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, NotAFile(path)
	case info.Size() > limit:
		return nil, TooLarge(path, limit)
	}
	return readAll(path, file, info.Size(), limit)
}

func readStream(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(path, file, limit)
}

// explain words the failure to open a link or a socket.
func explain(path string, err error) error {
	info, lstatErr := os.Lstat(path)
	switch {
	case lstatErr != nil || errors.Is(err, fs.ErrPermission) || info.Mode().IsRegular():
		return err
	case errors.Is(err, syscall.ELOOP):
		return LinkLoop(path)
	case info.Mode().Type() == fs.ModeSymlink:
		return BrokenLink(path)
	}
	return NotAFile(path)
}

// ReadAll returns all that r yields, if that is at most limit bytes. Errors call it name.
func ReadAll(name string, r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, TooLarge(name, limit)
	}
	return data, nil
}

// readAll is ReadAll in one allocation, for a file that is likely to hold size bytes.
func readAll(name string, r io.Reader, size, limit int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(r, limit+1)); err != nil {
		return nil, err
	}
	if int64(buffer.Len()) > limit {
		return nil, TooLarge(name, limit)
	}
	return buffer.Bytes(), nil
}

// TooLarge returns the error for a file that passes its limit.
func TooLarge(name string, limit int64) *exitcode.Error {
	return exitcode.ErrTooLarge.New("%s is larger than the limit of %s", name, Size(limit)).
		WithHint("shorten it, or check that it is the right file")
}

// NotAFile returns the error for a folder, a pipe or a device where a file belongs.
func NotAFile(name string) error {
	return exitcode.New("not_a_file", "%s is not a regular file", name).
		WithHint("put a file in its place, or name another")
}

// BrokenLink returns the error for a link whose target is missing.
func BrokenLink(name string) error {
	return exitcode.New("broken_link", "%s %w", name, ErrBrokenLink).WithHint("point it at a file, or remove it")
}

// LinkLoop returns the error for a path whose links lead in a circle.
func LinkLoop(name string) error {
	return exitcode.New("link_loop", "%s: its links form a loop", name).WithHint("remove one of those links")
}
