package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container/internal/guest"
)

const (
	maxProcesses = 4096
	defaultPath  = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	hostname     = "sandbox"
	// cpuPeriod is in microseconds. Unlike --cpus, a quota may exceed what the machine has.
	cpuPeriod = 100_000
)

// A Config describes a container.
type Config struct {
	Image Image
	// Compose, if set, has the services that run beside it. [Engine.Prepare] must have given them their images.
	Compose *Compose
	// Env holds NAME=value pairs, added to the image's.
	Env []string
	// Agent is a program of this machine that runs in place of any of that name in the image. It is not on PATH.
	Agent string
	// Tools are programs of this machine for where the image has none of that name.
	Tools []string
	// ReadOnly lists files and folders of this machine that it sees.
	ReadOnly []string
	Network  sandbox.Network
	// CPUs and Memory, in bytes, bound all its processes together, and each service.
	CPUs   float64
	Memory int64
}

// A Container is a running one. Its files, and the processes that its commands leave, last until it is closed.
type Container struct {
	*link
	config Config
	owner  *owner
	mounts []mount
	guest  brought
	agent  brought
	// extra holds the variables that come with the network and the brought programs.
	extra []string
	// crowded is set once the owner has more than this one container.
	crowded bool
	// private is set for one that came from Private.
	private bool
}

// Start starts a container with nothing running in it; see [Container.Up]. The caller closes it.
func (e *Engine) Start(ctx context.Context, config Config) (*Container, error) {
	return e.start(ctx, config, nil)
}

func (e *Engine) start(ctx context.Context, config Config, writable []string, options ...string) (_ *Container, err error) {
	client, err := e.connect()
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	c := &Container{config: config}
	if c.guest, err = bringGuest(config.Image.Arch); err != nil {
		return nil, err
	}
	if c.owner, err = e.newOwner(client); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.crowded = true // The engine may have got half way.
			err = errors.Join(err, c.Close())
		}
	}()
	if writable != nil { // The others need the program again, for Private.
		if c.guest, err = c.guest.lentFrom(c.owner.programDir()); err != nil {
			return nil, err
		}
	}
	c.mounts = slices.Concat(c.guest.mounts, mountsOf(writable, false), mountsOf(config.ReadOnly, true))
	tools := c.bringPrograms()
	if err := c.makeVolumes(ctx); err != nil {
		return nil, err
	}
	options = slices.Concat([]string{"--name=" + c.owner.id, "--label=" + c.owner.label(), "--hostname=" + hostname},
		options, c.storageOptions(config.Compose.main()), c.networkOptions(), c.limitOptions(), mountArgs(c.mounts))
	if c.link, err = client.open(options, config.Image, c.guest, guest.Serve); err != nil {
		return nil, err
	}
	if err = os.RemoveAll(filepath.Join(c.owner.programDir(), lentName)); err == nil && len(tools) > 0 {
		_, err = c.ask(ctx, guest.Request{Links: tools}, nil, nil)
	}
	return c, err
}

// bringPrograms mounts the agent and the tools, and returns the links that put the tools on PATH.
func (c *Container) bringPrograms() (links []guest.Link) {
	if c.config.Agent != "" {
		c.agent, _ = bring(c.config.Agent) // Starting it says that it is missing.
		c.mounts = append(c.mounts, c.agent.mounts...)
	}
	for _, name := range c.config.Tools {
		if tool, ok := bring(name); ok {
			c.mounts = append(c.mounts, tool.mounts...)
			// The last word is the program, and any before it the Node that its first line looks for.
			last := len(tool.command) - 1
			links = append(links, guest.Link{Path: path.Join(toolsDir, filepath.Base(name)), Target: tool.command[last]})
			if path.IsAbs(name) && name != tool.command[last] && !c.Shows(name) {
				links = append(links, guest.Link{Path: name, Target: tool.command[last]})
			}
			if last > 0 {
				links = append(links, guest.Link{Path: path.Join(toolsDir, "node"), Target: tool.command[0]})
			}
		}
	}
	return links
}

func (c *Container) networkOptions() (options []string) {
	for _, name := range sandbox.CertificateVariables {
		if file := os.Getenv(name); filepath.IsAbs(file) && fspath.Exists(file) {
			inside := path.Join(guest.Dir, "certificates", name)
			c.mounts, c.extra = append(c.mounts, mount{fspath.Real(file), inside, true}), append(c.extra, name+"="+inside)
		}
	}
	for _, name := range c.ownNames() {
		if name != "localhost" && net.ParseIP(name) == nil {
			options = append(options, "--add-host="+name+":127.0.0.1")
		}
	}
	if c.config.Network == sandbox.OpenNetwork {
		c.extra = append(c.extra, sandbox.Inherit(sandbox.ProxyVariables...)...)
		return options
	}
	return slices.Concat(options, c.proxyOptions(), []string{"--network=none"})
}

