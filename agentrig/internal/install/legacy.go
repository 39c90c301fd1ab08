package install

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
)

const sharedDir = ".agents"

// legacyLinks are the npm package's links to .agents, each with the
// entries that its agent may have stored there through the link.
var legacyLinks = []struct {
	name    string
	entries []string
}{
	{".claude", []string{
		"settings.json", "settings.local.json", "CLAUDE.md", "commands", "agents", "hooks", "output-styles",
	}},
	{".codex", []string{"config.toml", "hooks.json", "prompts"}},
	{".copilot", []string{"config.json", "mcp-config.json"}},
	{".opencode", []string{"opencode.json", "opencode.jsonc", "agent", "command", "plugin", "plugins", "tool", "tools"}},
}

// legacyScripts are the npm package's programs, which our commands replace.
var legacyScripts = []string{
	".agentrig/eval/static-audit.mjs", ".agentrig/eval/score.mjs", ".agentrig/dashboard/dashboard.mjs",
}

// takeOver turns an install made by the npm package into one of ours. Its templates
// have no base, so the files stay as they are. Its outputs have to be retired first.
func (in *install) takeOver(ctx context.Context) error {
	for _, link := range legacyLinks {
		if err := in.replaceLink(ctx, link.name, link.entries); err != nil {
			return err
		}
	}
	if err := in.fillPlaceholders(ctx); err != nil {
		return err
	}
	for _, name := range legacyScripts {
		if in.p.Exists(name) {
			in.p.Note(plan.Note{Path: name, Message: "is no longer used by agentrig, and can be deleted"})
		}
	}
	// It recorded whole folders.
	var installed []state.Installed
	for _, t := range templates() {
		if at := slices.IndexFunc(in.state.Installed, func(old state.Installed) bool {
			return strings.HasPrefix(t.path+"/", path.Clean(old.Dest)+"/")
		}); at >= 0 {
			entry := in.state.Installed[at]
			entry.Dest = t.path
			installed = append(installed, entry)
		}
	}
	in.state.Installed, in.state.KnowledgeVersion = installed, KnowledgeVersion
	return nil
}

// replaceLink makes a real folder of a link to .agents, with copies of what the agent kept there.
func (in *install) replaceLink(ctx context.Context, name string, entries []string) error {
	shared, _ := in.p.Resolve(sharedDir)
	resolved, _ := in.p.Resolve(name)
	text, _ := in.p.Text(name) // a checkout on Windows has the link as a text file
	if in.p.IsLink(name) && resolved == shared || strings.TrimSpace(text) == sharedDir {
		if err := in.p.Remove(plan.Change{Path: name, Reason: "this link to .agents becomes a folder"}); err != nil {
			return err
		}
		if err := in.p.Mkdir(name); err != nil {
			return err
		}
	} else if in.p.IsLink(name) || in.p.Kind(name) != plan.Folder {
		return nil
	}
	for _, entry := range entries {
		if err := in.carry(ctx, sharedDir+"/"+entry, name+"/"+entry); err != nil {
			return err
		}
	}
	return nil
}

// carry copies a file or folder, leaving alone what is there already.
func (in *install) carry(ctx context.Context, from, to string) error {
	files, err := in.p.Walk(from)
	if err != nil {
		return err
	}
	if in.p.Kind(from) == plan.Regular {
		files = []string{from}
	}
	ignored := in.p.Ignored(ctx, files)
	for _, name := range files {
		place := to + strings.TrimPrefix(name, from)
		if in.p.Exists(place) {
			continue
		}
		if ignored[name] {
			// git cannot say what it would ignore behind a link that is still there.
			if err := in.ignore(place); err != nil {
				return err
			}
		}
		if err := in.p.Copy(name, plan.Change{Path: place, Reason: "copied from " + name}); err != nil {
			return err
		}
	}
	return nil
}

// ignore keeps a personal file, which may hold secrets, out of git.
func (in *install) ignore(name string) error {
	list := path.Dir(name) + "/.gitignore"
	text, err := in.p.Text(list)
	if err != nil {
		return err
	}
	return in.p.WriteText(plan.Change{Path: list, Reason: "ignores " + path.Base(name)},
		strings.TrimLeft(strings.TrimRight(text, "\n")+"\n/"+path.Base(name)+"\n", "\n"))
}
