// Package hook answers the agents at run time. It reads any agent's payload, checks the
// call against the guards, runs the user's hooks, and replies in that agent's form.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/shell"
)

const maxPayload = 64 * textfile.MiB

// Call is one firing of agentrig's hook.
type Call struct {
	// Agent is the one in whose file the hook is registered.
	Agent *agent.Agent
	Scope agent.Scope
	Event guard.Event
}

// NewCall returns the call that a command line names.
func NewCall(agentName, event string, personal bool) (Call, error) {
	call := Call{Agent: agent.Find(agentName), Scope: agent.Project, Event: guard.Event(event)}
	if personal {
		call.Scope = agent.User
	}
	if call.Agent == nil || !Supports(call.Agent) {
		lacksHook := func(a *agent.Agent) bool { return !Supports(a) }
		return call, exitcode.Unknown("agent", agentName,
			agent.IDs(slices.DeleteFunc(slices.Clone(agent.All), lacksHook)))
	}
	if !slices.Contains(guard.Events, call.Event) {
		return call, exitcode.Unknown("event", event, call.Event.Choices())
	}
	return call, nil
}

// Answer returns the reply to the payload on stdin, which is empty if there is nothing to say.
// An error stops nothing: there may be a reply too.
func (c Call) Answer(ctx context.Context, stdin io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(stdin, maxPayload))
	if err != nil {
		return "", err
	}
	p, err := readPayload(data)
	if err != nil {
		return "", err
	}
	place, top := c.locate(p)
	if top == "" {
		return "", nil
	}
	compiled, err := guard.LoadCompiled(top)
	if err != nil {
		err = fmt.Errorf("no guard is in force until \"agentrig compile\" has run: %w", err)
		if c.Event == guard.SessionStart {
			return c.reply(c.Agent, c.Agent.Hooks.Work.Context, "Tell the user: "+err.Error()), err
		}
		return "", err
	}
	host := p.host(c.Agent)
	if host != c.Agent && slices.Contains(compiled.Agents, host.ID) {
		return "", nil // its own file fires too
	}
	return c.answer(ctx, p, host, compiled, place)
}

func (c Call) answer(
	ctx context.Context, p payload, host *agent.Agent, compiled guard.Compiled, place shell.Place,
) (string, error) {
	work, input := host.Hooks.Work, p.input()
	kind := p.kind(work)
	if kind == OtherTool && host != c.Agent {
		kind = p.kind(c.Agent.Hooks.Work) // Copilot gives these hooks Claude Code's names
	}
	if c.Event == guard.AfterEdit && kind != EditTool || c.Event == guard.Stop && (p.Continued || p.LoopCount > 0) {
		return "", nil
	}
	effects := input.effects(kind, place)
	if c.Event == guard.BeforeTool {
		if denial := guard.Check(compiled.Deny, effects, place); denial != nil {
			return c.reply(c.Agent, c.Agent.Hooks.Work.Deny, denial.Message()), nil
		}
		if host == agent.Codex && kind == ShellTool && strings.HasPrefix(input.Command, "apply_patch") {
			return "", nil // it fires again as an edit
		}
	}
	r := runner{place: place, files: effects.Files, event: Payload{
		Version: payloadVersion, Event: c.Event, Agent: host.ID, SessionID: p.SessionID, Root: place.Root,
		Dir: place.Dir, Tool: kind, ToolName: p.Tool,
	}}
	if kind == ShellTool {
		r.event.Command = input.Command
	}
	text, err := r.runAll(ctx, compiled.Hooks)
	switch c.Event {
	case guard.BeforeTool:
		return c.reply(c.Agent, c.Agent.Hooks.Work.Deny, text), err
	case guard.Stop:
		return c.reply(host, work.Continue, text), err
	default:
		return c.reply(host, work.Context, text), err
	}
}

// locate returns where the agent works, and the folder that holds the compiled guards, if one does.
func (c Call) locate(p payload) (place shell.Place, top string) {
	place.Home, _ = os.UserHomeDir() // without one, no path lies in it
	start, _ := os.Getwd()
	place.Dir = cmp.Or(p.Dir, start)
	start = cmp.Or(os.Getenv(c.Agent.Hooks.Work.RootVariable), start)
	has := func(name string) func(string) bool {
		return func(dir string) bool { return fspath.Exists(filepath.Join(dir, name)) }
	}
	if c.Scope == agent.User {
		root, _ := fspath.Nearest(start, has(".git"))
		if place.Root = cmp.Or(root, start); has(guard.CompiledFile)(place.Home) {
			top = place.Home
		}
		return place, top
	}
	// The search ends with the repository: a folder above it, such as /tmp, may be anyone's.
	root, _ := fspath.Nearest(start, func(dir string) bool { return has(guard.CompiledFile)(dir) || has(".git")(dir) })
	if place.Root = root; root != "" && has(guard.CompiledFile)(root) {
		top = root
	}
	return place, top
}

// reply puts text into one of an agent's replies.
func (c Call) reply(a *agent.Agent, form, text string) string {
	if text == "" {
		return ""
	}
	quoted, _ := json.Marshal(text) // a text always encodes
	return strings.NewReplacer("TEXT", string(quoted), "EVENT", EventName(a, c.Event)).Replace(form)
}
