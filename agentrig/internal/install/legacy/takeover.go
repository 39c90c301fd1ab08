package legacy

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
)

const sharedDir = ".agents"

// links are the npm package's links to .agents, each with the
// entries that its agent may have stored there through the link.
var links = []struct {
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

// scripts are the npm package's programs, which our commands replace.
var scripts = []string{
	".agentrig/eval/static-audit.mjs", ".agentrig/eval/score.mjs", ".agentrig/dashboard/dashboard.mjs",
}

// A Project holds the facts for which the npm package left placeholders when it ran without an agent.
type Project struct {
	Name, Summary, Folders     string
	Install, Build, Test, Lint []string
}

// TakeOver stages what makes the npm package's files fit for us, and calls describe only if it
// finds placeholders. The templates have no base, so they stay as they are. Retire the outputs first.
func TakeOver(ctx context.Context, p *plan.Plan, describe func() Project) error {
	for _, link := range links {
		if err := replaceLink(ctx, p, link.name, link.entries); err != nil {
			return err
		}
	}
	for _, name := range scripts {
		if p.Exists(name) {
			p.Note(plan.Note{Path: name, Message: "is no longer used by agentrig, and can be deleted"})
		}
	}
	return fillPlaceholders(p, describe)
}

// InstalledFiles turns the npm package's records, some of which name whole folders, into one for each template.
func InstalledFiles(records []state.Installed, templates []string) []state.Installed {
	var installed []state.Installed
	for _, name := range templates {
		if at := slices.IndexFunc(records, func(old state.Installed) bool {
			return strings.HasPrefix(name+"/", path.Clean(old.Dest)+"/")
		}); at >= 0 {
			entry := records[at]
			entry.Dest = name
			installed = append(installed, entry)
		}
	}
	return installed
}

// IsScript reports whether a path is that of one of the npm package's programs.
func IsScript(name string) bool { return slices.Contains(scripts, name) }

func fillPlaceholders(p *plan.Plan, describe func() Project) error {
	text, err := p.Text(source.InstructionsFile)
	if err != nil || !strings.Contains(text, "{{") {
		return err
	}
	project := describe()
	spell := func(commands ...string) string { return cmp.Or(strings.Join(commands, " && "), "(none)") }
	filled := strings.NewReplacer(
		"{{REPO_NAME}}", project.Name, "{{REPO_SUMMARY}}", project.Summary,
		"{{DIRECTORY_MAP}}", spell(project.Folders),
		"{{INSTALL_CMD}}", spell(project.Install...), "{{BUILD_CMD}}", spell(project.Build...),
		"{{TEST_CMD}}", spell(project.Test...), "{{LINT_CMD}}", spell(project.Lint...),
	).Replace(text)
	return p.WriteText(plan.Change{Path: source.InstructionsFile, Reason: "placeholders filled in"}, filled)
}

// replaceLink makes a real folder of a link to .agents, with copies of what the agent kept there.
func replaceLink(ctx context.Context, p *plan.Plan, name string, entries []string) error {
	shared, _ := p.Resolve(sharedDir)
	resolved, _ := p.Resolve(name)
	text, _ := p.Text(name) // a checkout on Windows has the link as a text file
	if p.IsLink(name) && resolved == shared || strings.TrimSpace(text) == sharedDir {
		if err := p.Remove(plan.Change{Path: name, Reason: "this link to .agents becomes a folder"}); err != nil {
			return err
		}
		if err := p.Mkdir(name); err != nil {
			return err
		}
	} else if p.IsLink(name) || p.Kind(name) != plan.Folder {
		return nil
	}
	for _, entry := range entries {
		if err := copyMissing(ctx, p, sharedDir+"/"+entry, name+"/"+entry); err != nil {
			return err
		}
	}
	return nil
}

// copyMissing copies a file or folder, leaving alone what is there already.
func copyMissing(ctx context.Context, p *plan.Plan, from, to string) error {
	files, err := p.Walk(from)
	if err != nil {
		return err
	}
	if p.Kind(from) == plan.Regular {
		files = []string{from}
	}
	ignored := p.Ignored(ctx, files)
	for _, name := range files {
		place := to + strings.TrimPrefix(name, from)
		if p.Exists(place) {
			continue
		}
		if ignored[name] {
			// git cannot say what it would ignore behind a link that is still there.
			if err := ignore(p, place); err != nil {
				return err
			}
		}
		if err := p.Copy(name, plan.Change{Path: place, Reason: "copied from " + name}); err != nil {
			return err
		}
	}
	return nil
}

// ignore keeps a personal file, which may hold secrets, out of git.
func ignore(p *plan.Plan, name string) error {
	list := path.Dir(name) + "/.gitignore"
	text, err := p.Text(list)
	if err != nil {
		return err
	}
	return p.WriteText(plan.Change{Path: list, Reason: "ignores " + path.Base(name)},
		strings.TrimLeft(strings.TrimRight(text, "\n")+"\n/"+path.Base(name)+"\n", "\n"))
}
