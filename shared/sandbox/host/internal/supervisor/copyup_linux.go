package supervisor

import (
	"errors"
	"strconv"
	"syscall"
)

const (
	overlayMagic = 0x794c7630
	// spareName stands beside a folder for as long as that is being copied up.
	spareName = ".rigkit-renaming"
)

func isFolder(path string) bool {
	var file syscall.Stat_t
	return syscall.Lstat(path, &file) == nil && file.Mode&syscall.S_IFMT == syscall.S_IFDIR
}

// cutName splits a path after its last slash.
func cutName(path string) (parent, name string) {
	parts := split(path, '/')
	name = parts[len(parts)-1]
	return path[:len(path)-len(name)], name
}

// onOneOverlay reports whether the folders that hold two paths do.
func onOneOverlay(a, b string) bool {
	a, _ = cutName(a)
	b, _ = cutName(b)
	var system syscall.Statfs_t
	var first, second syscall.Stat_t
	return errors.Join(syscall.Statfs(a, &system), syscall.Stat(a, &first), syscall.Stat(b, &second)) == nil &&
		system.Type == overlayMagic && first.Dev == second.Dev
}

// copyUp replaces a folder of an overlay with one of the same content that lies wholly in the upper layer, unless it
// does already. If it fails, every file is where it was.
func copyUp(path string) error {
	parent, name := cutName(path)
	// The way to the parent may lead through the folder itself.
	fd, err := syscall.Open(parent, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(fd) //nolint:errcheck // It was only read.
	parent = "/proc/self/fd/" + strconv.Itoa(fd) + "/"
	dir, spare := parent+name, parent+spareName

	var old syscall.Stat_t
	if err := syscall.Lstat(dir, &old); err != nil || old.Mode&syscall.S_IFMT != syscall.S_IFDIR {
		return err
	}
	if err := syscall.Mkdir(spare, 0o700); err != nil {
		return err
	}
	// Only trying tells whether the folder can be renamed as it is.
	if err = syscall.Rename(dir, spare); errors.Is(err, syscall.EXDEV) {
		if err = moveContent(dir, spare); err == nil {
			err = errors.Join(syscall.Chmod(spare, old.Mode&^syscall.S_IFMT),
				syscall.UtimesNano(spare, []syscall.Timespec{old.Atim, old.Mtim}))
		}
	}
	if err == nil {
		err = syscall.Rename(spare, dir)
	}
	if err != nil {
		return errors.Join(err, moveContent(spare, dir), syscall.Rmdir(spare))
	}
	return nil
}

// moveContent leaves it to overlayfs to copy each file up, with all that belongs to it.
func moveContent(from, to string) error {
	for _, name := range entries(from) {
		source, target := from+"/"+name, to+"/"+name
		err := syscall.Rename(source, target)
		if errors.Is(err, syscall.EXDEV) && copyUp(source) == nil {
			err = syscall.Rename(source, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
