package modelserver

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
)

// A Pool hands out runtimes. It starts a managed one when first asked, and
// keeps it for later runs of the same configuration. It is safe for concurrent use.
type Pool struct {
	root, instancesDir string

	mu        sync.Mutex
	instances map[string]*instance
	// changed is closed, and replaced, whenever there may be room for another server.
	changed chan struct{}
}

// An instance is one server, and what is known of it.
type instance struct {
	runtime string // its descriptor's uid
	managed bool
	users   int

	starting sync.Mutex
	server   *Server
	process  *process // nil if external

}

// NewPool returns a pool for the project at root. Servers log into instancesDir.
func NewPool(root, instancesDir string) *Pool {
	return &Pool{root: root, instancesDir: instancesDir, instances: map[string]*instance{}, changed: make(chan struct{})}
}

// A Lease is the use of a server, until Release.
type Lease struct {
	*Server
	pool     *Pool
	instance *instance
	process  *process
	request  Request
	logStart int64
}

// Acquire returns the runtime that r asks for, started if it is managed.
func (p *Pool) Acquire(ctx context.Context, r Request) (*Lease, error) {
	lifecycle, err := r.ChosenLifecycle()
	if err != nil {
		return nil, err
	}
	key, err := r.key()
	if err != nil {
		return nil, err
	}
	var l *launch
	if lifecycle == descriptor.ManagedLifecycle {
		if l, err = newLaunch(p.root, r); err != nil {
			return nil, err
		}
	}
	in, err := p.reserve(ctx, r.Descriptor.UID(), l)
	if err != nil {
		return nil, err
	}
	lease := &Lease{pool: p, instance: in, request: r}
	if err := p.start(ctx, lease, l, key); err != nil {
		lease.Release()
		return nil, err
	}
	return lease, nil
}

// reserve returns the instance for a launch, or for the external server if l is
// nil. When too many are running, it stops an idle one or waits for one.
func (p *Pool) reserve(ctx context.Context, runtime string, l *launch) (*instance, error) {
	name := runtime + Text(l)
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.instances[name] == nil {
		if l == nil || p.makeRoom(runtime, l.maxInstances()) {
			p.instances[name] = &instance{runtime: runtime, managed: l != nil}
			break
		}
		changed := p.changed
		p.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		p.mu.Lock()
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	p.instances[name].users++
	return p.instances[name], nil
}

func (p *Pool) makeRoom(runtime string, limit int) bool {
	var running int
	var idle string
	for _, name := range slices.Sorted(maps.Keys(p.instances)) {
		if in := p.instances[name]; in.runtime == runtime && in.managed {
			if running++; in.users == 0 {
				idle = name
			}
		}
	}
	if running >= limit && idle != "" {
		p.instances[idle].process.stop() // with the lock held: its port and memory must be free first
		delete(p.instances, idle)
		running--
	}
	return running < limit
}

// start gives the lease its server, which it starts unless it is running.
func (p *Pool) start(ctx context.Context, lease *Lease, l *launch, key string) (err error) {
	in, d := lease.instance, lease.request.Descriptor
	in.starting.Lock()
	defer in.starting.Unlock()
	switch {
	case l == nil && in.server == nil:
		in.server, err = newServer(d, descriptor.ExternalLifecycle, d.BaseURL, key)
	case l != nil && in.process.running():
		lease.logStart = in.process.logSize()
	case l != nil:
		in.process.stop()
		in.server, in.process, err = l.start(ctx, p.instancesDir, key)
	}
	lease.Server, lease.process = in.server, in.process
	return err
}

// Release gives the server back to the pool.
func (l *Lease) Release() {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	l.instance.users--
	close(p.changed)
	p.changed = make(chan struct{})
}

// Log returns the name of a managed server's log, and the end of what it wrote during the lease.
func (l *Lease) Log() (name string, content []byte) {
	if l.process == nil || l.Descriptor.Managed.LogFile == nil {
		return "", nil
	}
	return filepath.Base(*l.Descriptor.Managed.LogFile), l.process.logSince(l.logStart)
}

// Getenv returns a variable as a server started for this lease sees it.
func (l *Lease) Getenv(name string) string {
	if value, set := l.request.Env[name]; set {
		return value
	}
	if l.Lifecycle == descriptor.ManagedLifecycle {
		if value, set := l.Descriptor.Managed.Env[name]; set {
			return value
		}
	}
	return os.Getenv(name)
}

// Close stops every server that the pool started. Call it once the leases are released.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var stopping sync.WaitGroup
	for _, in := range p.instances {
		stopping.Go(in.process.stop)
	}
	stopping.Wait()
	clear(p.instances)
}
