package journal

import (
	"bytes"
	"io"
	"os"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// Most scans end within the first block, and fresh memory is slow to touch, so
// blocks start small. They grow to a size that still stays in the processor's cache.
const (
	firstBlock = 8 * textfile.KiB
	fullBlock  = 64 * textfile.KiB
)

// scanBackward calls yield with the lines of file that may pass sieve, last
// first, until it returns false.
func scanBackward(file *os.File, sieve *sieve, yield func(line []byte) bool) error {
	end, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	var buffer []byte
	for size := int64(firstBlock); end > 0; size = max(size, fullBlock) {
		if int64(len(buffer)) < size {
			buffer = make([]byte, size)
		}
		start := max(0, end-size)
		block := buffer[:end-start]
		if _, err := file.ReadAt(block, start); err != nil {
			return err
		}
		// The block's first line may have begun before it, and is left for the next.
		first := bytes.IndexByte(block, '\n')
		switch {
		case start == 0:
			end = 0
		case first >= 0:
			block, end = block[first+1:], start+int64(first)
		case size < maxLine:
			size *= 2
			continue
		default:
			end = start
			continue
		}
		if sieve.mayHold(block) && !yieldBackward(block, sieve, yield) {
			break
		}
	}
	return nil
}

func yieldBackward(block []byte, sieve *sieve, yield func([]byte) bool) bool {
	for len(block) > 0 {
		start := bytes.LastIndexByte(block, '\n') + 1
		if line := trim(block[start:]); len(line) > 0 && sieve.mayHold(line) && !yield(line) {
			return false
		}
		block = block[:max(0, start-1)]
	}
	return true
}
