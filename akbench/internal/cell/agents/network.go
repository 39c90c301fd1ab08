package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver/meter"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/egress"
)

func (p *program) run(ctx context.Context, box sandbox.Sandbox, job Job) (Result, error) {
	version, err := p.version(ctx, box)
	if err != nil {
		return Result{}, err
	}
	var result Result
	if job.Upstream != nil {
		result, err = p.runMetered(ctx, box, job)
	} else {
		result, err = p.runDirect(ctx, box, job)
	}
	result.Version = version
	return result, err
}

// hosts returns what the descriptor allows, and the servers that the user put
// in the vendor's place. With neither, a real client gets its vendor's.
func (p *program) hosts() []string { return attempt.Hosts(p.access, p.descriptor.Hosts...) }

func (p *program) directNetwork() record.Network {
	switch {
	case p.descriptor.Network == "open":
		return record.NetworkOpen
	case len(p.hosts()) == 0:
		return record.NetworkNone
	default:
		return record.NetworkHosts
	}
}

// runDirect lets the agent reach its own vendor, through a proxy that refuses every other host.
func (p *program) runDirect(ctx context.Context, box sandbox.Sandbox, job Job) (whole Result, err error) {
	request := p.request(box, job)
	if p.directNetwork() == record.NetworkOpen {
		request.Sandbox.Network = sandbox.OpenNetwork
	}
	hosts := slices.Concat(p.hosts(), job.Hosts, egress.WithPlainPort(job.TaskHosts))
	whole.Result, err = job.inSteps(func(step Step) (transcript.Result, error) {
		result, refused, err := attempt.Run(ctx, box, p.client, step.in(request), hosts)
		whole.RefusedHosts = append(whole.RefusedHosts, refused...)
		return result, err
	})
	slices.Sort(whole.RefusedHosts)
	whole.RefusedHosts = slices.Compact(whole.RefusedHosts)
	return whole, err
}

// sharedProtocol returns the API in which the agent and the runtime will talk.
func (p *program) sharedProtocol(upstream *meter.Upstream) (driver.Protocol, error) {
	spoken, served := p.client.Protocols, upstream.Protocols
	for _, protocol := range append([]driver.Protocol{upstream.Preferred}, spoken...) {
		if slices.Contains(spoken, protocol) && slices.Contains(served, protocol) {
			return protocol, nil
		}
	}
	return "", exitcode.New("runtime_protocol_unshared", "agent %s speaks %v, and the runtime only %v", p.descriptor.ID,
		spoken, served).
		WithHint("choose another agent or runtime; if the server does speak one of them, list it under the " +
			"runtime's protocols")
}

// runMetered gives the agent no network but the meter, and the hosts of its task that the user allows.
func (p *program) runMetered(ctx context.Context, box sandbox.Sandbox, job Job) (Result, error) {
	protocol, err := p.sharedProtocol(job.Upstream)
	if err != nil {
		return Result{}, err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	request := p.request(box, job)
	m := meter.New(meter.Config{
		Upstream: job.Upstream, Model: request.Model, Caps: job.Caps, OnRequest: job.OnRequest, Stop: stop,
	})
	address, err := egress.Expose(&request.Sandbox, m)
	if err != nil {
		return Result{}, err
	}
	request.Endpoint = &driver.Endpoint{
		URL: address, Protocol: protocol, ContextWindow: job.Upstream.ContextWindow, ListsModel: job.Upstream.ListsModel,
	}
	proxy := egress.New(nil)
	if len(job.TaskHosts) > 0 {
		if proxy, err = egress.Remote(&request.Sandbox, job.TaskHosts); err != nil {
			return Result{}, err
		}
	}
	own, err := job.inSteps(func(step Step) (transcript.Result, error) {
		return p.client.Run(running, box, step.in(request))
	})

	report := m.Report()
	result := Result{Result: own, Meter: report, RefusedHosts: proxy.Refused()}
	result.Usage, result.Model = report.Usage, report.Model
	// The agent's own cost stands only if it saw every token, and priced the right model.
	agree := own.Usage != nil && report.Usage != nil && *own.Usage == *report.Usage && report.Fallback == ""
	if report.CostUSD != nil || !agree {
		result.CostUSD = report.CostUSD
	}
	switch {
	case ctx.Err() != nil:
	case report.Halt != nil:
		result.Status, result.Error = report.Halt.Status, report.Halt.Reason
	case report.Fault != "" && own.Status != transcript.Completed:
		result.Status, result.Error = transcript.InfrastructureError, "the runtime failed: "+report.Fault
	case report.Overflow != "" && (own.Status == transcript.InfrastructureError || own.Status == transcript.Failed):
		result.Status, result.Error = transcript.Failed, "the conversation outgrew the model's context: "+report.Overflow
	}
	return result, err
}

// dryRunLimit ends a dry run whose agent never asks its model.
const dryRunLimit = 2 * time.Minute

// DryRun starts the agent on the job with a recording endpoint in place of a
// model, and stops it at its first turn. That costs nothing, and shows
// job.OnRequest what a real run would send. Hooks do run, so use a throwaway workspace.
func (a *Instance) DryRun(ctx context.Context, box sandbox.Sandbox, job Job) error {
	if a.program == nil {
		return fmt.Errorf("the requests of agent %s cannot be recorded, since it starts no program", a.Descriptor.ID)
	}
	running, stop := context.WithTimeout(ctx, dryRunLimit)
	defer stop()
	request := a.program.request(box, job)
	if len(job.Hosts) > 0 && box.Isolation().Network { // a plugin's server may need them to start
		if _, err := egress.Allow(&request.Sandbox, job.Hosts); err != nil {
			return err
		}
	}
	var recorded bool
	address, err := egress.Expose(&request.Sandbox, meter.Recorder(func(body []byte) {
		job.OnRequest(body)
		recorded = true
	}, stop))
	if err != nil {
		return err
	}
	request.Endpoint = &driver.Endpoint{URL: address, Protocol: a.Protocols()[0]}
	result, err := a.program.client.Run(running, box, request)
	if err == nil && ctx.Err() == nil && !recorded {
		err = errors.New(strings.TrimSuffix("the agent sent no model request: "+result.Error, ": "))
	}
	return cmp.Or(ctx.Err(), err)
}
