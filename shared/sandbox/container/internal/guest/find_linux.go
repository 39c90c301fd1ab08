package guest

import (
	"io/fs"
	"path/filepath"
	"slices"
)

// findFiles searches all that belongs to the image.
func findFiles(names []string) (found []string) {
	_ = filepath.WalkDir("/", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return nil //nolint:nilerr // It went meanwhile.
		case entry.IsDir() && slices.Contains([]string{"/proc", "/sys", "/dev", Dir}, file):
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains(names, entry.Name()):
			found = append(found, file)
		}
		return nil
	})
	return found
}
