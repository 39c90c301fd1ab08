//go:build unix

package config

import (
	"io/fs"
	"os"
	"strconv"
	"syscall"
)

// isMine reports whether the user owns a file. Under sudo, so does the user who called it.
func isMine(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return false
	}
	owner, user := int(stat.Uid), os.Geteuid()
	return owner == user || user == 0 && os.Getenv("SUDO_UID") == strconv.Itoa(owner)
}

func onSameDevice(a, b fs.FileInfo) bool {
	first, ok := a.Sys().(*syscall.Stat_t)
	second, alsoOK := b.Sys().(*syscall.Stat_t)
	return ok && alsoOK && first.Dev == second.Dev
}
