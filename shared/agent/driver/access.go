package driver

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// What keeps an agent from starting on this machine.
const (
	ErrNotInstalled exitcode.Kind = "agent_not_installed"
	ErrNoCredential exitcode.Kind = "agent_credential_missing"
)

// Protocol is a model API.
type Protocol string

// The protocols.
const (
	ChatCompletions Protocol = "chat_completions"
	Messages        Protocol = "messages"
	Responses       Protocol = "responses"
	GenerateContent Protocol = "gemini"
)

// Protocols returns all of them, the most widely served first.
func Protocols() []Protocol { return []Protocol{ChatCompletions, Messages, Responses, GenerateContent} }

// Choices lists the protocols by name.
func (Protocol) Choices() (names []string) {
	for _, p := range Protocols() {
		names = append(names, string(p))
	}
	return names
}

// Access is how a client reaches its model: the only variables of the user's
// that a run gets. Logins on disk are never copied, since they hold a refresh
// token, and using one can log its owner out.
type Access struct {
	Env map[string]string
	// Secrets holds the credentials in Env, by name, so that output can be screened.
	Secrets map[string]string
	// Hosts lists the vendor's servers, and BaseURLs those that the user put in their place.
	Hosts, BaseURLs []string

	// deployments is set for a cloud on which each company names the models itself.
	deployments bool
}

// An Endpoint is a model server that takes the place of the client's own vendor.
type Endpoint struct {
	// URL is the server's root, without /v1.
	URL      string
	Protocol Protocol
	// ContextWindow is the model's size in tokens, or 0 to leave that to the client.
	ContextWindow int
	// ListsModel is set if the server has the model under the very name that was asked for.
	ListsModel bool
}

// placeholderKey satisfies a client whose Endpoint holds the real key itself.
const placeholderKey = "no-key-needed"

// A picker builds an Access from the user's variables.
type picker struct {
	Access
	getenv func(string) string
	// lacks names what a cloud needs and the user has not set.
	lacks []string
}

func pick(getenv func(string) string, hosts ...string) *picker {
	return &picker{Access: Access{Env: map[string]string{}, Secrets: map[string]string{}, Hosts: hosts}, getenv: getenv}
}

// settings passes on those of the variables that are set.
func (p *picker) settings(names ...string) {
	for _, name := range names {
		if value := p.getenv(name); value != "" {
			p.Env[name] = value
		}
	}
}

// credential passes on the first of the variables that is set, and returns its value.
func (p *picker) credential(names ...string) string {
	i := slices.IndexFunc(names, func(name string) bool { return p.getenv(name) != "" })
	if i < 0 {
		return ""
	}
	value := p.getenv(names[i])
	p.Env[names[i]], p.Secrets[names[i]] = value, value
	return value
}

// rename passes a variable on under the name by which the client knows it.
func (p *picker) rename(from, to string) {
	if value, ok := p.Env[from]; ok {
		p.Env[to] = value
		delete(p.Env, from)
	}
}

// baseURL passes on a variable that names another server, and reports whether it is set.
func (p *picker) baseURL(name string) bool {
	url := p.getenv(name)
	if url != "" {
		p.Env[name], p.BaseURLs = url, append(p.BaseURLs, url)
	}
	return url != ""
}

func noCredential(a *agent.Agent, hint string) error {
	return ErrNoCredential.New(
		"%s has no credential, and a run cannot use the login in your home folder", a.ID).
		WithHint("%s", hint)
}

// versioned returns a server's URL with /v1 at the end.
func versioned(url string) string {
	return strings.TrimSuffix(strings.TrimSuffix(url, "/"), "/v1") + "/v1"
}

// unnamedModel is asked for by a client that has an Endpoint, no model, and no default of its own.
const unnamedModel = "default"

// outputRoom is the part of a context window that is kept for the model's reply.
func outputRoom(window int) int { return min(window/8, 32000) }
