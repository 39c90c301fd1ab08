package plugin

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// claudeMemory replaces Claude Code's default, which is named after the
// workspace and so differs from run to run.
const claudeMemory = "~/.claude/memory"

// clearMemory treats the plugin's path, if it has one, as instructions that
// tell the agent of its memory. They are added to the task's own.
func clearMemory(_ context.Context, l *Layout, p *placed) error {
	p.signs = l.textSigns(p.content)
	if l.memoryFolder(p.Descriptor) == claudeMemory {
		p.signs = append(p.signs, sign{what: "the agent's memory folder", phrases: []string{claudeMemory[1:]}})
	}
	folder, inWorkspace := l.workspaceMemory(p.Descriptor)
	_, err := l.tree.take(func(name string) bool { return inWorkspace && within(name, folder) })
	return err
}

func installMemory(ctx context.Context, l *Layout, p *placed) (string, error) {
	folder := l.memoryFolder(p.Descriptor)
	if folder == "" {
		return "", Fault("plugin_memory_unknown",
			"akbench knows the agent's own memory folder only for claude-code").
			WithHint("set memory.folder in %s", p.Descriptor.File)
	}
	if len(p.content) == 0 {
		return "memory in " + folder, nil
	}
	where, err := installInstructions(ctx, l, p)
	return "memory in " + folder + ", and instructions " + where, err
}

// usesClaudeMemory reports whether any plugin that is on does, since another version of it may be off.
func (l *Layout) usesClaudeMemory() bool {
	return slices.ContainsFunc(l.plugins, func(p *placed) bool {
		return p.Enabled && l.memoryFolder(p.Descriptor) == claudeMemory
	})
}

// configureClaudeMemory switches Claude Code's own memory on or off.
func configureClaudeMemory(enabled bool, homeFiles files) error {
	const name = ".claude/settings.json"
	doc, err := safefile.ParseJSON([]byte(textOf(homeFiles[name])))
	if err != nil {
		return err
	}
	err = cmp.Or(doc.Set(safefile.Path{"autoMemoryEnabled"}, enabled),
		doc.Set(safefile.Path{"autoMemoryDirectory"}, claudeMemory))
	homeFiles[name] = regular(doc.Bytes())
	return err
}

// memoryFolder returns where a plugin remembers: a path of the workspace, one
// that starts with ~/, or "" for nowhere.
func (l *Layout) memoryFolder(d *descriptor.Plugin) string {
	switch {
	case d.Memory != nil && d.Memory.Folder != "":
		return path.Clean(d.Memory.Folder)
	case d.Type == descriptor.MCPPlugin:
		return "~/" + dataDir(d)
	case d.Type == descriptor.AgentrigPlugin:
		return ".agents/wiki"
	case d.Type == descriptor.MemoryPlugin && l.client.Agent == agent.ClaudeCode:
		return claudeMemory
	}
	return ""
}

func (l *Layout) workspaceMemory(d *descriptor.Plugin) (folder string, ok bool) {
	folder = l.memoryFolder(d)
	return l.atStart(folder), folder != "" && !strings.HasPrefix(folder, "~/")
}

// MemoryFolder returns where a plugin remembers in one run: the workspace or
// the home, and the slash-separated path from there.
func (l *Layout) MemoryFolder(d *descriptor.Plugin, workspace, home string) (top, folder string) {
	if folder, ok := l.workspaceMemory(d); ok {
		return workspace, folder
	}
	return home, strings.TrimPrefix(l.memoryFolder(d), "~/")
}
