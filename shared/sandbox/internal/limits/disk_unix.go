//go:build unix

package limits

import (
	"io/fs"
	"syscall"
)

// stored is a file's size without its holes, which take no room.
func stored(info fs.FileInfo) int64 {
	const blockSize = 512 // of st_blocks, whatever the file system's own
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return min(info.Size(), stat.Blocks*blockSize)
	}
	return info.Size()
}
