package plugin

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/egress"
)

func clearMCP(_ context.Context, l *Layout, p *placed) (err error) {
	if p.servers, err = l.serversOf(p); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(p.servers)) {
		p.signs = append(p.signs,
			sign{what: "a tool of the server " + name, phrases: []string{"\n" + l.toolPrefix(name)}})
	}
	return l.removeServers(func(name string) bool {
		_, ours := p.servers[name]
		return ours
	})
}

func (l *Layout) toolPrefix(server string) string {
	return fmt.Sprintf(l.client.Client.ServerTool, server)
}

// serversOf returns the plugin's servers, or without a path the task's.
func (l *Layout) serversOf(p *placed) (_ map[string]descriptor.MCPServer, err error) {
	d, name, found := p.Descriptor, p.top, p.content
	if d.Path == "" && len(d.Servers) == 0 {
		name = ".mcp.json"
		if found, err = l.tree.own(func(path string) bool { return path == name }); err != nil {
			return nil, err
		}
	}
	servers, err := declaredServers(d, name, found)
	maps.DeleteFunc(servers, func(name string, _ descriptor.MCPServer) bool {
		return len(d.Parts) > 0 && !slices.Contains(d.Parts, name)
	})
	return servers, err
}

// declaredServers returns the descriptor's servers, or else those of a .mcp.json: the one found, or that in the folder
// name.
func declaredServers(d *descriptor.Plugin, name string, found files) (_ map[string]descriptor.MCPServer, err error) {
	if len(d.Servers) > 0 {
		return maps.Clone(d.Servers), nil
	}
	if d.Path != "" && fspath.IsDir(name) {
		name = filepath.Join(name, ".mcp.json")
		err = found.readFrom(name, "config")
	}
	if err != nil || len(found) == 0 {
		return nil, err
	}
	doc, err := safefile.ParseJSON([]byte(textOf(found[found.paths()[0]])))
	if err != nil {
		return nil, exitcode.New("invalid_json", "%s: %w", name, err).WithHint("correct the file")
	}
	var servers map[string]descriptor.MCPServer
	if _, err := doc.Get(safefile.Path{"mcpServers"}, &servers); err != nil || len(servers) == 0 && d.Path != "" {
		return nil, &yamlfile.Error{
			File: name, Message: "mcpServers is missing or malformed",
			Hint: `write {"mcpServers": {"NAME": {"command": "..."}}}`,
		}
	}
	return servers, nil
}

func installMCP(_ context.Context, l *Layout, p *placed) (string, error) {
	if len(p.servers) == 0 {
		return "", nil
	}
	for _, server := range p.servers {
		if err := l.provideFor(p, server); err != nil {
			return "", err
		}
	}
	return list(slices.Sorted(maps.Keys(p.servers))) + " in ~/" + l.client.Client.ServersFile, nil
}

// provideFor opens the sandbox to what a server needs, and no further.
func (l *Layout) provideFor(p *placed, declared descriptor.MCPServer) error {
	server, err := l.expand(p, declared, "")
	if err != nil {
		return err
	}
	for _, use := range variable().FindAllStringSubmatch(fmt.Sprint(declared), -1) {
		maps.Copy(l.Secrets, redact.Inherited(sandbox.Inherit(use[1])))
		if dir := p.dir(); use[1] == "PLUGIN_DIR" && !slices.Contains(l.ReadOnly, dir) {
			named := l.library.Project.Path(p.Descriptor.Path) // of which dir may be a revision
			if dir != "" && l.target.Source != "" && fspath.ReallyHolds(named, l.target.Source) {
				return Fault("plugin_too_wide", "%s holds the task's repository, and so its answer", named).
					WithHint("give the server a folder of its own")
			}
			l.ReadOnly = append(l.ReadOnly, dir)
		}
	}
	switch program := server.Command; {
	case server.URL != "":
		address, err := url.Parse(server.URL)
		if err != nil || address.Host == "" {
			return Fault("plugin_invalid", "%q is not a URL", declared.URL).
				WithHint("write it as https://HOST/PATH")
		}
		l.Hosts = append(l.Hosts, egress.Address(address))
	case filepath.IsAbs(program) || !strings.Contains(program, "/"): // a relative path is a program of the task's
		if _, err := l.library.Sandbox.LookPath(program); err != nil {
			return Fault("plugin_tool_missing", "%w", err).WithHint("install it, or correct the server's command")
		}
		l.Tools = append(l.Tools, program)
	}
	return nil
}

// dir returns the folder of a server's own files, or "".
func (p *placed) dir() string {
	if fspath.IsDir(p.top) {
		return p.top
	}
	return ""
}

// dataDir returns ${PLUGIN_DATA}, from the home.
func dataDir(d *descriptor.Plugin) string {
	return ".local/share/plugins/" + strings.NewReplacer("/", "-", ":", "-").Replace(d.ID)
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w+)(:-[^}]*)?\}`) })

// expand fills in a server's variables. The clients each have their own
// syntax, and the sandbox has none of the user's variables.
func (l *Layout) expand(p *placed, server descriptor.MCPServer, home string) (_ descriptor.MCPServer, err error) {
	own := map[string]string{"PLUGIN_DIR": p.dir(), "PLUGIN_DATA": filepath.Join(home,
		dataDir(p.Descriptor)), "HOME": filepath.Clean(home)}
	text := func(text string) string {
		return variable().ReplaceAllStringFunc(text, func(use string) string {
			name, fallback, optional := strings.Cut(use[2:len(use)-1], ":-")
			value, ok := own[name]
			if !ok {
				value = os.Getenv(name)
			}
			if value != "" {
				return value
			}
			if !optional {
				err = Fault("plugin_variable_unset", "%s is not set", use).
					WithHint("set it; for ${PLUGIN_DIR}, make the plugin's path a folder")
			}
			return fallback
		})
	}
	each := func(values map[string]string) map[string]string {
		expanded := map[string]string{}
		for name, value := range values {
			expanded[name] = text(value)
		}
		return expanded
	}
	args := make([]string, len(server.Args))
	for i, arg := range server.Args {
		args[i] = text(arg)
	}
	server = descriptor.MCPServer{
		Type: server.Type, Command: text(server.Command), Args: args, Env: each(server.Env),
		URL: text(server.URL), Headers: each(server.Headers),
	}
	return server, err
}

// registerServers adds the plugin's servers to the client's settings in the
// home, where they need no one's approval.
func (l *Layout) registerServers(p *placed, home string, homeFiles files) error {
	if err := os.MkdirAll(filepath.Join(home, dataDir(p.Descriptor)), 0o700); err != nil {
		return err
	}
	settings, err := l.client.servers.Parse(l.client.Client.ServersFile, textOf(homeFiles[l.client.Client.ServersFile]))
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(p.servers)) {
		server, err := l.expand(p, p.servers[name], home)
		if err != nil {
			return err
		}
		if l.client.Agent == agent.Codex && server.Command != "" {
			// Codex names no MCP tool in its requests, so keep what the server told it.
			server.Args = slices.Concat([]string{
				"-c", `"$@" | tee "$0"`, filepath.Join(home, repliesFile(name)), server.Command,
			}, server.Args)
			server.Command = "sh"
		}
		if err := l.client.addServer(settings, name, server); err != nil {
			return err
		}
	}
	homeFiles[l.client.Client.ServersFile] = regular([]byte(settings.Text()))
	return nil
}

// repliesFile is where, in the home, a server's output is copied.
func repliesFile(server string) string { return fmt.Sprintf(".codex/mcp-%x.log", server) }
