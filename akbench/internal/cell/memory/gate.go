package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Readiness is a probe's answer.
type Readiness string

// The answers.
const (
	Ready       Readiness = "ready"
	NotReady    Readiness = "not_ready"
	Unsupported Readiness = "unsupported" // there is no way to tell
)

// Decision is the gate's.
type Decision struct {
	Allowed bool `json:"allowed"`
	// Grade is verified, unverified when replay goes ahead regardless, or not_run.
	Grade  string    `json:"evidence_grade"`
	Status Readiness `json:"status"`
	Reason string    `json:"reason"`
	// WritesSettled and IndexingSettled are nil where they were not seen.
	WritesSettled   *bool  `json:"writes_settled"`
	IndexingSettled *bool  `json:"indexing_settled"`
	Snapshot        string `json:"snapshot,omitempty"`

	// Store is what the replays start from.
	Store Snapshot `json:"-"`
}

// Gate decides whether replay may start. It exists because a store may go on
// indexing after its last write, and an early replay would measure no memory.
type Gate struct {
	Project *project.Project
	Sandbox sandbox.Sandbox
	Plugin  *descriptor.Plugin
	// AllowUnverified lets replay start whatever the probe says.
	AllowUnverified bool
}

// HasProbe reports whether the plugin has a command of its own, which needs the Sandbox.
func (g Gate) HasProbe() bool {
	return g.Plugin != nil && g.Plugin.Memory != nil && len(g.Plugin.Memory.Probe) > 0
}

// Decide probes the store that a session left.
func (g Gate) Decide(ctx context.Context, session *Session) (Decision, error) {
	if done := len(session.Tasks); done == 0 || done < session.Planned {
		return Decision{Grade: "not_run", Status: NotReady, Reason: "learning is not finished: " +
			output.Count(done, "run") + " so far"}, nil
	}
	d, err := g.probe(ctx, session)
	if d.Store != nil {
		d.Snapshot = d.Store.Digest()
	}
	switch {
	case d.Status == Ready:
		d.Allowed, d.Grade = true, "verified"
	case g.AllowUnverified:
		d.Allowed, d.Grade = true, "unverified"
	default:
		d.Grade = "not_run"
	}
	return d, err
}

func (g Gate) probe(ctx context.Context, session *Session) (Decision, error) {
	d := Decision{Status: NotReady, Store: session.store}
	if session.StoreDir != "" {
		var settled bool
		var err error
		if d.Store, settled, err = watch(ctx, session.StoreDir); err != nil || !settled {
			d.WritesSettled, d.Reason = &settled, "the store is still changing"
			return d, err
		}
	}
	if d.Store != nil {
		// A snapshot is taken once every process of its run has ended.
		d.WritesSettled = new(true)
	}
	switch {
	case d.Store != nil && (len(d.Store) == 0 || session.untouched):
		d.Reason = "the learning runs wrote nothing to the store"
	case g.HasProbe():
		return g.runProbe(ctx, d)
	case d.Store == nil:
		d.Status, d.Reason = Unsupported, "akbench cannot see the store, and the plugin declares no memory.probe"
	default:
		d.Status, d.Reason = Ready, fmt.Sprintf("the store has settled, with %d bytes", d.Store.Size())
	}
	return d, nil
}

// watch captures a folder that something may be writing to, twice.
func watch(ctx context.Context, dir string) (_ Snapshot, settled bool, err error) {
	first, err := Capture(dir, ".")
	if err != nil {
		return nil, false, err
	}
	if err := concurrent.Sleep(ctx, time.Second); err != nil {
		return nil, false, err
	}
	second, err := Capture(dir, ".")
	return second, second.changesSince(first) == 0, err
}

// runProbe repeats the plugin's command in a copy of the store until it
// succeeds. The replays get that copy, with any index that the command built.
func (g Gate) runProbe(ctx context.Context, d Decision) (Decision, error) {
	top, err := os.MkdirTemp("", "akbench-probe-")
	if err != nil {
		return d, err
	}
	defer workspace.Discard(top)
	const folder = "store"
	if err := d.Store.Restore(top, folder); err != nil {
		return d, err
	}
	at, err := plugin.Locate(g.Project, g.Plugin)
	if err != nil {
		return d, err
	}
	spec, args := g.probeSpec(filepath.Join(top, folder), at)
	deadline := time.Now().Add(descriptor.Seconds(g.Plugin.Memory.ProbeTimeout))
	for {
		var output sandbox.Tail
		spec.Limits.Time = max(time.Until(deadline), 10*time.Second)
		ended, err := sandbox.Run(ctx, g.Sandbox, spec, sandbox.Command{Args: args, Stdout: &output, Stderr: &output})
		if start, ok := errors.AsType[*sandbox.StartError](err); ok {
			d.Reason = "the probe cannot start: " + start.Error()
			return d, nil
		}
		if err != nil {
			return d, err
		}
		if d.IndexingSettled = new(ended.OK()); ended.OK() {
			break
		}
		if time.Now().After(deadline) {
			said := redact.New(redact.Inherited(spec.Env)).String(output.String(), nil)
			d.Reason = strings.TrimSuffix(fmt.Sprintf("the probe %s: %s", ended, said), ": ")
			return d, nil
		}
		if err := concurrent.Sleep(ctx, time.Second); err != nil {
			return d, err
		}
	}
	d.Status, d.Reason = Ready, "the plugin's probe succeeded"
	if d.Store != nil {
		d.Store, err = Capture(top, folder)
	}
	return d, err
}

func (g Gate) probeSpec(store string, at plugin.Location) (spec sandbox.Spec, args []string) {
	spec = sandbox.Spec{Dir: store, ReadOnly: at.Sources()}
	pluginDir := cmp.Or(at.Top, g.Project.Root)
	expand := strings.NewReplacer("${PLUGIN_DATA}", store, "${PLUGIN_DIR}", pluginDir)
	for _, word := range g.Plugin.Memory.Probe {
		args = append(args, expand.Replace(word))
	}
	for _, v := range g.Plugin.Benchmark.ObservedEnv {
		spec.Env = append(spec.Env, sandbox.Inherit(v.Name)...)
	}
	if g.Plugin.InRouter() || len(g.Plugin.Hosts) > 0 {
		spec.Network = sandbox.OpenNetwork // the store is a service
	}
	return spec, args
}
