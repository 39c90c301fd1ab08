package importer

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

// shippedWords mark a folder whose agent files are written for other projects, or are the input of tests.
var shippedWords = []string{
	"template", "templates", "example", "examples", "sample", "samples", "fixture", "fixtures", "snapshots", "golden",
	"scaffold", "scaffolds", "starter", "starters", "boilerplate", "skeleton", "stubs",
}

// dataFolders hold what a program serves or copies, unless one is a package of its own.
var dataFolders = []string{"assets", "public", "static"}

// shippedManifests mark a folder that is installed into an agent, with the instructions beside them.
var shippedManifests = []string{"gemini-extension.json", ".claude-plugin/plugin.json", "cookiecutter.json", "copier.yml"}

// shippedRoot returns the outermost folder on the way to dir that holds templates or fixtures, or "".
func shippedRoot(p *plan.Plan, dir string) string {
	at := ""
	for name := range strings.SplitSeq(dir, "/") {
		at = path.Join(at, name)
		words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' })
		// "email-templates" holds templates, while "template-engine" is a package.
		if len(words) > 0 && slices.Contains(shippedWords, words[len(words)-1]) || strings.Contains(name, "{{") ||
			slices.Contains(dataFolders, name) && !p.Exists(at+"/package.json") ||
			slices.ContainsFunc(shippedManifests, func(manifest string) bool { return p.Exists(at + "/" + manifest) }) {
			return at
		}
	}
	return ""
}

// nestedFolders returns the repository's own subfolders that have an entry with one of the names.
func nestedFolders(p *plan.Plan, config source.Config, names ...string) []string {
	var folders []string
	for _, found := range p.FindNested(names, config.Ignore) {
		if shippedRoot(p, path.Dir(found)) == "" {
			folders = append(folders, path.Dir(found))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// nestedNames returns the names by which a subfolder can have agent files of its own, besides AGENTS.md.
func nestedNames(agents []*target.Target) []string {
	var names []string
	for _, name := range target.InstructionFiles(agents, true) {
		names = append(names, topOf(name))
	}
	for _, agent := range agents {
		if agent.Rules != nil && agent.Rules.InSubfolders {
			names = append(names, topOf(agent.Rules.Dirs[0]))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ignoreShipped has the first import list such folders under ignore, so that compile writes nothing into them either.
func ignoreShipped(p *plan.Plan) error {
	config, err := source.LoadConfig(p)
	if err != nil || p.IsPersonal() || p.Exists(state.Path) {
		return err
	}
	patterns := slices.Clone(config.Ignore)
	names := append(nestedNames(target.All), source.InstructionsFile)
	for _, found := range p.FindNested(names, config.Ignore) {
		if root := shippedRoot(p, path.Dir(found)); root != "" && !slices.Contains(patterns, glob.Escape(root)) {
			patterns = append(patterns, glob.Escape(root))
		}
	}
	if len(patterns) == len(config.Ignore) {
		return nil
	}
	for i, pattern := range patterns {
		patterns[i] = strconv.Quote(pattern)
	}
	text, err := p.Text(p.AsSpelled(source.ConfigFile))
	if err != nil {
		return err
	}
	return source.StageSetting(p, cmp.Or(text, "version: 1\n"), "ignore", patterns)
}

// Nested returns the imported files that stand in subfolders, which an import lists before it touches them.
func Nested(items []Item) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool {
		return item.Edit || item.From[0] == '.' || !strings.Contains(item.From, "/")
	})
}
