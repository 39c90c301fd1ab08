package egress

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"net"
	"net/http"
	"net/url"
)

// dial connects to address and returns what to tell the client. Behind the
// user's own proxy there is nothing to tell: that proxy's answer is passed on.
func (p *Proxy) dial(ctx context.Context, address string) (_ net.Conn, greeting string, _ error) {
	parent, err := p.via(&http.Request{URL: &url.URL{Scheme: "https", Host: address}})
	if err != nil {
		return nil, "", err
	}
	if parent == nil {
		conn, err := p.direct().DialContext(ctx, "tcp", address)
		return conn, "HTTP/1.1 200 OK\r\n\r\n", err
	}
	dial := new(net.Dialer).DialContext
	if parent.Scheme == "https" {
		dial = new(tls.Dialer).DialContext
	}
	conn, err := dial(ctx, "tcp", Address(parent))
	if err != nil {
		return nil, "", err
	}
	connect := http.Request{
		Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{},
	}
	if user := parent.User; user != nil {
		password, _ := user.Password()
		connect.Header.Set("Proxy-Authorization",
			"Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := connect.Write(conn); err != nil {
		conn.Close()
		return nil, "", err
	}
	return conn, "", nil
}
