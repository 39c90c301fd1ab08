// Package rawfile opens the hook's files with as few system calls as can be.
//
// os.OpenFile offers each file to the runtime's poller, which refuses regular
// files. For small ones, that attempt costs more than reading them does.
package rawfile

import (
	"os"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// usual holds a file that is small enough to be read the quick way. One buffer
// serves all, since each fresh page of memory costs as much as a system call.
var (
	usual      [16 * textfile.KiB]byte
	usualInUse sync.Mutex
)

// Read passes the content of a file to use, which must not keep it or call Read.
// Its errors are those of [textfile.ReadBytes], for a limit above 16 KiB. If dir
// is not nil it is the file's folder, which spares the system a walk down the path.
func Read(dir *os.File, path string, limit int64, use func([]byte) error) error {
	usualInUse.Lock()
	defer usualInUse.Unlock()
	if size, ok := readUsual(dir, path, usual[:]); ok {
		return use(usual[:size])
	}
	data, err := textfile.ReadBytes(path, limit)
	if err != nil {
		return err
	}
	return use(data)
}
