package install

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// A Part is a name for some of the built-in files.
type Part struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Paths holds files and folders.
	Paths []string `json:"paths"`
}

// Parts holds every built-in file between them, and the starters that init may have left out.
var Parts = []Part{
	{"rubric", "the axes that evals score", []string{".agentrig/eval/axes.json", ".agentrig/eval/RUBRIC.md"}},
	{"scenarios", "the generic tasks of --include-bundled", []string{".agentrig/eval/scenarios"}},
	{"calibration", "the labelled trials that test a judge", []string{".agentrig/eval/calibration"}},
	{"checks", "what the audit scores", []string{".agentrig/eval/checks.json"}},
	{"state-machine", "a task's states, labels and limits", []string{".agentrig/harness"}},
	{"schemas", "JSON Schemas of the YAML files, for an editor", []string{".agentrig/schemas"}},
	{"worktrees", "a script that gives each agent a worktree", []string{"scripts/repair-worktrees.sh"}},
	{"mcp", "an empty list of MCP servers", []string{".mcp.json"}},
	{"rules", "the starter rules", []string{source.RulesDir}},
	{"skills", "the starter skills", []string{source.SkillsDir, wikiIndex}},
	{"roles", "a triager, a developer, a reviewer and a judge", []string{source.RolesDir}},
	{"principles", "why the harness is laid out as it is", []string{principlesPath}},
	{"help", "short pages on rules, roles, packages and the wiki", []string{
		".agentrig/AGENTS.package.example.md", ".agentrig/agents/README.md", ".agentrig/eval/sandbox",
		".agents/rules/README.md", wikiDir,
	}},
}

// Eject stages the templates that a part's name, a path or "all" stands for, and returns those that are there already.
func Eject(p *plan.Plan, name string) (preserved []string, err error) {
	places, known := []string{path.Clean(name)}, []string{"all"}
	for _, part := range Parts {
		if known = append(known, part.Name); name == "all" || strings.EqualFold(name, part.Name) {
			places = append(places, part.Paths...)
		}
	}
	units := map[string]bool{}
	for _, t := range templates() {
		if slices.ContainsFunc(places, func(place string) bool { return isBelow(t.path, place) }) {
			units[t.unit()] = true
		}
	}
	if len(units) == 0 {
		return nil, exitcode.Unknown("part", name, known).WithStatus(exitcode.WrongUsage)
	}
	in, err := open(p)
	if err != nil {
		return nil, err
	}
	for _, t := range templates() {
		if !units[t.unit()] {
			continue
		}
		if p.Exists(p.AsSpelled(t.path)) {
			preserved = append(preserved, t.path)
			continue
		}
		if err := in.addWithSchema(t); err != nil {
			return nil, err
		}
	}
	if len(p.Staged()) == 0 {
		return preserved, nil
	}
	return preserved, in.save()
}

func (in *install) addWithSchema(t template) error {
	if schema, ok := findTemplate(t.schema()); ok {
		if err := in.add(schema); err != nil {
			return err
		}
	}
	return in.add(t)
}

// Complete stages the built-in files that an installed harness does not have on disk, so that a plan which is
// only read shows the harness as it works. It returns what init left out in favour of the repository's own text.
func Complete(p *plan.Plan) (leftOut []string) {
	st, err := state.Load(p)
	if err != nil || !st.IsInstalled() {
		return nil
	}
	for _, t := range templates() {
		if (t.isBuiltIn() || st.Templates[t.path] == declined) && !p.IsLink(t.path) && !p.Exists(p.AsSpelled(t.path)) {
			_ = p.WriteText(t.change(""), t.text) // where something is in the way, the file counts as missing
		}
	}
	maps.DeleteFunc(st.Templates, func(_ string, value state.Fingerprint) bool { return value != declined })
	return slices.Sorted(maps.Keys(st.Templates))
}

// slim removes the built-in files that an earlier init wrote out and that nobody has touched.
func (in *install) slim() ([]File, error) {
	inUse := map[string]bool{}
	for _, t := range templates() {
		if t.isBuiltIn() && in.p.Exists(t.path) && !in.isUntouched(t.path) ||
			t.unit() != t.path && (!in.p.Exists(t.path) || in.hasAdditions(t.unit())) {
			inUse[t.unit()] = true
		}
	}
	for _, name := range yamlFiles(in.p, ".agentrig") {
		t, isTemplate := findTemplate(name)
		if text, _ := in.p.Text(name); !isTemplate || inUse[t.unit()] || !in.isUntouched(name) || t.isSeed() {
			inUse[template{name, text}.schema()] = true
		}
	}
	var files []File
	for _, t := range templates() {
		if !t.isBuiltIn() || inUse[t.unit()] {
			continue
		}
		if in.p.Exists(t.path) {
			files = append(files, File{Path: t.path, Outcome: BuiltIn})
			if err := in.p.Remove(plan.Change{Path: t.path, Reason: "built in now"}); err != nil {
				return nil, err
			}
		}
		delete(in.state.Templates, t.path)
	}
	return files, nil
}

// hasAdditions reports whether a folder of templates holds other files too, results aside.
func (in *install) hasAdditions(dir string) bool {
	files, err := in.p.Walk(dir)
	return err != nil || slices.ContainsFunc(files, func(name string) bool {
		_, isTemplate := findTemplate(name)
		return !isTemplate && !isBelow(name, dir+"/results")
	})
}
