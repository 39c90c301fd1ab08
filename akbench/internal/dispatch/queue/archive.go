package queue

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
)

// An item is a file or folder, and its name in an archive.
type item struct{ path, name string }

// pack writes the items as a tar archive that depends on nothing but names,
// content, links and the executable bit. inspect may refuse a file.
func pack(w io.Writer, items []item, inspect func(path string, content []byte) error) error {
	archive := tar.NewWriter(w)
	packed := map[string]bool{} // since one item may lie in another
	for _, it := range items {
		top, err := filepath.EvalSymlinks(it.path)
		if err != nil {
			return err
		}
		err = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			name := path.Join(it.name, filepath.ToSlash(file[len(top):]))
			if !packed[name] && (file == top || !task.IsCacheOrGit(file, entry)) {
				packed[name] = true
				return packEntry(archive, file, name, inspect)
			}
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func packEntry(archive *tar.Writer, file, name string, inspect func(string, []byte) error) error {
	info, err := os.Lstat(file)
	if err != nil {
		return err
	}
	header := &tar.Header{Name: name, Mode: 0o644}
	if info.Mode()&0o100 != 0 {
		header.Mode = 0o755
	}
	var content []byte
	switch info.Mode().Type() {
	case fs.ModeDir:
		header.Typeflag = tar.TypeDir
	case fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
		header.Linkname, err = os.Readlink(file)
	case 0:
		if content, err = os.ReadFile(file); err == nil {
			header.Size, err = int64(len(content)), inspect(file, content)
		}
	default:
		return nil // a socket or a device is no input
	}
	if err == nil {
		err = archive.WriteHeader(header)
	}
	if err == nil {
		_, err = archive.Write(content)
	}
	return err
}

// unpack writes an archive into dir, and nothing outside it.
func unpack(r io.Reader, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	archive := tar.NewReader(r)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = unpackEntry(root, header, archive)
		}
		if err != nil {
			return err
		}
	}
}

func unpackEntry(root *os.Root, header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeDir {
		return root.MkdirAll(header.Name, 0o755)
	}
	if err := root.MkdirAll(path.Dir(header.Name), 0o755); err != nil {
		return err
	}
	if header.Typeflag == tar.TypeSymlink {
		return root.Symlink(header.Linkname, header.Name)
	}
	file, err := root.OpenFile(header.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(header.Mode).Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
