package harbor

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// The limits on what one task brings along.
const (
	maxTaskSize  = 4 << 30
	maxTaskFiles = 100_000
	maxTextSize  = textfile.MiB
)

// A folder is a task on disk, with the parts of it that the imported task keeps.
type folder struct {
	dir string
	// kept lists the folders that are copied, under the names that they have.
	kept []string
	// written holds the files that are added to the copies, or that replace theirs.
	written map[string][]byte

	size  int64
	files int
	// pointers lists the files of which Git LFS has not fetched the content.
	pointers []string
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

// has reports whether anything has that name.
func (f *folder) has(name string) bool { return fspath.Taken(f.path(name)) }

// hasContent reports whether name is a folder that holds anything.
func (f *folder) hasContent(name string) bool {
	entries, _ := os.ReadDir(f.path(name)) // keep reports what cannot be read
	return len(entries) > 0
}

// text reads one of the task's own texts. It follows no link out of the task.
func (f *folder) text(name string) (string, error) {
	spelled := path.Join(path.Dir(name), filepath.Base(fspath.AsSpelled(f.path(name))))
	text, err := textfile.ReadInside(f.dir, spelled, maxTextSize)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return text, err
	case f.has(spelled):
		return "", textfile.BrokenLink(name)
	default:
		return "", fmt.Errorf("%s is missing", name)
	}
}

// keep marks a folder for copying, once all in it has proved to be a file, a folder, or a link within it.
// A link that led elsewhere would put one of the user's files, or the tests, within the agent's reach.
func (f *folder) keep(name string) error {
	if slices.Contains(f.kept, name) {
		return nil
	}
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if !fspath.IsPlainDir(f.path(dir)) {
			return fmt.Errorf("%s is a link or a file, where a folder belongs", dir)
		}
	}
	root, err := os.OpenRoot(f.path(name))
	if err != nil {
		return err
	}
	defer root.Close()
	f.kept = append(f.kept, name)
	return fs.WalkDir(root.FS(), ".", func(inner string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if f.size, f.files = f.size+info.Size(), f.files+1; f.size > maxTaskSize || f.files > maxTaskFiles {
			return exitcode.ErrTooLarge.New("the task holds more than the limit of %s or %d files",
				textfile.Size(maxTaskSize), maxTaskFiles).WithHint("put its data into an image, and name that")
		}
		switch whole := path.Join(name, inner); {
		case info.Mode().IsRegular():
			return f.inspect(root, inner, whole, info.Size())
		case info.Mode()&fs.ModeSymlink != 0 && !staysWithin(root, inner):
			return fmt.Errorf("the link %s leads out of %s", whole, name)
		case info.Mode()&fs.ModeSymlink == 0 && !info.IsDir():
			return textfile.NotAFile(whole)
		}
		return nil
	})
}

// staysWithin asks the root too, since a link can get out through another.
func staysWithin(root *os.Root, link string) bool {
	target, err := root.Readlink(link)
	if err != nil || path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(link), target)) {
		return false
	}
	_, err = root.Stat(link)
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

// inspect finds the files that a checkout has spoiled: one that Git LFS left as a pointer, and a shell script with
// Windows's line ends or a byte order mark, which Linux cannot start.
func (f *folder) inspect(root *os.Root, inner, whole string, size int64) error {
	const pointer = "version https://git-lfs.github.com/spec/"
	isScript := path.Ext(inner) == ".sh" && size <= maxTextSize
	if !isScript && (size < 120 || size > 200) {
		return nil
	}
	file, err := root.Open(inner)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxTextSize))
	if bytes.HasPrefix(data, []byte(pointer)) {
		f.pointers = append(f.pointers, whole)
	}
	// A script elsewhere may be the very thing that the agent is to repair.
	isRun := slices.Contains([]string{testsDir, solutionDir}, path.Base(path.Dir(whole))) &&
		!strings.HasPrefix(whole, environmentDir+"/") && path.Dir(inner) == "." || strings.HasSuffix(whole, "/workdir/setup.sh")
	if text, notText := textfile.Decode(whole, data); isScript && isRun && notText == nil && spoiled(data) {
		f.written[whole] = []byte(text)
	}
	return err
}

func spoiled(script []byte) bool {
	first, _, _ := bytes.Cut(script, []byte("\n"))
	return bytes.HasSuffix(first, []byte("\r")) || bytes.HasPrefix(first, []byte("\xef\xbb\xbf")) ||
		bytes.Contains(first, []byte{0})
}

// copyTo fills the imported task's folder.
func (f *folder) copyTo(dir string) error {
	for _, name := range f.kept {
		if err := os.CopyFS(filepath.Join(dir, filepath.FromSlash(name)), os.DirFS(f.path(name))); err != nil {
			return err
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, data := range f.written {
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o777), root.WriteFile(name, data, 0o666)); err != nil {
			return err
		}
	}
	return nil
}
