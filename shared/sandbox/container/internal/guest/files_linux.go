package guest

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
)

func (e Extract) from(stream io.Reader) error {
	defer io.Copy(io.Discard, stream) //nolint:errcheck // The tool reads the reply only once it has sent all.
	user, err := lookUp(e.User)
	if err != nil {
		return err
	}
	for _, name := range e.Remove {
		if err := os.RemoveAll(path.Join(e.Dir, name)); err != nil {
			return err
		}
	}
	if err := user.makeFolder(e.Dir); err != nil {
		return err
	}
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = user.place(path.Join(e.Dir, header.Name), header, archive)
		}
		if err != nil {
			return err
		}
	}
}

// makeFolder gives the user the folders that it has to make. Those that exist stay as they are.
func (a account) makeFolder(dir string) error {
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	if err := errors.Join(a.makeFolder(path.Dir(dir)), os.RemoveAll(dir), os.Mkdir(dir, 0o755)); err != nil {
		return err
	}
	return os.Lchown(dir, int(a.Uid), int(a.Gid))
}

func (a account) place(name string, header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeDir {
		return a.makeFolder(name)
	}
	if header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeSymlink {
		return nil
	}
	if err := errors.Join(a.makeFolder(path.Dir(name)), os.RemoveAll(name)); err != nil {
		return err
	}
	if header.Typeflag == tar.TypeSymlink {
		return errors.Join(os.Symlink(header.Linkname, name), os.Lchown(name, int(a.Uid), int(a.Gid)))
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(header.Mode).Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Chown(int(a.Uid), int(a.Gid)), file.Close())
}

func makeLinks(links []Link) error {
	for _, link := range links {
		err := errors.Join(os.MkdirAll(path.Dir(link.Path), 0o755), os.RemoveAll(link.Path),
			os.Symlink(link.Target, link.Path))
		if err != nil {
			return err
		}
	}
	return nil
}

func share(dirs []string) (err error) {
	for _, dir := range dirs {
		err = errors.Join(err, os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o777))
	}
	return err
}
