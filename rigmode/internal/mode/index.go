package mode

import "iter"

const (
	// indexFrom is the length of text from which an index costs less than searching it for every term.
	indexFrom = 8 << 10
	indexBits = 20
)

// An index knows which runs of four bytes occur in a text, spaces aside, and so
// rules out most absent terms without a search. It errs only towards "maybe".
type index [1 << indexBits / 64]uint64

// newIndex returns nil, which rules out nothing, for a short text.
func newIndex(text string) *index {
	if len(text) < indexFrom {
		return nil
	}
	x := new(index)
	for bit := range runs(text) {
		x[bit/64] |= 1 << (bit % 64)
	}
	return x
}

func (x *index) mayHold(term string) bool {
	if x == nil {
		return true
	}
	for bit := range runs(term) {
		if x[bit/64]&(1<<(bit%64)) == 0 {
			return false
		}
	}
	return true
}

// runs yields the hash of each run of four bytes.
func runs(text string) iter.Seq[uint32] {
	const goldenRatio = 0x9e3779b1
	return func(yield func(uint32) bool) {
		var run, length uint32
		for i := range len(text) {
			if text[i] == ' ' {
				continue
			}
			run, length = run<<8|uint32(text[i]), length+1
			if length >= 4 && !yield(run*goldenRatio>>(32-indexBits)) {
				return
			}
		}
	}
}
