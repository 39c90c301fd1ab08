//go:build !darwin

package workspace

// clone leaves the work to io.Copy. On Linux that calls copy_file_range, with which Btrfs and XFS share the blocks.
func clone(entry, string, string) (bool, error) { return false, nil }
