//go:build !unix

package rawfile

import (
	"io/fs"
	"os"
)

// OpenDir opens a folder.
func OpenDir(path string) (*os.File, error) { return os.Open(path) }

// Open is [os.OpenFile].
func Open(path string, flags int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, flags, perm)
}

func readUsual(*os.File, string, []byte) (size int, ok bool) { return 0, false }
