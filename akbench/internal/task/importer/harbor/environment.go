package harbor

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
)

// container converts an environment whose files are in dir.
func (c *conversion) container(e environment, dir string) (_ *task.Container, err error) {
	switch {
	case e.GPUs > 0:
		return nil, unsupported("the task needs a GPU")
	case e.TPU != nil:
		return nil, unsupported("the task needs a TPU")
	case e.OS != "" && !strings.EqualFold(e.OS, "linux"):
		return nil, unsupported("the task needs a container of %.40s, and only Linux's can be run", e.OS)
	}
	made := &task.Container{
		Image: e.Image, Workdir: e.Workdir, Env: c.variables("container", e.Env), CPUs: e.CPUs, MemoryMB: e.MemoryMB,
		Healthcheck: e.Healthcheck.converted(), BuildTimeoutSeconds: seconds(e.BuildTimeout),
	}
	if e.Memory != "" && e.MemoryMB == 0 {
		if made.MemoryMB, err = megabytes(e.Memory); err != nil {
			return nil, err
		}
	}
	if e.StorageMB > 0 || e.Storage != "" {
		c.note("the limit on storage is not enforced")
	}
	if made.Network, made.Hosts, err = c.network(e.baseline()); err != nil {
		return nil, err
	}
	if c.hasContent(dir) {
		if err := c.keep(dir); err != nil {
			return nil, err
		}
	}
	if file := path.Join(dir, dockerfile); c.has(file) && (e.Image == "" || c.Build) {
		made.Image, made.Dockerfile = "", file
	}
	if made.Compose, err = c.compose(dir); err != nil {
		return nil, err
	}
	if made.Image == "" && made.Dockerfile == "" && made.Compose == "" {
		return nil, fmt.Errorf("there is neither a docker_image, nor a Dockerfile or a Compose file in %s", dir)
	}
	return made, nil
}

// baseline returns the network of all that does not declare its own.
func (e environment) baseline() network {
	if e.Mode == "" && e.AllowInternet != nil && !*e.AllowInternet {
		return network{Mode: "no-network"}
	}
	return e.network
}

func (c *conversion) network(n network) (task.Network, []string, error) {
	switch n.Mode {
	case "", "public":
		return task.OpenNetwork, nil, nil
	case "no-network":
		return task.NoNetwork, nil, nil
	case "allowlist":
	default:
		return "", nil, fmt.Errorf("network_mode is %.40q, and must be public, no-network or allowlist", n.Mode)
	}
	var hosts []string
	for _, host := range n.Hosts {
		if _, err := netip.ParsePrefix(host); err == nil {
			c.note("a range of addresses in allowed_hosts is left out")
		} else {
			hosts = append(hosts, strings.TrimSuffix(strings.ToLower(strings.TrimSpace(host)), "."))
		}
	}
	if len(hosts) == 0 {
		return task.NoNetwork, nil, nil
	}
	return task.HostsNetwork, hosts, nil
}

// converted allows the time in which Harbor would have made all its tries.
func (h *healthcheck) converted() *task.Healthcheck {
	if h == nil {
		return nil
	}
	interval := cmp.Or(h.Interval, 5)
	return &task.Healthcheck{
		Command: h.Command, IntervalSeconds: min(interval, cmp.Or(h.StartInterval, 5)),
		TimeoutSeconds: h.StartPeriod + float64(cmp.Or(h.Retries, 3))*(interval+cmp.Or(h.Timeout, 30)),
	}
}

// variables notes which of the user's variables the values ask for.
func (c *conversion) variables(who string, env map[string]string) map[string]string {
	c.noteVariables(who, task.VariablesOf(env))
	return env
}

func (c *conversion) noteVariables(who string, names []string) {
	for _, name := range names {
		c.note("the %s needs your variable %s, so it runs only if task_variables lists that", who, name)
	}
}

func (c *conversion) servers() (map[string]descriptor.MCPServer, error) {
	servers := map[string]descriptor.MCPServer{}
	for _, s := range c.Environment.Servers {
		c.noteVariables("agent", task.VariablesIn(slices.Collect(maps.Values(s.Headers))...))
		switch s.Transport {
		case "stdio":
			servers[s.Name] = descriptor.MCPServer{Command: s.Command, Args: s.Args}
		case "streamable-http", "http":
			servers[s.Name] = descriptor.MCPServer{Type: "http", URL: s.URL, Headers: s.Headers}
		case "sse", "":
			servers[s.Name] = descriptor.MCPServer{Type: "sse", URL: s.URL, Headers: s.Headers}
		default:
			return nil, fmt.Errorf("the MCP server %.40q has the unknown transport %.40q", s.Name, s.Transport)
		}
	}
	return servers, nil
}

var copies = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^\s*(?:COPY|ADD)\s+(?:--\S+\s+)*\[?\s*"?([^\s",]+)[\s",]+([^\s",]+)`)
})

// skills returns the folder of the skills that the image is given: the one that the Dockerfile copies to skills_dir,
// or else environment/skills if it copies that anywhere, as SkillsBench's do.
func (c *conversion) skills() string {
	usual, declared := path.Join(environmentDir, "skills"), c.Environment.SkillsDir
	text, _ := c.text(path.Join(environmentDir, dockerfile)) // a prebuilt image needs none
	isCopied := false
	for _, instruction := range copies().FindAllStringSubmatch(text, -1) {
		from := path.Join(environmentDir, path.Clean("/"+instruction[1]))
		if declared != "" && path.Clean(instruction[2]) == path.Clean(declared) && c.hasContent(from) {
			return from
		}
		matches, _ := path.Match(from, usual)
		isCopied = isCopied || matches || strings.HasPrefix(from, usual+"/")
	}
	switch {
	case (isCopied || declared != "") && c.hasContent(usual):
		return usual
	case declared != "":
		c.note("the skills of skills_dir are only in the image, so agents are not told of them and no arm lacks them")
	}
	return ""
}
