package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// leafTest returns a test of whether a folder below root surely has no subfolders. Most Linux file
// systems give a folder two links and one more for each subfolder; root shows whether this one does.
func leafTest(root string) func(dir string) bool {
	links := func(dir string) int {
		var stat syscall.Stat_t
		_ = syscall.Stat(filepath.Join(root, dir), &stat) // a failure leaves 0, which proves nothing
		return int(stat.Nlink)
	}
	entries, _ := os.ReadDir(root)
	folders := slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !entry.IsDir() })
	counted := links("") == 2+len(folders)
	return func(dir string) bool { return counted && links(dir) == 2 }
}
