//go:build unix

package workspace

import "golang.org/x/sys/unix"

// FreeBytes returns how much room is left on the disk that holds dir.
func FreeBytes(dir string) (int64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	return int64(stat.Bavail * uint64(stat.Bsize)), err
}
