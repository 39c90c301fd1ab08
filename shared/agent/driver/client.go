package driver

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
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
	// start completes the run's command and environment, and returns the reader of its events.
	start(r *run) (reader, error)
}

// A reader turns one run's output into its transcript.
type reader interface {
	// read takes one line of stdout.
	read(line []byte)
	// finish is called once the processes are gone, however they ended.
	finish()
}

const ripgrep = "rg"

func clients() []*Client {
	return []*Client{
		{
			Name: "claude-code", Program: "claude", npmPackage: "@anthropic-ai/claude-code", driver: claude{},
			Protocols: []Protocol{Messages},
		},
		{Name: "codex", Program: "codex", npmPackage: "@openai/codex", driver: codex{}, Protocols: []Protocol{Responses}},
		{Name: "copilot", Program: "copilot", npmPackage: "@github/copilot", driver: copilot{}, Protocols: []Protocol{
			ChatCompletions, Responses, Messages,
		}},
		{Name: "gemini", Program: "gemini", npmPackage: "@google/gemini-cli", driver: gemini{}, Protocols: []Protocol{
			GenerateContent,
		}},
		{Name: "opencode", Program: "opencode", npmPackage: "opencode-ai", driver: openCode{}, Protocols: Protocols()},
	}
}

// Names lists the clients that Lookup knows.
func Names() []string {
	var names []string
	for _, c := range clients() {
		names = append(names, c.Name)
	}
	return names
}

// Lookup returns the client with that name or program.
func Lookup(name string) (*Client, error) {
	for _, c := range clients() {
		if name == c.Name || name == c.Program {
			return c, nil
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
		return exitcode.New("agent_not_installed", "%s is not installed, or not on PATH", c.Program).WithHint("%s", hint)
	}
	// OpenCode would try to download it into each fresh home, and without it can neither search nor load a skill.
	if _, err := box.LookPath(ripgrep); err != nil && c.Name == "opencode" {
		return exitcode.New("agent_not_installed", "opencode needs ripgrep, and there is no rg on PATH").
			WithHint(`install it with "apt install ripgrep" or "brew install ripgrep"`)
	}
	return nil
}

// Access returns what the client needs from the user's variables to reach
// model, which may be empty. The error says which variable to set.
func (c *Client) Access(getenv func(string) string, model string) (Access, error) {
	return c.driver.access(getenv, model)
}

// Version proves that the client starts in box, and returns its version.
// It spends no tokens, and asks the program only once. A Command has no version.
func (c *Client) Version(ctx context.Context, box sandbox.Sandbox) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.version != "" || c.npmPackage == "" {
		return c.version, nil
	}
	if err := c.Missing(box); err != nil {
		return "", err
	}
	var spec sandbox.Spec
	if d, ok := c.driver.(copilot); ok {
		if err := d.unpack(&spec); err != nil {
			return "", err
		}
	}
	var err error
	c.version, err = DetectVersion(ctx, box, spec, c.Program, "--version")
	return c.version, err
}

var versionNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(\.\d+)+([-+][\w.-]*\w)?`) })

// DetectVersion runs a command in an empty folder and returns the version number
// that it prints, or else its first line.
func DetectVersion(ctx context.Context, box sandbox.Sandbox, spec sandbox.Spec, args ...string) (string, error) {
	dir, err := os.MkdirTemp("", "rigkit-version-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a leftover in the temporary folder harms nothing
	var stdout, stderr sandbox.Tail
	spec.Dir, spec.Limits.Time = dir, 2*time.Minute
	ended, err := sandbox.Run(ctx, box, spec, sandbox.Command{Args: args, Stdout: &stdout, Stderr: &stderr})
	if err != nil {
		return "", err
	}
	if !ended.OK() {
		command := strings.Join(args, " ")
		return "", exitcode.New("agent_broken", "%q %s: %s", command, ended, lastLines(stderr.String())).
			WithHint("check that %q works, and reinstall the agent if it does not", command)
	}
	printed := strings.TrimSpace(stdout.String() + "\n" + stderr.String())
	if number := versionNumber().FindString(printed); number != "" {
		return number, nil
	}
	first, _, _ := strings.Cut(printed, "\n")
	return first, nil
}

// lastLines returns the end of a program's output, as one line.
func lastLines(text string) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	return output.Clip(strings.Join(strings.Fields(strings.Join(lines[max(0, len(lines)-3):], " ")), " "), 500)
}
