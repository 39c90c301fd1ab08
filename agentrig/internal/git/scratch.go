package git

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// How the names of the temporary folders for git start.
const (
	mergeScratch = "agentrig-merge-"
	gitScratch   = "agentrig-git-"
)

// abandonedAfter tells a folder of a killed run by its age, on systems that cannot lock a folder.
const abandonedAfter = time.Hour

func folderLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// newScratch makes a temporary folder, and locks it to show that it is in use.
func newScratch(prefix string) (dir string, remove func(), err error) {
	for {
		if dir, err = os.MkdirTemp("", prefix); err != nil {
			return "", nil, err
		}
		lock := folderLock(dir)
		_ = lock.Lock() // without a lock, its age protects it
		remove = func() {
			_ = os.RemoveAll(dir) // a later run tries again
			_ = lock.Close()
		}
		if fspath.IsDir(dir) {
			return dir, remove, nil
		}
		remove() // another run saw it before the lock, and took it for abandoned
	}
}

// RemoveAbandonedScratch removes the temporary folders that killed runs left, which may hold people's text.
// Those that it cannot remove, such as other users', are no concern of this run.
func RemoveAbandonedScratch() {
	temp, err := os.Open(os.TempDir())
	if err != nil {
		return
	}
	defer temp.Close()
	names, _ := temp.Readdirnames(-1)
	for _, name := range names {
		if isScratch(name) {
			removeIfAbandoned(filepath.Join(temp.Name(), name))
		}
	}
}

// isScratch reports whether a name is one that newScratch gives: a prefix and then digits.
func isScratch(name string) bool {
	prefix := strings.TrimRight(name, "0123456789")
	return prefix != name && (prefix == mergeScratch || prefix == gitScratch)
}

func removeIfAbandoned(dir string) {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return
	}
	lock := folderLock(dir)
	defer lock.Close() //nolint:errcheck // the lock ends with the process anyway
	if free, err := lock.TryLock(); free || err != nil && time.Since(info.ModTime()) > abandonedAfter {
		_ = os.RemoveAll(dir)
	}
}
