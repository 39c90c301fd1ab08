package safefile

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

const tempPrefix, tempSuffix = ".rigkit-", ".tmp"

// tempBeside names a temporary file after this process, so that [Sweep] can tell when it is abandoned.
func tempBeside(path string) string {
	return filepath.Join(filepath.Dir(path),
		fmt.Sprintf("%s%d-%016x%s", tempPrefix, os.Getpid(), rand.Uint64(), tempSuffix))
}

// Sweep removes the temporary files that killed writers left in dir. It counts this process
// among those, since a container gives out the same id each time, so call it before writing there.
// It reports no failure, since a leftover spoils no result.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		rest, ours := strings.CutPrefix(entry.Name(), tempPrefix)
		if !ours || !strings.HasSuffix(rest, tempSuffix) || !entry.Type().IsRegular() {
			continue
		}
		writer, _, _ := strings.Cut(rest, "-")
		if pid, err := strconv.Atoi(writer); err != nil || pid == os.Getpid() || !isRunning(pid) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func isRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // It only frees a handle.
	return runtime.GOOS == "windows" || !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
