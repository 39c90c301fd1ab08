package provider

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/egress"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// DefaultTimeout caps one turn of an agent.
const DefaultTimeout = 45 * time.Minute

// Toolchains are the programs that work in a sandbox wherever they are installed.
var Toolchains = []string{
	"git", "make", "just", "go", "node", "npm", "pnpm", "yarn", "bun", "python3", "uv", "cargo", "java", "ruby",
}

// Settings say how an agent runs.
type Settings struct {
	Box     sandbox.Sandbox
	Timeout time.Duration
	// AllowedHosts are what it may reach besides its vendor. OnRefused, if set, gets each other address that it tried.
	AllowedHosts []string
	OnRefused    func(address string)
	// OnStep, if set, gets a line about each step as it happens.
	OnStep func(line string)
}

// ParseHosts returns the hosts in lists that are separated by commas or spaces.
func ParseHosts(lists []string) ([]string, error) {
	hosts := strings.Fields(strings.ReplaceAll(strings.Join(lists, " "), ",", " "))
	for _, host := range hosts {
		if err := egress.CheckHost(host); err != nil {
			return nil, exitcode.Usage("%v", err).WithHint("write it like example.com, *.example.com or localhost:8080")
		}
	}
	return hosts, nil
}

// A Runner is a provider and a model, ready to take prompts.
type Runner struct {
	Provider
	Model   string // empty for the provider's own choice
	Version string
	// Screen removes secrets, the agent's own credential among them, from what it produced.
	Screen *redact.Screen

	settings Settings
	access   driver.Access
}

// Start proves, without spending a token, that p starts in the sandbox and has a credential.
func (p Provider) Start(ctx context.Context, id string, s Settings) (*Runner, error) {
	if id == target.AutoModel {
		id = ""
	}
	version, err := p.client.Version(ctx, s.Box)
	if err != nil {
		return nil, err
	}
	access, err := p.client.Access(os.Getenv, id)
	if err != nil {
		return nil, err
	}
	s.Timeout = cmp.Or(s.Timeout, DefaultTimeout)
	return &Runner{
		Provider: p, Model: id, Version: version, Screen: redact.New(access.Secrets), settings: s, access: access,
	}, nil
}

// Label names the agent by its model, or else by its provider.
func (a *Runner) Label() string { return cmp.Or(a.Model, a.Name) }

// String names the provider and the model.
func (a *Runner) String() string { return a.Name + " (" + cmp.Or(a.Model, "its default model") + ")" }

// At returns the agent at one of several tasks, whose name opens the lines about its steps.
func (a *Runner) At(task string) *Runner {
	busy := *a
	if onStep := a.settings.OnStep; onStep != nil {
		busy.settings.OnStep = func(line string) { onStep("[" + task + "] " + line) }
	}
	return &busy
}

// Run has the agent work in dirs, able to reach its vendor and the allowed hosts.
// How that went is in the result; an error means that it could not start.
func (a *Runner) Run(ctx context.Context, dirs attempt.Dirs, prompt string, tools ...string) (transcript.Result, error) {
	request := driver.Request{Prompt: prompt, Model: a.Model, Access: a.access, Sandbox: sandbox.Spec{
		Dir: dirs.Workspace, Home: dirs.Home, Tools: slices.Concat(Toolchains, tools),
		Limits: sandbox.Limits{Time: a.settings.Timeout},
	}}
	if a.settings.OnStep != nil {
		request.OnStep = attempt.ScreenSteps(a.Screen, func(step transcript.Step) { a.settings.OnStep(step.String()) })
	}
	hosts := slices.Concat(attempt.Hosts(a.access), a.settings.AllowedHosts)
	result, refused, err := attempt.Run(ctx, a.settings.Box, a.client, request, hosts)
	if a.settings.OnRefused != nil {
		for _, address := range refused {
			a.settings.OnRefused(a.Screen.String(address, nil))
		}
	}
	result.Error = a.Screen.String(result.Error, nil)
	return result, cmp.Or(ctx.Err(), err)
}

// Complete is Run, with a new home, for work that is of no use unless it is finished. It returns the last message.
func (a *Runner) Complete(ctx context.Context, dir, prompt string) (string, error) {
	home, err := os.MkdirTemp("", "agentrig-home-")
	if err != nil {
		return "", err
	}
	defer workspace.Discard(home)
	result, err := a.Run(ctx, attempt.Dirs{Workspace: dir, Home: home}, prompt)
	if err == nil && result.Status != transcript.Completed {
		hint := "try again with --verbose to see its steps"
		if result.Status == transcript.Timeout {
			hint = "allow it more minutes with --timeout"
		}
		err = exitcode.New("agent_failed", "%s: %s", a.Name, result.Error).WithHint("%s", hint)
	}
	return result.FinalMessage, err
}

// Judge returns a judge that asks this agent.
func (a *Runner) Judge(r *judge.Rubric) judge.Judge {
	ask := func(ctx context.Context, name, dir, prompt string) (string, error) {
		return a.At(name).Complete(ctx, dir, prompt)
	}
	return judge.Judge{Name: a.Label(), Rubric: r, Ask: ask}
}

// Leaks reports whether text holds what is surely a secret.
func (a *Runner) Leaks(text []byte) bool {
	return slices.ContainsFunc(a.Screen.Find(text), func(m redact.Match) bool { return m.Certain })
}

// Snapshot copies the repository at root into a temporary folder for an agent to explore.
func Snapshot(ctx context.Context, root string) (string, error) {
	dir, err := os.MkdirTemp("", "agentrig-")
	if err != nil {
		return "", err
	}
	if err := workspace.Snapshot(ctx, root, dir, evaldir.IsPrivate); err != nil {
		workspace.Discard(dir)
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
