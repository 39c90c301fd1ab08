package meter

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"
)

// A lentBuffer holds a request, and is used again once all its readers are done.
// An agent sends its whole conversation with every call, and collecting those
// copies as garbage would take a third of the meter's time.
type lentBuffer struct {
	bytes.Buffer
	holders atomic.Int32
}

var requestBuffers = sync.Pool{New: func() any { return new(lentBuffer) }}

// borrowBuffer returns an empty buffer, which the caller holds.
func borrowBuffer() *lentBuffer {
	b := requestBuffers.Get().(*lentBuffer)
	b.Reset()
	b.hold()
	return b
}

func (b *lentBuffer) hold() { b.holders.Add(1) }

func (b *lentBuffer) release() {
	if b.holders.Add(-1) == 0 {
		requestBuffers.Put(b)
	}
}

// open returns a reader of the request's body. It holds the buffer until its last
// byte is read, and not until Close, which the transport may call during a read.
func (r *request) open() (io.ReadCloser, error) {
	r.buffer.hold()
	return io.NopCloser(&bodyReader{r.body, r.buffer}), nil
}

type bodyReader struct {
	rest   []byte
	buffer *lentBuffer
}

func (r *bodyReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.rest)
	if r.rest = r.rest[n:]; len(r.rest) == 0 {
		r.buffer.release()
	}
	return n, nil
}
