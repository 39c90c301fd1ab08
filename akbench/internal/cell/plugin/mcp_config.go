package plugin

import (
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

// addServer enters a server, whose variables are already expanded, in a client's settings.
func (c client) addServer(settings *mcp.Document, name string, s descriptor.MCPServer) error {
	server := mcp.Server{
		Transport: agent.HTTP, Command: s.Command, Args: s.Args, Env: s.Env, URL: s.URL, Headers: s.Headers,
	}
	if s.Command != "" {
		server.Transport = agent.Stdio
	} else if s.Type != "" {
		server.Transport = agent.Transport(s.Type)
	}
	if err := settings.Put(name, c.servers.Literal(server)); err != nil {
		return err
	}
	if c.Agent == agent.OpenCode && server.Transport != agent.Stdio {
		return settings.Set(name, "oauth", false) // nobody is there to sign in
	}
	return nil
}

// removeServers takes the servers that match out of the task's own settings, whichever client they are for.
func (l *Layout) removeServers(matches func(server string) bool) error {
	for _, dialect := range harness.Servers {
		for _, name := range dialect.Files {
			for _, at := range slices.Compact([]string{name, l.atStart(name)}) {
				if err := l.removeServersFrom(at, mcp.For(dialect), matches); err != nil {
					return fmt.Errorf("in the task: %w", err)
				}
			}
		}
	}
	return nil
}

func (l *Layout) removeServersFrom(name string, dialect *mcp.Dialect, matches func(string) bool) error {
	target, err := l.tree.follow(name)
	if err != nil {
		return err
	}
	file, err := l.tree.file(target)
	if err != nil || file == nil {
		return err
	}
	settings, err := dialect.Parse(name, textOf(file))
	if err != nil {
		return err
	}
	for _, server := range settings.Names() {
		if !matches(server) {
			continue
		}
		if err := settings.Remove(server); err != nil {
			return fmt.Errorf("%s: server %q: %w", name, server, err)
		}
	}
	if settings.Changed() {
		l.tree.edits[target] = regular([]byte(settings.Text()))
	}
	return nil
}
