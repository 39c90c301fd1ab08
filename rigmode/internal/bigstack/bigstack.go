// Package bigstack gives the main goroutine its whole stack at once. Import it for that effect.
//
// Otherwise the stack doubles several times on the way to a reply. Each time the runtime walks the
// frames and pages in their tables, which adds a tenth of an empty program's time to the hook.
// This package imports nothing, so it is initialised while there are hardly any frames to walk.
package bigstack

func init() { reserve(-1) }

// reserve has a large frame, which a negative index leaves untouched.
//
//go:noinline
func reserve(index int) byte {
	if index < 0 {
		return 0
	}
	var frame [48 << 10]byte
	frame[index] = 1
	return frame[index/2]
}
