//go:build unix

package e2e

import (
	"io"
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// relay is a network between a worker and its database. While it is cut, bytes
// wait and no connection is closed, so neither end is told.
type relay struct {
	address string
	cut     sync.RWMutex
}

func newRelay(t *testing.T, target string) *relay {
	listener := must.Value(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	r := &relay{address: listener.Addr().String()}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", target)
			if err != nil {
				near.Close()
				continue
			}
			go r.forward(near, far)
			go r.forward(far, near)
		}
	}()
	return r
}

func (r *relay) forward(to, from net.Conn) {
	_, _ = io.Copy(to, heldReader{from, r}) // either end may hang up
	to.Close()
}

// heldReader hands on what it has read, its end included, only while the relay is whole.
type heldReader struct {
	io.Reader
	relay *relay
}

func (h heldReader) Read(p []byte) (int, error) {
	n, err := h.Reader.Read(p)
	h.relay.cut.RLock()
	defer h.relay.cut.RUnlock()
	return n, err
}

func TestCutOffWorkerLosesItsCellAndComesBack(t *testing.T) {
	g := newGated(t)
	database := must.Value(url.Parse(g.url))
	network := newRelay(t, database.Host)
	database.Host = network.address
	far := g.worker("far", urlVariable+database.String())
	await(t, "the run", far.running)

	network.cut.Lock()
	far.open()
	near := g.worker("near")
	await(t, "the second run", near.running)
	network.cut.Unlock()
	far.awaitSaying(t, "too late")
	near.open()
	g.wantResultFrom("near")

	near.kill()
	g.write(`-- two.yaml --
{id: two, version: "1", experiment: {agent: {id: script}, dataset: {filters: {task_ids: [t2]}}}}`)
	g.start("experiment", "run", "two.yaml", "--store", "--distributed", "--no-sandbox").wantExit(t, 0, "1 of 1 cells")
}
