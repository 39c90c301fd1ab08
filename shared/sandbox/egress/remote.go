package egress

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// AnyHost allows every host and port, if it is among the hosts of Remote.
const AnyHost = "*"

// Remote is Allow for hosts that the user did not choose. Whatever their names, it does not lead to this
// machine's loopback, or to a link-local address such as that of a cloud's credentials.
func Remote(spec *sandbox.Spec, hosts []string) (*Proxy, error) {
	proxy := New(WithPlainPort(hosts))
	proxy.remote, proxy.open = true, slices.Contains(hosts, AnyHost)
	return proxy, proxy.addTo(spec)
}

// WithPlainPort adds port 80 of each host that names no port, since package mirrors often do without TLS.
func WithPlainPort(hosts []string) (all []string) {
	for _, host := range hosts {
		if all = append(all, host); (&url.URL{Host: host}).Port() == "" {
			all = append(all, host+":80")
		}
	}
	return all
}

var errLocal = errors.New("that is an address of this machine or its link")

// IsLocal reports whether a host, with or without a port, is one by its name that Remote would refuse.
func IsLocal(host string) bool {
	name := strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
	ip, err := netip.ParseAddr(name)
	ip = ip.Unmap()
	return name == "localhost" || strings.HasSuffix(name, ".localhost") ||
		err == nil && (ip.IsLoopback() || ip.IsUnspecified() || ip.IsLinkLocalUnicast())
}

// direct returns the dialer for a server itself, as opposed to the user's own proxy.
func (p *Proxy) direct() *net.Dialer {
	if !p.remote {
		return new(net.Dialer)
	}
	return &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if IsLocal(address) {
			return errLocal
		}
		return nil
	}}
}
