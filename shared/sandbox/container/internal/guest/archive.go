package guest

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Write writes the tar, on either side of a container's wall. It holds files, folders and links, without their
// owners, and each with at least the permissions in mode.
func (a Archive) Write(w io.Writer, mode fs.FileMode) error {
	buffered := bufio.NewWriterSize(w, 32<<10)
	archive := tar.NewWriter(buffered)
	for _, top := range a.Names {
		// The separator makes a walk of "." follow a Dir that is a link.
		start := a.Dir + string(filepath.Separator) + filepath.FromSlash(top)
		err := filepath.WalkDir(start, func(file string, entry fs.DirEntry, err error) error {
			if entry == nil || errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			name, relErr := filepath.Rel(a.Dir, file)
			switch name = filepath.ToSlash(name); {
			case err != nil || relErr != nil:
				return errors.Join(err, relErr)
			case !Excluded(a.Exclude, name):
				return add(archive, file, name, entry, mode)
			case entry.IsDir():
				return fs.SkipDir
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), buffered.Flush())
}

// Excluded reports whether a glob matches name, one of its folders, or any end of those, as for tar --exclude.
func Excluded(globs []string, name string) bool {
	for ; name != "." && name != "/" && len(globs) > 0; name = path.Dir(name) {
		for i := range len(name) {
			matches := func(glob string) bool { ok, _ := path.Match(glob, name[i:]); return ok }
			if (i == 0 || name[i-1] == '/') && slices.ContainsFunc(globs, matches) {
				return true
			}
		}
	}
	return false
}

func add(archive *tar.Writer, file, name string, entry fs.DirEntry, mode fs.FileMode) error {
	info, err := entry.Info()
	if err != nil {
		return nil // It is gone already.
	}
	header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm() | mode)}
	switch {
	case info.IsDir():
		header.Typeflag = tar.TypeDir
	case info.Mode()&fs.ModeSymlink != 0:
		header.Typeflag = tar.TypeSymlink
		if header.Linkname, err = os.Readlink(file); err != nil {
			return err
		}
	case info.Mode().IsRegular():
		header.Typeflag, header.Size = tar.TypeReg, info.Size()
	default:
		return nil
	}
	if err := archive.WriteHeader(header); err != nil || header.Size == 0 {
		return err
	}
	content, err := os.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	// A running service may shorten the file meanwhile.
	_, err = io.CopyN(archive, io.MultiReader(content, zeros{}), header.Size)
	return err
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}
