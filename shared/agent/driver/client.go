// Package driver starts a coding agent's command-line client on a conversation, and decides how the run ended.
package driver

import (
	"os/exec"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// A Client is an agent's program, and the knowledge of how to drive it.
// It is safe for concurrent use.
type Client struct {
	Name    string
	Program string
	// Protocols lists the model APIs that it speaks, the preferred one first.
	Protocols []Protocol

	npmPackage string
	driver     driver

	mu      sync.Mutex
	version string
}

// A driver holds all that is particular to one client.
type driver interface {
	// access picks the client's credential out of the user's variables.
	access(getenv func(string) string, model string) (Access, error)
	// start completes the run's command and environment, and returns the parser of its events.
	start(r *run) (*transcript.Parser, error)
	// resume returns the arguments which, after all others, continue a session.
	resume(r *run, session string) ([]string, error)
}

const ripgrep = "rg"

// drivers has a row for each agent that the catalogue gives a Client.
var drivers = map[*agent.Agent]struct {
	driver    driver
	protocols []Protocol
}{
	agent.ClaudeCode: {claude{}, []Protocol{Messages}},
	agent.Codex:      {codex{}, []Protocol{Responses}},
	agent.Copilot:    {copilot{}, []Protocol{ChatCompletions, Responses, Messages}},
	agent.Gemini:     {gemini{}, []Protocol{GenerateContent}},
	agent.OpenCode:   {openCode{}, Protocols()},
}

// Names lists the clients that Lookup knows.
func Names() []string { return agent.IDs(agent.Clients()) }

// Lookup returns the client with that name or program.
func Lookup(name string) (*Client, error) {
	for _, a := range agent.Clients() {
		if d := drivers[a]; name == a.ID || name == a.Program {
			return &Client{
				Name: a.ID, Program: a.Program, Protocols: d.protocols, npmPackage: a.Client.NPMPackage, driver: d.driver,
			}, nil
		}
	}
	return nil, exitcode.Unknown("agent", name, Names())
}

// Installed reports whether the client's program is on PATH.
func (c *Client) Installed() bool {
	_, err := exec.LookPath(c.Program)
	return err == nil
}

// Missing returns the error that says what to install for the client to work in box, or nil.
func (c *Client) Missing(box sandbox.Sandbox) error {
	if _, err := box.LookPath(c.Program); err != nil {
		hint := "install it, or correct the command"
		if c.npmPackage != "" {
			hint = `install it with "npm install -g ` + c.npmPackage + `"`
		}
		return ErrNotInstalled.New("%s is not installed, or not on PATH", c.Program).WithHint("%s", hint)
	}
	// OpenCode would try to download it into each fresh home, and without it can neither search nor load a skill.
	if _, err := box.LookPath(ripgrep); err != nil && c.Name == agent.OpenCode.ID {
		return ErrNotInstalled.New("opencode needs ripgrep, and there is no rg on PATH").
			WithHint(`install it with "apt install ripgrep" or "brew install ripgrep"`)
	}
	return nil
}

// Files lists what the client reads on this machine, besides its installation.
func (c *Client) Files() []string {
	if d, ok := c.driver.(copilot); ok {
		if dir, err := d.cache(); err == nil {
			return []string{dir}
		}
	}
	return nil
}

// Access returns what the client needs from the user's variables to reach
// model, which may be empty. The error says which variable to set.
func (c *Client) Access(getenv func(string) string, model string) (Access, error) {
	return c.driver.access(getenv, model)
}
