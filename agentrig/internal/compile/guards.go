package compile

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/guard/hook"
	"github.com/rigkit-dev/rigkit/agentrig/internal/guard/native"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	catalogue "github.com/rigkit-dev/rigkit/shared/agent"
)

// guardScope says whose guards are compiled. Personal ones get the hook alone.
func (b *Build) guardScope() catalogue.Scope {
	if b.p.IsPersonal() {
		return catalogue.User
	}
	return catalogue.Project
}

// findPrivateGuardFiles adds the files that guards go into, if they are as private as a guards file is.
func (b *Build) findPrivateGuardFiles(ctx context.Context) {
	if !b.hasPrivateGuards() {
		return
	}
	files := []string{guard.CompiledFile}
	for _, agent := range b.all {
		files = append(files, agent.DenySettings(b.p), agent.DenyFile(), agent.Deny.IgnoreFile)
	}
	files = slices.DeleteFunc(files, func(file string) bool { return file == "" })
	maps.Copy(b.private, b.Sources.Config.Private(ctx, b.p, files...))
}

func (b *Build) hasPrivateGuards() bool {
	return slices.ContainsFunc(b.Sources.Guards.Sources(), b.IsPrivate)
}

// guardsFor returns the guards that may go into one of an agent's files.
func (b *Build) guardsFor(agent *target.Target, file string) guard.Set {
	if file == "" || !slices.Contains(b.kept, agent) {
		return guard.Set{}
	}
	exposes := func(from string) bool {
		if b.private[from] && !b.private[file] {
			b.note(from, agent, "gets no copy, because git ignores the file here and would not in "+file+howToShare)
			return true
		}
		return false
	}
	all := b.Sources.Guards
	return guard.Set{
		Deny:  slices.DeleteFunc(slices.Clone(all.Deny), func(deny guard.Deny) bool { return exposes(deny.Source) }),
		Hooks: slices.DeleteFunc(slices.Clone(all.Hooks), func(hook guard.Hook) bool { return exposes(hook.Source) }),
	}
}

// renderGuards makes the list that the hook reads, and the agent's plugin or file of rules.
func (b *Build) renderGuards(agent *target.Target) ([]*Output, error) {
	var outputs []*Output
	add := func(path string, from guard.Set, data []byte) {
		outputs = append(outputs,
			&Output{Kind: GuardFile, Path: path, Agent: agent, Source: from.Sources()[0], Data: data})
	}
	if guards := b.guardsFor(agent, guard.CompiledFile); !guards.IsEmpty() {
		file := agent.HookFile()
		if file == "" {
			b.noteOnce(source.GuardsFile, guards.Sources()[0], agent, "has no hook that agentrig knows; "+
				`"agentrig explain" says which guards hold there`)
		} else {
			if b.guardList == nil {
				b.guardList = b.compiledGuards(guards).Encode()
			}
			add(guard.CompiledFile, guards, b.guardList)
		}
		if file != "" && agent.Hooks.Plugin {
			add(file, guards, hook.Plugin(b.guardScope(), hook.Needed(guards)))
		}
	}
	if b.guardScope() == catalogue.Project {
		guards := b.guardsFor(agent, agent.DenyFile())
		if rules := native.Rules(agent.Deny, guards.Deny); len(rules) > 0 {
			add(agent.DenyFile(), guards, []byte(native.Header+"\n"+strings.Join(rules, "\n")))
		}
	}
	return outputs, nil
}

// compiledGuards leaves a hook to an agent's own settings where the user has it there too, so that it fires once.
func (b *Build) compiledGuards(guards guard.Set) guard.Compiled {
	compiled := guard.Compiled{Deny: guards.Deny}
	for _, hook := range guards.Hooks {
		compiled.Hooks = append(compiled.Hooks, guard.CompiledHook{Hook: hook})
	}
	for _, agent := range b.kept {
		if agent.HookFile() == "" {
			continue
		}
		compiled.Agents = append(compiled.Agents, agent.ID)
		if len(guards.Hooks) == 0 {
			continue
		}
		own := b.ownHooks(agent)
		for i, hook := range compiled.Hooks {
			if slices.ContainsFunc(own, hook.Same) {
				compiled.Hooks[i].Except = append(compiled.Hooks[i].Except, agent.ID)
			}
		}
	}
	return compiled
}

// ownHooks returns the hooks of the user's that an agent runs without agentrig.
func (b *Build) ownHooks(agent *target.Target) []guard.Hook {
	var all []guard.Hook
	for _, owner := range b.all {
		borrowed := catalogue.HookSource{Agent: owner.Agent, Scope: b.guardScope()}
		if owner != agent && !slices.Contains(agent.Hooks.AlsoRuns, borrowed) {
			continue
		}
		for _, file := range owner.HookFiles(b.p) {
			hooks, _ := owner.OwnHooks(b.p, file)
			all = append(all, hooks...)
		}
	}
	return all
}
