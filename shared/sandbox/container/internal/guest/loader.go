package guest

import (
	"debug/elf"
	"io"
	"strings"
)

// Loader returns the dynamic loader that a Linux program needs, or "" if it needs none.
func Loader(program string) string {
	file, err := elf.Open(program)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // It was only read.
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(io.LimitReader(segment.Open(), 4096))
			return strings.TrimRight(string(name), "\x00")
		}
	}
	return ""
}
