package agents

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// A program is an agent that runs in the sandbox: a real client, or any command.
type program struct {
	descriptor *descriptor.Agent
	parameters Parameters
	client     *driver.Client
	args       []string
	readOnly   []string
	// script is the file that the command names by its path, if any.
	script string
	// filesDigest identifies the content of the descriptor's files.
	filesDigest func() (string, error)

	// env is what the agent gets in every mode, and access what it gets in direct mode alone.
	env      []string
	access   driver.Access
	noAccess error

	mu       sync.Mutex
	detected string

	opening struct {
		sync.Mutex
		bytes int
	}
}

func newProgram(proj *project.Project, d *descriptor.Agent, parameters Parameters) (*program, error) {
	p := &program{descriptor: d, parameters: parameters}
	for _, path := range d.Files {
		p.readOnly = append(p.readOnly, descriptor.ResolvePath(proj.Root, path))
	}
	files := slices.Clone(p.readOnly)
	p.filesDigest = sync.OnceValues(func() (string, error) { return digestOf(files) })
	argv := p.commandLine(proj.Root)
	if err := p.checkReadable(proj); err != nil {
		return nil, err
	}
	if d.Adapter == descriptor.CommandAdapter {
		p.client = driver.Command(argv)
		for _, name := range slices.Sorted(maps.Keys(parameters)) {
			p.env = append(p.env,
				"AKBENCH_PARAM_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))+"="+parameters.text(name))
		}
	} else {
		var err error
		if p.client, err = driver.Lookup(d.ClientName()); err != nil {
			return nil, err
		}
		if len(argv) > 0 {
			p.client.Program, p.args = argv[0], argv[1:]
		}
		if err := p.checkClientParameters(); err != nil {
			return nil, err
		}
	}
	p.gatherVariables()
	return p, nil
}

// expand puts each parameter's value in the place of its {name}.
func (p *program) expand(text string) string {
	var pairs []string
	for name := range p.descriptor.Parameters {
		pairs = append(pairs, "{"+name+"}", p.parameters.text(name))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// commandLine makes the program, and the script that an interpreter is given,
// work from the workspace. No other argument opens the sandbox to a file.
func (p *program) commandLine(root string) []string {
	var argv []string
	for _, arg := range p.descriptor.Command {
		argv = append(argv, p.expand(arg))
	}
	if len(argv) > 0 && filepath.Base(argv[0]) != argv[0] {
		argv[0] = descriptor.ResolvePath(root, argv[0])
		p.script = argv[0]
	}
	if i := attempt.ScriptIndex(argv); i > 0 {
		script := descriptor.ResolvePath(root, argv[i])
		if info, err := os.Stat(script); err == nil && info.Mode().IsRegular() {
			argv[i], p.script, p.readOnly = script, script, append(p.readOnly, script)
		}
	}
	return argv
}

// checkClientParameters refuses a parameter that would have no effect.
func (p *program) checkClientParameters() error {
	d := p.descriptor
	applied := map[string][]string{
		"claude-code": {"reasoning_effort", "max_turns"},
		"codex":       {"reasoning_effort", "sandbox_mode", "approval_policy"},
		"copilot":     {"reasoning_effort"},
		"opencode":    {"reasoning_effort"},
	}[d.ClientName()]
	templates := strings.Join(d.Command, " ") + strings.Join(d.Env, " ")
	for _, name := range slices.Sorted(maps.Keys(p.parameters)) {
		if name != "model" && !slices.Contains(applied, name) && !strings.Contains(templates, "{"+name+"}") {
			return exitcode.New("agent_parameter_unknown", "the %s adapter has no use for the parameter %s",
				d.Adapter, name).
				WithHint("put {%s} into the command or env of %s", name, d.File)
		}
	}
	return nil
}

// clientArgs returns the flags for the parameters that only one client has.
func (p *program) clientArgs(box sandbox.Sandbox) []string {
	var args []string
	switch p.descriptor.ClientName() {
	case "claude-code":
		if turns := p.parameters.text("max_turns"); turns != "" {
			args = append(args, "--max-turns", turns)
		}
	case "codex":
		// Our sandbox already keeps writes to the workspace, and Codex's own cannot always start inside it.
		if mode := p.parameters.text("sandbox_mode"); mode != "" &&
			(mode != "workspace-write" || !box.Isolation().Files) {
			args = append(args, "-c", "sandbox_mode="+mode)
		}
		if policy := p.parameters.text("approval_policy"); policy != "" {
			args = append(args, "-c", "approval_policy="+policy)
		}
	}
	return append(args, p.args...)
}

// gatherVariables sorts the descriptor's variables. Credentials and servers
// serve direct mode alone: with a runtime, no key enters the sandbox.
func (p *program) gatherVariables() {
	own := map[string]string{}
	for _, entry := range p.descriptor.Env {
		if name, value, literal := strings.Cut(entry, "="); literal {
			own[name] = p.expand(value)
		} else if value := os.Getenv(name); value != "" {
			own[name] = value
		}
	}
	getenv := func(name string) string {
		if value, ok := own[name]; ok {
			return value
		}
		return os.Getenv(name)
	}
	if p.access, p.noAccess = p.client.Access(getenv, p.parameters.text("model")); p.noAccess != nil {
		p.access = driver.Access{Env: map[string]string{}, Secrets: map[string]string{}}
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		pair := name + "=" + own[name]
		credentials := redact.Credentials([]string{pair})
		switch {
		case p.access.Env[name] != "" || p.access.Secrets[name] != "": // the client has picked it
		case strings.HasSuffix(name, "_BASE_URL") || strings.HasSuffix(name, "_API_BASE"):
			p.access.Env[name], p.access.BaseURLs = own[name], append(p.access.BaseURLs, own[name])
		case len(credentials) > 0:
			p.access.Env[name] = own[name]
		default:
			p.env = append(p.env, pair)
		}
		if secret, ok := credentials[name]; ok && p.access.Secrets[name] == "" {
			p.access.Secrets[name] = secret
		}
	}
}

func (p *program) installed(box sandbox.Sandbox) error {
	for _, path := range p.readOnly {
		if _, err := os.Stat(path); err != nil {
			return driver.ErrNotInstalled.New("agent %s: %w", p.descriptor.ID, err).
				WithHint("correct its files in %s", p.descriptor.File)
		}
	}
	return p.client.Missing(box)
}

// version asks a real client itself, and any other program as its descriptor
// says. A script that has no version goes by its content, so that an edit shows.
func (p *program) version(ctx context.Context, box sandbox.Sandbox) (string, error) {
	d := p.descriptor
	if d.Adapter != descriptor.CommandAdapter || len(d.VersionDetection) == 0 && p.script == "" {
		return p.client.Version(ctx, box)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.detected != "" {
		return p.detected, nil
	}
	if len(d.VersionDetection) == 0 {
		digest, _, err := manifest.File(p.script)
		if err == nil {
			p.detected = fmt.Sprintf("sha256:%.12s", manifest.Hex(digest))
		}
		return p.detected, err
	}
	argv, err := shellquote.Split(d.VersionDetection[0])
	if err != nil || len(argv) == 0 {
		return "", exitcode.New("agent_configuration", "version_detection of agent %s is not a command", d.ID).
			WithHint("correct it in %s", d.File)
	}
	if argv[0] == d.Command[0] {
		argv[0] = p.client.Program
	}
	p.detected, err = driver.DetectVersion(ctx, box,
		sandbox.Spec{ReadOnly: p.readOnly, Tools: d.RequiredTools, Env: p.env}, argv...)
	return p.detected, err
}

func (p *program) request(box sandbox.Sandbox, job Job) driver.Request {
	spec := job.Sandbox
	spec.Env = slices.Concat(spec.Env, p.env)
	spec.ReadOnly = slices.Concat(spec.ReadOnly, p.readOnly)
	spec.Tools = slices.Concat(spec.Tools, p.descriptor.RequiredTools, []string{"git"})
	return driver.Request{
		Prompt: job.Prompt, Model: p.parameters.text("model"), Effort: p.parameters.text("reasoning_effort"),
		Args: p.clientArgs(box), Access: p.access, Sandbox: spec, OnStep: job.OnStep,
		FollowUps: job.FollowUps, Stdout: job.Stdout, Stderr: job.Stderr,
	}
}
