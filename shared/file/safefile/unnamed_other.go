//go:build !linux

package safefile

import "io"

func (s Swap) createUnnamed(path string, write func(io.Writer) error) error {
	return s.create(path, write)
}
