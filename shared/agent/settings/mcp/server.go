// Package mcp translates MCP server definitions between the agents' configuration files.
// Variable references are rewritten, and never expanded.
package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
)

// Server is one server, with its variables written as ${NAME} or ${NAME:-default}.
type Server struct {
	Name      string
	Transport agent.Transport
	Command   string
	Args      []string
	Env       map[string]string
	Cwd       string
	URL       string
	Headers   map[string]string
	Disabled  bool
	// Nulls lists the variables and headers that were given as null, and so are left out.
	Nulls []string
	// Other lists the keys that only the agent whose file this came from understands.
	Other []string
}

// Entry is a server as one agent's file spells it.
type Entry map[string]any

// keyOrder is the order in which the keys of an entry are written.
var keyOrder = []string{
	"type", "transport", "command", "args", "cwd", "env", "environment", "env_vars",
	"url", "httpUrl", "serverUrl", "headers", "http_headers", "env_http_headers", "bearer_token_env_var",
}

// Definition returns the part of e that says how to reach the server. The rest, such
// as tool approvals and timeouts, belongs to the user and is never touched.
func (e Entry) Definition() Entry {
	definition := maps.Clone(e)
	maps.DeleteFunc(definition, func(key string, _ any) bool { return !slices.Contains(keyOrder, key) })
	return definition
}

// Canonical returns the definition in a form that is equal for equal definitions.
func (e Entry) Canonical() []byte {
	data, _ := json.Marshal(e.Definition()) // only TOML's nan and inf fail, and they define no server
	return data
}

// fields is an Entry with its types checked.
type fields struct {
	Type, Transport, Cwd    string
	URL, HTTPURL, ServerURL string
	Command                 json.RawMessage
	Args                    []*scalar
	Env, Environment        map[string]*scalar
	Headers                 map[string]*scalar
	HTTPHeaders             map[string]*scalar `json:"http_headers"`
	EnvHeaders              map[string]string  `json:"env_http_headers"`
	EnvVars                 []string           `json:"env_vars"`
	BearerVariable          string             `json:"bearer_token_env_var"`
	Disabled                bool
	Enabled                 *bool
}

// scalar is a string that may have been typed as a number or a truth value.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(s))
	case '{', '[':
		return fmt.Errorf("expected a string, found %.20s", data)
	}
	*s = scalar(data)
	return nil
}

func (e Entry) fields() (fields, error) {
	var f fields
	data, err := json.Marshal(e)
	if err == nil {
		err = json.Unmarshal(data, &f)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%q cannot be of type %s", strings.ToLower(wrong.Field), wrong.Value)
	}
	return f, err
}

// Decode reads an entry of the dialect's file.
func (d *Dialect) Decode(name string, entry Entry) (Server, error) {
	f, err := entry.fields()
	if err != nil {
		return Server{}, err
	}
	server := Server{
		Name:     name,
		Cwd:      f.Cwd,
		URL:      cmp.Or(f.URL, f.HTTPURL, f.ServerURL),
		Disabled: f.Disabled || f.Enabled != nil && !*f.Enabled,
	}
	server.Env = joined(&server.Nulls, f.Env, f.Environment)
	server.Headers = joined(&server.Nulls, f.Headers, f.HTTPHeaders)
	if f.Command != nil && json.Unmarshal(f.Command, &server.Command) != nil {
		var words []string
		if json.Unmarshal(f.Command, &words) != nil || len(words) == 0 {
			return Server{}, errors.New(`"command" has to be a string`)
		}
		server.Command, server.Args = words[0], append(server.Args, words[1:]...)
	}
	for _, arg := range f.Args {
		if arg == nil {
			return Server{}, errors.New(`"args" cannot hold null`)
		}
		server.Args = append(server.Args, string(*arg))
	}
	if server.Transport, err = transportOf(server, strings.ToLower(cmp.Or(f.Transport, f.Type))); err != nil {
		return Server{}, err
	}
	for _, key := range slices.Sorted(maps.Keys(entry)) {
		// encoding/json has read the keys in any letter case.
		isKey := func(known string) bool { return strings.EqualFold(known, key) }
		if !slices.ContainsFunc(keyOrder, isKey) && !isKey("disabled") && !isKey("enabled") {
			server.Other = append(server.Other, key)
		}
	}
	server, _ = server.mapValues(func(_ agent.Place, value string) (string, error) { return d.neutral(value), nil })
	server.addForwarded(f)
	return server, nil
}

func transportOf(server Server, declared string) (agent.Transport, error) {
	switch {
	case server.Command != "":
		return agent.Stdio, nil
	case server.URL == "":
		return "", errors.New(`it needs a "command" or a "url"`)
	case declared == string(agent.SSE), declared == "" && strings.HasSuffix(server.URL, "/sse"):
		return agent.SSE, nil
	case declared == string(agent.WebSocket):
		return agent.WebSocket, nil
	}
	return agent.HTTP, nil
}

// joined returns the values of both maps, and adds the keys that have none to nulls.
func joined(nulls *[]string, a, b map[string]*scalar) map[string]string {
	both := map[string]string{}
	for _, values := range []map[string]*scalar{a, b} {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if values[key] == nil {
				*nulls = append(*nulls, key)
			} else {
				both[key] = string(*values[key])
			}
		}
	}
	return both
}

// addForwarded adds the variables that Codex passes on by name.
func (s *Server) addForwarded(f fields) {
	for _, name := range f.EnvVars {
		s.Env[name] = "${" + name + "}"
	}
	for header, name := range f.EnvHeaders {
		s.Headers[header] = "${" + name + "}"
	}
	if f.BearerVariable != "" {
		s.Headers["Authorization"] = "Bearer ${" + f.BearerVariable + "}"
	}
}

// mapValues returns a copy of s with each string that may hold a variable rewritten.
func (s Server) mapValues(rewrite func(agent.Place, string) (string, error)) (Server, error) {
	var first error
	apply := func(place agent.Place, value string) string {
		value, err := rewrite(place, value)
		first = cmp.Or(first, err)
		return value
	}
	applyAll := func(place agent.Place, values map[string]string) map[string]string {
		rewritten := map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			rewritten[key] = apply(place, values[key])
		}
		return rewritten
	}
	s.Command, s.Cwd, s.URL = apply(agent.InCommand, s.Command), apply(agent.InCommand, s.Cwd), apply(agent.InURL, s.URL)
	s.Args = slices.Clone(s.Args)
	for i, arg := range s.Args {
		s.Args[i] = apply(agent.InArgs, arg)
	}
	s.Env, s.Headers = applyAll(agent.InEnv, s.Env), applyAll(agent.InHeaders, s.Headers)
	return s, first
}
