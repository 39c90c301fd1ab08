package workspace

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// opaqueAttribute is the one that overlayfs uses in a user namespace.
const opaqueAttribute = "user.overlay.opaque"

func isOpaque(dir string) (bool, error) {
	value := make([]byte, 1)
	_, err := unix.Lgetxattr(dir, opaqueAttribute, value)
	if errors.Is(err, unix.ENODATA) {
		return false, nil
	}
	return value[0] == 'y', pathError("getxattr", dir, err)
}

func makeOpaque(dir string) error {
	return pathError("setxattr", dir, unix.Lsetxattr(dir, opaqueAttribute, []byte("y"), 0))
}

// makeWhiteout makes the one device that takes no privilege.
func makeWhiteout(path string) error {
	return pathError("mknod", path, unix.Mknod(path, unix.S_IFCHR, 0))
}

// flush writes all that is pending on the disk that holds dir.
func flush(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return pathError("syncfs", dir, unix.Syncfs(int(folder.Fd())))
}

func pathError(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}
