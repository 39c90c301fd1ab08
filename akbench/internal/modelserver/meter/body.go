package meter

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptrace"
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

// sendWith returns out with the request's body. Each try at sending it holds the buffer
// until it is written, and not until Close, which the transport may call during a read.
func (r *request) sendWith(out *http.Request) *http.Request {
	var unwritten atomic.Int32 // so that no try is released twice, whatever the transport reports
	out.GetBody = func() (io.ReadCloser, error) {
		r.buffer.hold()
		unwritten.Add(1)
		return io.NopCloser(bytes.NewReader(r.body)), nil
	}
	out.Body, _ = out.GetBody() // it never fails
	out.ContentLength, out.TransferEncoding = int64(len(r.body)), nil
	trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) {
		if unwritten.Add(-1) >= 0 {
			r.buffer.release()
		}
	}}
	return out.WithContext(httptrace.WithClientTrace(out.Context(), trace))
}
