package target

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/guard/hook"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
)

// HookFile returns where agentrig's hook is registered with the agent, or "" if it cannot be.
func (a *Target) HookFile() string {
	if !hook.Supports(a.Agent) {
		return ""
	}
	return a.Hooks.File(agent.Project, hook.Tool)
}

// DenySettings returns the JSON file that holds the agent's deny rules, or names their file, or else "".
func (a *Target) DenySettings(p *plan.Plan) string {
	switch a.Deny.Syntax {
	case agent.ToolPatterns:
		return a.Deny.File
	case agent.PatternKeys, agent.PolicyRules:
		return ServerFile(p, a.Servers)
	default:
		return ""
	}
}

// DenyFile returns the file of deny rules that is agentrig's as a whole, or "".
func (a *Target) DenyFile() string {
	if a.Deny.Syntax == agent.PrefixRules || a.Deny.Syntax == agent.PolicyRules {
		return a.Deny.File
	}
	return ""
}

// writesGuards reports whether a file is compiled, as a whole, from the guards.
func (a *Target) writesGuards(file string) bool {
	return file == guard.CompiledFile || file == a.DenyFile() || file == a.HookFile() && a.Hooks.Plugin
}

// HookFiles returns the repository's JSON files from which the agent reads hooks as its own.
func (a *Target) HookFiles(p *plan.Plan) []string {
	switch file := a.HookFile(); {
	case file == "" || a.Hooks.Plugin:
		return nil
	case strings.Contains(a.Hooks.ProjectFile, "{tool}"):
		return FilesLike(p, file)
	default:
		return []string{file}
	}
}

// FilesLike returns the files that share a file's folder and extension.
func FilesLike(p *plan.Plan, file string) []string {
	files, _ := p.Walk(path.Dir(file)) // the agent cannot read them either
	return slices.DeleteFunc(files, func(other string) bool {
		return path.Dir(other) != path.Dir(file) || path.Ext(other) != path.Ext(file)
	})
}

// OwnHooks returns the user's hooks in one of the agent's files that a guards file can express, and names the rest.
func (a *Target) OwnHooks(p *plan.Plan, file string) (hooks []guard.Hook, rest []string) {
	doc, err := ReadSettings(p, file)
	if err != nil {
		return nil, nil // the agent runs none of them
	}
	return hook.ReadOwn(settings.HooksIn(a.Hooks, doc), a.Agent, func(name string) string {
		if name = path.Clean(name); !fs.ValidPath(name) || p.Kind(name) != plan.Regular {
			return ""
		}
		text, _ := p.Text(name) // what is not text is out of sight
		return text
	})
}
