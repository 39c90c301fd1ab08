package compile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/guard/hook"
	"github.com/rigkit-dev/rigkit/agentrig/internal/guard/native"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	catalogue "github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// stageGuards keeps the deny rules, the hook and the ignored paths up to date in the files that people edit too.
func (b *Build) stageGuards(context.Context) error {
	for _, agent := range b.all {
		steps := []func(*target.Target) error{b.stageDenyLists, b.stageIgnoreFile, b.stageHook}
		if b.guardScope() == catalogue.User {
			steps = steps[2:]
		}
		for _, step := range steps {
			if err := step(agent); err != nil {
				return err
			}
		}
	}
	return nil
}

// leavesAlone reports whether an agent is configured, and this run is narrowed to others.
func (b *Build) leavesAlone(agent *target.Target) bool {
	return slices.Contains(b.kept, agent) && !b.writesFor(agent)
}

func (b *Build) stageDenyLists(agent *target.Target) error {
	file := agent.DenySettings(b.p)
	guards := b.guardsFor(agent, cmp.Or(agent.DenyFile(), file)).Deny
	var theirs []native.List
	if len(guards) > 0 && file != "" {
		theirs = native.Lists(agent.Deny, b.OwnDenyRules(agent).Deny)
	}
	for i, list := range native.Lists(agent.Deny, guards) {
		wanted := slices.DeleteFunc(list.Names, func(name string) bool {
			return slices.Contains(theirs[i].Names, name) || // which the user has in another spelling
				name == native.UserPolicies && b.hasOwnNames(file, list.Keys)
		})
		if err := b.stageNames(agent, file, (*target.Setting)(&list.Setting), wanted); err != nil {
			return err
		}
	}
	return nil
}

// OwnDenyRules returns what the user wrote in the agent's list of deny rules.
func (b *Build) OwnDenyRules(agent *target.Target) native.Found {
	file := agent.DenySettings(b.p)
	doc, err := target.ReadSettings(b.p, file)
	if err != nil {
		return native.Found{} // editing the file reports it
	}
	return native.ReadSettings(agent.Deny, doc, func(list catalogue.Setting, name string) bool {
		return b.State.Outputs[settingKey(file, list.Keys)+name] != ""
	})
}

// hasOwnNames reports whether a list holds a name that agentrig did not put there.
func (b *Build) hasOwnNames(file string, list safefile.Path) bool {
	var names []string
	if doc, err := target.ReadSettings(b.p, file); err == nil {
		_, _ = doc.Get(list, &names) // a list of another shape gets no name anyway
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return b.State.Outputs[settingKey(file, list)+name] == ""
	})
}

// isGuardKey reports whether a key of the state holds the text of a guard.
func (b *Build) isGuardKey(key string) bool {
	return slices.ContainsFunc(b.all, func(agent *target.Target) bool {
		return slices.ContainsFunc(native.Lists(agent.Deny, nil), func(list native.List) bool {
			return strings.HasPrefix(key, settingKey(agent.DenySettings(b.p), list.Keys))
		})
	})
}

func (b *Build) stageIgnoreFile(agent *target.Target) error {
	file := agent.Deny.IgnoreFile
	if file == "" || b.leavesAlone(agent) {
		return nil
	}
	lines := native.IgnoreLines(b.guardsFor(agent, file).Deny)
	before, err := target.ExactText(b.p, file)
	if len(lines) == 0 && !strings.Contains(before, strings.TrimSpace(native.Header)) || !b.mayEdit(agent, file) {
		return nil
	} else if err != nil {
		return err
	}
	after, err := native.WithIgnoreBlock(before, lines)
	if err != nil {
		return exitcode.New("broken_marker", "%s: %w", file, err).WithHint("remove that comment and agentrig's lines")
	}
	if after == before {
		return nil
	}
	return b.stageShared(plan.Change{Path: file, Reason: "guards", Data: []byte(after)}, after == "")
}

func (b *Build) stageHook(agent *target.Target) error {
	file := agent.HookFile()
	if file == "" || agent.Hooks.Plugin {
		return nil
	}
	if b.leavesAlone(agent) {
		b.keepRecords(emptyKey(file))
		return nil
	}
	events := hook.Needed(b.guardsFor(agent, guard.CompiledFile))
	text, _ := b.p.Text(file) // editing it reports a fault
	isRegistered := strings.Contains(text, hook.Mark)
	if len(events) == 0 && !isRegistered || !b.mayEdit(agent, file) {
		return nil
	}
	if !isRegistered && agent.Hooks.Work.Trust != "" {
		b.note(file, agent, "enforces nothing until you "+agent.Hooks.Work.Trust)
	}
	var paths []safefile.Path
	for _, event := range guard.Events {
		paths = append(paths, safefile.Path{"hooks", hook.EventName(agent.Agent, event)})
	}
	return b.editSettings(file, "guards", paths, func(doc *safefile.JSON) error {
		hooks := settings.HooksIn(agent.Hooks, doc)
		if fault := hooks.Rejected(); fault != "" && len(events) > 0 {
			b.note(file, agent, fmt.Sprintf("ignores this file, and the guards in it, because it has %s", fault))
		}
		return hook.Register(hooks, agent.Agent, b.guardScope(), events)
	})
}
