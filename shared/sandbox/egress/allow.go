package egress

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// Allow gives a sandbox a proxy to these hosts, and to no others.
func Allow(spec *sandbox.Spec, hosts []string) (*Proxy, error) {
	spec.Bridges = LoopbackBridges(hosts)
	proxy := New(hosts)
	return proxy, proxy.addTo(spec)
}

func (p *Proxy) addTo(spec *sandbox.Spec) error {
	address, err := Expose(spec, p)
	for _, pair := range [][2]string{
		{"HTTPS_PROXY", address}, {"HTTP_PROXY", address}, {"NO_PROXY", "localhost,127.0.0.1"},
	} {
		spec.Env = append(spec.Env, pair[0]+"="+pair[1], strings.ToLower(pair[0])+"="+pair[1])
	}
	return err
}

// LoopbackBridges leads to the allowed servers on this machine, for which clients use no proxy.
func LoopbackBridges(hosts []string) (bridges []sandbox.Bridge) {
	for _, address := range hosts {
		host, portText, _ := net.SplitHostPort(address)
		port, _ := strconv.Atoi(portText)
		bridged := slices.ContainsFunc(bridges, func(b sandbox.Bridge) bool { return b.Port == port })
		if (host == "localhost" || host == "127.0.0.1") && !bridged {
			bridges = append(bridges, sandbox.Bridge{Port: port, Network: "tcp", Address: "127.0.0.1:" + portText})
		}
	}
	return bridges
}

// Expose serves handler on a loopback port of the sandbox, and returns its URL there.
func Expose(spec *sandbox.Spec, handler http.Handler) (string, error) {
	port, err := sandbox.FreePort()
	spec.Bridges = append(spec.Bridges, sandbox.Bridge{Port: port, Handler: handler})
	return fmt.Sprint("http://127.0.0.1:", port), err
}

// CheckHost rejects what is not a name or *.domain, with or without a port.
func CheckHost(host string) error {
	name := strings.TrimPrefix(host, "*.")
	if u, err := url.Parse("//" + name); err != nil || u.Host != name || name == "" || strings.Contains(name, "*") {
		return fmt.Errorf("host %q must be a name or *.domain, with no scheme or path", host)
	}
	return nil
}
