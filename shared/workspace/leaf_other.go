//go:build !linux

package workspace

// leafTest never says yes, since link counts say nothing about subfolders here.
func leafTest(string) func(dir string) bool { return func(string) bool { return false } }