// proxyOptions keep the user's proxy, and the login in it, from a container that cannot reach it. Both engines would
// pass it on.
func (c *Container) proxyOptions() (options []string) {
	if c.config.Network != sandbox.OpenNetwork {
		for _, name := range sandbox.ProxyVariables {
			options = append(options, "--env="+name+"=")
		}
	}
	return options
}

func (c *Container) limitOptions() []string {
	memory := cmp.Or(c.config.Memory, sandbox.DefaultMemory)
	options := []string{
		fmt.Sprint("--memory=", memory), fmt.Sprint("--memory-swap=", memory), fmt.Sprint("--pids-limit=", maxProcesses),
	}
	if c.config.CPUs > 0 {
		options = append(options, fmt.Sprint("--cpu-period=", cpuPeriod),
			fmt.Sprint("--cpu-quota=", int64(c.config.CPUs*cpuPeriod)))
	}
	return options
}

// besideOptions are those of a container that shares this one's network.
func (c *Container) besideOptions() []string {
	return slices.Concat([]string{"--label=" + c.owner.label(), "--label=" + besideLabel, "--network=container:" + c.owner.id},
		c.proxyOptions(), c.limitOptions())
}

// Private returns a second way into the container, whose commands find the same files, processes and ports. They
// alone see an empty folder at each of dirs. The caller closes it first.
//
// It is another container, whose guest has the capabilities to mount only until it has done so. The first one
// never has them.
func (c *Container) Private(dirs ...string) (*Container, error) {
	private := *c
	private.private = true
	options := slices.Concat(c.besideOptions(), mountArgs(c.guest.mounts), []string{
		"--pid=container:" + c.owner.id, "--security-opt=apparmor=unconfined",
		"--cap-add=SYS_ADMIN", "--cap-add=SYS_PTRACE", "--cap-add=SYS_CHROOT", "--cap-add=LEASE",
	})
	var err error
	if private.link, err = c.client.open(options, c.config.Image, c.guest, append([]string{guest.Join}, dirs...)...); err != nil {
		c.crowded = true
		return nil, err
	}
	return &private, nil
}

// Close ends the container and its services, and removes them and their volumes.
func (c *Container) Close() error {
	switch {
	case c.private:
		_ = c.close() // Whatever is left goes with the first container.
		return nil
	case c.link == nil:
		return c.owner.removeAll()
	case c.crowded:
		// Podman cannot remove a container that others still depend on, so its "run" must not be the first to try.
		err := c.owner.removeAll()
		_ = c.close() // It reports the removal as a failure.
		return err
	case c.close() != nil:
		return c.owner.removeAll()
	}
	return c.owner.release()
}

// Workdir returns the folder in which the container's own command would start.
func (c Config) Workdir() string {
	return cmp.Or(c.Compose.main().WorkingDir, c.Image.Config.WorkingDir, "/")
}

// Workdir is its Config's.
func (c *Container) Workdir() string { return c.config.Workdir() }

// Shows reports whether a path of this machine is mounted at its own place.
func (c *Container) Shows(outside string) bool {
	return slices.ContainsFunc(c.mounts, func(m mount) bool {
		return fspath.Holds(m.source, outside) && m.target == pathInside(m.source)
	})
}

func (c *Container) user(name string) string {
	return cmp.Or(name, c.config.Compose.main().User, c.config.Image.Config.User)
}

// environ returns a command's variables, each name once. The folders in first go before PATH, and the brought
// programs after it.
func (c *Container) environ(first, own []string) []string {
	values := map[string]string{}
	for _, pair := range slices.Concat([]string{"PATH=" + defaultPath}, c.config.Image.Config.Env, c.extra,
		c.config.Compose.main().Env, c.config.Compose.main().secrets, c.config.Env, own) {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		if values["HTTP_PROXY"]+values["http_proxy"] != "" {
			values[name] = strings.Join(slices.Concat(strings.Fields(values[name]), c.ownNames()), ",")
		}
	}
	search := append(slices.Clone(first), values["PATH"])
	if len(c.config.Tools) > 0 {
		search = append(search, toolsDir)
	}
	if slices.ContainsFunc(c.mounts, func(m mount) bool { return m.target == preparedDir }) {
		search = append(search, preparedDir+"/bin")
	}
	values["PATH"] = strings.Join(search, ":")
	return Pairs(values)
}

// IsOwnHost reports whether a host name leads to the container or one of its services.
func (c *Container) IsOwnHost(name string) bool { return slices.Contains(c.ownNames(), name) }

// ownNames are the host names of the container and its services, for which no proxy is to be asked.
func (c *Container) ownNames() []string {
	names := []string{"localhost", "127.0.0.1", "0.0.0.0", hostname}
	if c.config.Compose != nil {
		for _, s := range c.config.Compose.Services {
			names = append(names, s.Names...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Pairs returns variables as NAME=value, sorted.
func Pairs(values map[string]string) (pairs []string) {
	for name, value := range values {
		pairs = append(pairs, name+"="+value)
	}
	slices.Sort(pairs)
	return pairs
}
