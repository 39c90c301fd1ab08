package sandbox

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
)

// A Bridge makes a server outside the sandbox answer at 127.0.0.1:Port inside it.
//
// Not every environment has ports of its own, so take Port from FreePort.
type Bridge struct {
	Port int
	// Network ("unix" or "tcp") and Address say where the server listens.
	Network, Address string
	// Handler, if set, is the server. It is not called once the run has returned.
	Handler http.Handler
}

// FreePort returns a loopback port that nothing on this machine listens on.
func FreePort() (int, error) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer ln.Close()
	return ln.Addr().(*net.TCPAddr).Port, nil
}

// Serve joins each connection on ln to the server, and closes all when ctx ends.
func (b Bridge) Serve(ctx context.Context, ln net.Listener) {
	if b.Handler != nil {
		b.serveHTTP(ctx, ln)
		return
	}
	context.AfterFunc(ctx, func() { ln.Close() })
	var connections sync.WaitGroup
	defer connections.Wait()
	for {
		client, err := ln.Accept()
		if err != nil {
			return
		}
		connections.Go(func() { b.splice(ctx, client) })
	}
}

func (b Bridge) serveHTTP(ctx context.Context, ln net.Listener) {
	var open sync.RWMutex // each request holds it for reading
	server := &http.Server{ErrorLog: log.New(io.Discard, "", 0),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if open.TryRLock() {
				defer open.RUnlock()
				b.Handler.ServeHTTP(w, r)
			}
		})}
	server.BaseContext = func(net.Listener) context.Context { return ctx }
	context.AfterFunc(ctx, func() { _ = server.Close() })
	_ = server.Serve(ln) // it returns only when closed
	open.Lock()
}

func (b Bridge) splice(ctx context.Context, client net.Conn) {
	server, err := new(net.Dialer).DialContext(ctx, b.Network, b.Address)
	if err != nil {
		client.Close()
		return
	}
	Splice(ctx, client, server)
}

// Splice joins two connections until both have ended, or ctx has, and closes them.
func Splice(ctx context.Context, client, server net.Conn) {
	defer client.Close()
	defer server.Close()
	defer context.AfterFunc(ctx, func() { client.Close(); server.Close() })()

	var request sync.WaitGroup
	request.Go(func() { forward(server, client) })
	forward(client, server)
	request.Wait()
}

// forward copies one direction and passes on its end. The two peers see any
// failure as a broken connection.
func forward(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	if half, ok := to.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
}
