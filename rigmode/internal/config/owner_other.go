//go:build !unix

package config

import "io/fs"

// Here a file's information names neither its owner nor its device.

func isMine(fs.FileInfo) bool { return true }

func onSameDevice(_, _ fs.FileInfo) bool { return true }
