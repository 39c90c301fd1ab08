package mcp

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rigkit-dev/rigkit/shared/agent"
)

// Dialect reads and writes servers as one agent's file spells them.
type Dialect agent.Dialect

// For returns the reader and writer of a dialect in the catalogue, or nil for nil.
func For(d *agent.Dialect) *Dialect { return (*Dialect)(d) }

// Source is the dialect of .mcp.json, from which the others are compiled.
var Source = For(agent.MCPJSON)

var (
	reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([^{}]+)\}`) })
	variable  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:env:)?([A-Za-z_]\w*)(:-.*)?$`)
	})
	bareReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$([A-Za-z_]\w*)`) })
)

// editorNames look like environment variables, and are the editors' own.
var editorNames = []string{"workspaceFolder", "workspaceFolderBasename", "userHome", "pathSeparator"}

// neutral rewrites a value of the dialect with ${NAME} references.
func (d *Dialect) neutral(value string) string {
	if d.Bare {
		value = bareReference().ReplaceAllString(value, "$${$1}")
	}
	if d.Variable == "{env:" {
		value = strings.NewReplacer("{env:", "${", "{file:", "${file:").Replace(value)
	}
	return strings.ReplaceAll(value, "${env:", "${")
}

// Name returns the name under which the agent starts a server: its own, or else one with hyphens
// for what the agent refuses. That is "" if nothing is left.
func (d *Dialect) Name(name string) string {
	if d.NameMarks == "" {
		return name
	}
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		return (r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)) &&
			!strings.ContainsRune(d.NameMarks, r)
	}), "-")
}

// Names returns the name in the dialect of each server, by its own. Those that have to change get one that is free.
func (d *Dialect) Names(servers []Server) map[string]string {
	names, taken := map[string]string{}, map[string]bool{}
	for _, server := range servers {
		taken[server.Name] = true
	}
	for _, server := range servers {
		name := server.Name
		if d.Name(name) != name {
			base := cmp.Or(d.Name(name), "server")
			name = base
			for n := 2; taken[name]; n++ {
				name = fmt.Sprintf("%s-%d", base, n)
			}
		}
		names[server.Name], taken[name] = name, true
	}
	return names
}

// Encode spells a server in the dialect, and lists what had to be left out of it.
// It fails where the server would be given the text of a reference in place of a value.
func (d *Dialect) Encode(server Server) (entry Entry, lost []string, err error) {
	if server.Transport != agent.Stdio && server.Transport != agent.HTTP &&
		!slices.Contains(d.Transports, server.Transport) {
		return nil, nil, fmt.Errorf("it has no %s transport", server.Transport)
	}
	entry = Entry{}
	if d.Forwards {
		server, lost = forward(server, entry)
	}
	server, err = server.mapValues(func(place agent.Place, value string) (string, error) {
		return d.spell(place, value, &lost)
	})
	if err != nil {
		return nil, nil, err
	}
	maps.Copy(entry, d.Literal(server))
	if server.Transport == agent.Stdio && server.Cwd != "" && !d.Cwd {
		lost = append(lost, `the key "cwd"`)
	}
	for _, key := range server.Other {
		lost = append(lost, fmt.Sprintf("the key %q", key))
	}
	return entry, lost, nil
}

// Literal spells a server whose values hold no references.
func (d *Dialect) Literal(server Server) Entry {
	if server.Transport == agent.Stdio {
		return d.local(server)
	}
	return d.remote(server)
}

func (d *Dialect) local(server Server) Entry {
	entry := Entry{}
	if d.LocalType != "" {
		entry["type"] = d.LocalType
	}
	entry["command"] = server.Command
	if d.OneCommand {
		entry["command"] = append([]string{server.Command}, server.Args...)
	} else if len(server.Args) > 0 {
		entry["args"] = server.Args
	}
	if len(server.Env) > 0 {
		entry[cmp.Or(d.EnvKey, "env")] = server.Env
	}
	if server.Cwd != "" && d.Cwd {
		entry["cwd"] = server.Cwd
	}
	return entry
}

func (d *Dialect) remote(server Server) Entry {
	entry := Entry{"url": server.URL}
	if d.RemoteType != "" {
		entry["type"] = d.RemoteType
	}
	if d.TransportKey != "" {
		entry[d.TransportKey] = string(server.Transport)
	}
	if len(server.Headers) > 0 {
		entry[cmp.Or(d.HeadersKey, "headers")] = server.Headers
	}
	return entry
}

// spell rewrites the references of one value.
func (d *Dialect) spell(place agent.Place, value string, lost *[]string) (spelled string, err error) {
	if !strings.Contains(value, "${") {
		return value, nil
	}
	spelled = reference().ReplaceAllStringFunc(value, func(whole string) string {
		inner := whole[2 : len(whole)-1]
		parts := variable().FindStringSubmatch(inner)
		switch {
		case slices.ContainsFunc(d.Builtins, func(start string) bool { return strings.HasPrefix(inner, start) }):
		case parts == nil || slices.Contains(editorNames, parts[1]):
			err = fmt.Errorf("it has nothing like %s", whole)
		case !slices.Contains(d.Expands, place):
			err = fmt.Errorf("it cannot put ${%s} in %q", parts[1], place)
		case d.Defaults:
			return d.Variable + parts[1] + parts[2] + "}"
		default:
			if parts[2] != "" {
				*lost = append(*lost, "the default of "+parts[1])
			}
			return d.Variable + parts[1] + "}"
		}
		return whole
	})
	return spelled, err
}

// forward moves the variables that can be passed on by name out of server and into entry.
func forward(server Server, entry Entry) (_ Server, lost []string) {
	nameIn := func(value, prefix string) string {
		inner, opens := strings.CutPrefix(value, prefix+"${")
		inner, closes := strings.CutSuffix(inner, "}")
		parts := variable().FindStringSubmatch(inner)
		if !opens || !closes || parts == nil || strings.Contains(inner, "}") {
			return ""
		}
		if parts[2] != "" {
			lost = append(lost, "the default of "+parts[1])
		}
		return parts[1]
	}
	server.Env, server.Headers = maps.Clone(server.Env), maps.Clone(server.Headers)
	var names []string
	for _, key := range slices.Sorted(maps.Keys(server.Env)) {
		if nameIn(server.Env[key], "") == key && key != "" {
			names = append(names, key)
			entry["env_vars"] = names
			delete(server.Env, key)
		}
	}
	headers := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(server.Headers)) {
		if name := nameIn(server.Headers[key], ""); name != "" {
			headers[key], entry["env_http_headers"] = name, headers
			delete(server.Headers, key)
		} else if name := nameIn(server.Headers[key], "Bearer "); name != "" && strings.EqualFold(key, "Authorization") {
			entry["bearer_token_env_var"] = name
			delete(server.Headers, key)
		}
	}
	return server, lost
}
