package plugin

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"sync"
)

// harnessSources lists what agentrig compiles a harness from.
var harnessSources = []string{"AGENTS.md", ".mcp.json", ".agentrig", ".agents/rules", ".agents/skills", ".agents/wiki"}

// CompiledBlock matches what agentrig writes into a file that is otherwise the user's, and a marker left alone.
// Group 1 is the block's name.
var CompiledBlock = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?ms)^<!-- *AGENTRIG:(\S+):start *-->(?:.*?^<!-- *AGENTRIG:\S+:end *-->)?`)
})

// isHarness recognises what the model reads of a harness, and what that is compiled from.
func isHarness(name string) bool {
	return isInstructions(name) || inAny(name, harness.Skills...) || inAny(name, harness.Subagents...) ||
		inAny(name, ".agentrig", ".agents/wiki")
}

func clearAgentrig(_ context.Context, l *Layout, p *placed) (err error) {
	if err := l.takeOwn(p, isHarness); err != nil {
		return err
	}
	if err := l.takePages(p); err != nil {
		return err
	}
	p.learnHarness(l, p.content)
	// Without a harness of the task's, its hooks, commands and MCP servers are no part of one.
	if l.hasOwnHarness() && l.ownSettings == nil {
		paths := harness.Paths()
		l.ownSettings, err = l.tree.takeRemaining(func(name string) bool { return inAny(name, paths...) })
	}
	return err
}

func (l *Layout) hasOwnHarness() bool {
	return slices.ContainsFunc(l.tree.base.Paths(), func(name string) bool {
		return within(name, l.atStart(".agentrig"))
	})
}

func (p *placed) learnHarness(l *Layout, built files) {
	instructions := files{}
	for name, file := range built {
		if isInstructions(name) {
			instructions[name] = file
		}
	}
	p.signs, p.skills = append(l.textSigns(instructions), l.textSigns(p.pages)...), nil
	p.learnSkills(built)
}

// compileParts compiles once the last part is in place. Each keeps the signs of its own source.
func (l *Layout) compileParts(ctx context.Context, p *placed, command []string) error {
	later := l.plugins[slices.Index(l.plugins, p)+1:]
	if slices.ContainsFunc(later, func(other *placed) bool { return other.Enabled && other.isHarness() }) {
		return nil
	}
	return l.runInTree(ctx, command)
}

func installAgentrig(ctx context.Context, l *Layout, p *placed) (string, error) {
	command, where := []string{"agentrig", "compile", "--force"}, "compiled from "+p.Descriptor.Path
	switch {
	case p.Descriptor.Path != "":
		l.tree.edits.add(l.target.Subdir, p.content)
	case l.hasOwnHarness():
		l.tree.edits.add("", p.content)
		l.tree.edits.add("", l.ownSettings)
		where = "compiled from the repository's own harness"
	default:
		command, where = []string{"agentrig", "init", "--skip-agent", "--yes"}, `by "agentrig init"`
		// Left to itself, init writes only for the agents that the task's repository uses.
		command = append(command, "--targets", cmp.Or(l.client.ID, "all"))
		p.pages = nil
	}
	l.tree.edits.add(l.folderOf(p), p.pages)
	if len(p.Descriptor.Parts) > 0 {
		return where, l.compileParts(ctx, p, command)
	}
	if err := l.runInTree(ctx, command); err != nil {
		return "", err
	}
	built := p.content.clone()
	built.add("", l.tree.edits)
	p.learnHarness(l, built)
	return where, nil
}
