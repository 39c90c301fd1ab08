package plan

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// The largest files that are read.
const (
	maxFileSize = 64 * textfile.MiB
	maxTextSize = 16 * textfile.MiB
)

// File is the content of a path.
type File struct {
	Exists     bool
	Data       []byte
	Executable bool

	perm fs.FileMode
}

// Encode returns a text that has LF line endings as UTF-8 with the line endings of f.
func (f File) Encode(text string) []byte {
	if bytes.Contains(f.Data, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text)
}

// Read returns the file at name as the plan would leave it. A missing file is no error.
func (p *Plan) Read(name string) (File, error) {
	found, err := p.find(name, true)
	switch {
	case err != nil || found.kind == Missing:
		return File{}, err
	case found.kind != Regular:
		return File{}, textfile.NotAFile(name)
	case found.change != nil:
		return File{Exists: true, Data: found.change.Data, Executable: found.change.Executable}, nil
	}
	return p.onDisk(found)
}

// WithLineEndingsOf returns a text that has LF line endings with those of the file that the disk has at name.
func (p *Plan) WithLineEndingsOf(name string, text []byte) []byte {
	found, err := p.find(name, true)
	if err != nil || found.onDisk != Regular {
		return text
	}
	file, _ := p.onDisk(found) // what cannot be read has none
	return file.Encode(string(text))
}

// Text returns the file at name as UTF-8 with LF line endings, and "" if it is missing.
func (p *Plan) Text(name string) (string, error) {
	file, err := p.Read(name)
	if err != nil {
		return "", err
	}
	if len(file.Data) > maxTextSize {
		return "", tooLarge(name, maxTextSize)
	}
	return textfile.Decode(name, file.Data)
}

// Source is Text for a file that people write. A link to nothing is an error,
// since what it led to would otherwise vanish from the agents' files.
func (p *Plan) Source(name string) (string, error) {
	text, err := p.Text(name)
	if err == nil && text == "" && !p.Exists(name) && p.IsLink(name) {
		return "", textfile.BrokenLink(name)
	}
	return text, err
}

// AsSpelled is [fspath.AsSpelled] for a file of the plan.
func (p *Plan) AsSpelled(name string) string {
	if p.Exists(name) || p.IsLink(name) {
		return name
	}
	dir, base := path.Split(name)
	names, _ := p.List(dir) // reading name reports this
	if i := slices.IndexFunc(names, func(other string) bool { return fspath.SameName(other, base) }); i >= 0 {
		return dir + names[i]
	}
	return name
}

// Preload reads files side by side, so that reading them in turn costs nothing.
// A failure shows when the file is asked for.
func (p *Plan) Preload(names []string) {
	var unread []*node
	for _, name := range names {
		if found, err := p.find(name, true); err == nil && found.onDisk == Regular && found.disk == nil {
			unread = append(unread, found)
		}
	}
	files := make([]*File, len(unread))
	_ = inParallel(runtime.GOMAXPROCS(0), len(unread), func(i int) error {
		if file, err := p.load(unread[i].path); err == nil {
			files[i] = &file
		}
		return nil
	})
	for i, found := range unread {
		found.disk = files[i]
	}
}

// onDisk returns a node's file as it was when first read.
func (p *Plan) onDisk(found *node) (File, error) {
	if found.onDisk != Regular {
		return File{}, nil
	}
	if found.disk == nil {
		file, err := p.load(found.path)
		if err != nil {
			return File{}, err
		}
		found.disk = &file
	}
	return *found.disk, nil
}

func (p *Plan) load(name string) (File, error) {
	if file, found, err := p.fromIndex(name); found {
		return file, err
	}
	// Without O_NONBLOCK, Go spends four more system calls on each file.
	file, err := os.OpenFile(p.abs(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return File{}, err
	}
	if info.Size() > maxFileSize {
		return File{}, tooLarge(name, maxFileSize)
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return File{}, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return File{Exists: true, Data: data, Executable: info.Mode()&0o100 != 0, perm: info.Mode().Perm()}, nil
}

// NewerFormat returns the error for a file that a later agentrig wrote.
func NewerFormat(name string, version, known int) error {
	return exitcode.New("newer_format", "%s has format version %d, and this agentrig knows %d", name, version, known).
		WithHint("install a newer agentrig")
}

func tooLarge(name string, limit int64) error {
	return textfile.TooLarge(name, limit).WithHint("shorten it, or move it out of the harness")
}

// inParallel runs do for 0 to n-1, giving each worker a stretch of its own so
// that they seldom work in the same folder. It stops at the first error.
func inParallel(workers, n int, do func(i int) error) error {
	const fewestForAWorker = 8
	workers = min(workers, 1+n/fewestForAWorker)
	var failure atomic.Pointer[error]
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() {
			for i := w * n / workers; i < (w+1)*n/workers && failure.Load() == nil; i++ {
				if err := do(i); err != nil {
					failure.CompareAndSwap(nil, &err)
				}
			}
		})
	}
	group.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}
