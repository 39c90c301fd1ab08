package attempt

import (
	"context"
	"net/url"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/egress"
)

// Hosts returns the servers of an agent's model: those that the user named, here or in a
// variable such as ANTHROPIC_BASE_URL, or else its vendor's.
func Hosts(access driver.Access, named ...string) []string {
	hosts := slices.Clone(named)
	for _, base := range access.BaseURLs {
		if u, err := url.Parse(base); err == nil {
			hosts = append(hosts, egress.Address(u))
		}
	}
	if len(hosts) == 0 {
		return slices.Clone(access.Hosts)
	}
	return hosts
}

// Run has the client work on the request, behind a proxy to hosts, and returns the addresses that it was refused.
// There is no proxy if the request asks for the open network, or if box could not hold the agent to one.
func Run(
	ctx context.Context, box sandbox.Sandbox, client *driver.Client, request driver.Request, hosts []string,
) (result transcript.Result, refused []string, err error) {
	if !box.Isolation().Network || request.Sandbox.Network == sandbox.OpenNetwork {
		// Even with the open network, a container has a loopback of its own.
		request.Sandbox.Network, request.Sandbox.Bridges = sandbox.OpenNetwork, egress.LoopbackBridges(hosts)
		result, err = client.Run(ctx, box, request)
		return result, nil, err
	}
	proxy, err := egress.Allow(&request.Sandbox, hosts)
	if err != nil {
		return result, nil, err
	}
	result, err = client.Run(ctx, box, request)
	return result, proxy.Refused(), err
}

// ScreenSteps returns a Request's OnStep that passes each step on without its secrets.
func ScreenSteps(screen *redact.Screen, onStep func(transcript.Step)) func(transcript.Step) {
	return func(step transcript.Step) {
		step.Text, step.Input = screen.String(step.Text, nil), screen.Bytes(step.Input, nil)
		onStep(step)
	}
}
