package audit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/lint"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install/legacy"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

type checksFile struct {
	Checks []Check `json:"checks"`
}

func (f checksFile) validate() error {
	if len(f.Checks) == 0 {
		return evaldir.Checks.Invalid(errors.New("it has no checks"))
	}
	for _, c := range f.Checks {
		if c.layer() != Completeness && c.layer() != Quality || c.Weight != nil && *c.Weight < 0 {
			return evaldir.Checks.Invalid(fmt.Errorf("check %s has an unknown layer or a negative weight", c.ID))
		}
	}
	return nil
}

// A Check is one entry of checks.json. Its type says which parameters it uses.
type Check struct {
	ID        string   `json:"id"`
	Principle int      `json:"principle"`
	Title     string   `json:"title"`
	Type      string   `json:"type"`
	Layer     Layer    `json:"layer"`
	Weight    *float64 `json:"weight"`
	// Fix replaces the remedy that the type would give.
	Fix string `json:"fix"`
	// Target limits the check to repositories that compile for that agent.
	Target string `json:"target"`

	Path         string   `json:"path"`
	Patterns     []string `json:"patterns"`
	Min          int      `json:"min"`
	File         string   `json:"file"`
	Keys         []string `json:"keys"`
	Developer    string   `json:"developer"`
	Reviewer     string   `json:"reviewer"`
	Key          string   `json:"key"`
	MinStates    int      `json:"minStates"`
	RequirePath  string   `json:"requirePath"`
	Marker       string   `json:"marker"`
	EnumerateDir string   `json:"enumerateDir"`
	Probe        string   `json:"probe"`
}

func (c Check) layer() Layer { return cmp.Or(c.Layer, Completeness) }

// needsHarness reports whether the check is about what init installs, which import alone does not.
func (c Check) needsHarness() bool { return c.layer() == Completeness || !lint.IsRule(c.Probe) }

// An auditor applies checks to one repository.
type auditor struct {
	*plan.Plan
	found *lint.Report
	// leftOut lists the blocks and rules that init left out, because the repository has its own.
	leftOut      []string
	usualMachine func() (*source.StateMachine, error)
}

type checkFunc func(auditor, Check) (score float64, evidence string)

func checkTypes() map[string]checkFunc {
	return map[string]checkFunc{
		"path-exists":             auditor.pathExists,
		"file-contains":           auditor.fileContains,
		"dir-min":                 auditor.dirMin,
		"frontmatter-keys":        auditor.frontmatterKeys,
		"frontmatter-keys-all":    auditor.frontmatterKeysAll,
		"roles-distinct-models":   auditor.distinctModels,
		"roles-distinct-families": auditor.distinctFamilies,
		"state-machine-dag":       auditor.stateMachine,
		"marker-populated":        auditor.markerPopulated,
		"quality-probe":           auditor.qualityProbe,
	}
}

func (a auditor) check(c Check) (float64, string) {
	if slices.Contains(a.leftOut, c.Path+"#"+c.Marker) {
		return Pass, "the repository needs no " + c.Marker + " block"
	}
	if run := checkTypes()[c.Type]; run != nil {
		return run(a, c)
	}
	return Fail, fmt.Sprintf("unknown type of check %q", c.Type)
}

func (a auditor) pathExists(c Check) (float64, string) {
	for _, agent := range target.All {
		if agent.QuietCopy != "" && c.Path == agent.Copy && !a.Exists(c.Path) && a.Exists(agent.QuietCopy) {
			c.Path = agent.QuietCopy
		}
	}
	switch {
	case legacy.IsScript(c.Path) || a.IsStaged(c.Path):
		return Pass, "built into agentrig"
	case c.Path == target.CopilotWorkflow && a.found.Installed && !a.Exists(c.Path):
		return a.unlessStale(c.Path, "the configuration wants no "+c.Path)
	case !a.Exists(c.Path):
		return Fail, c.Path + " is missing"
	case a.isEmpty(c.Path):
		return Fail, c.Path + " is empty"
	}
	return a.unlessStale(c.Path, c.Path+" exists")
}

func (a auditor) isEmpty(name string) bool {
	if a.Kind(name) == plan.Folder {
		return len(a.entries(name)) == 0
	}
	text, err := a.Text(name)
	return err == nil && strings.TrimSpace(text) == ""
}

// unlessStale passes a file or folder, but only in part if it is out of date.
func (a auditor) unlessStale(name, evidence string) (float64, string) {
	for _, f := range a.found.Findings {
		if f.Code == lint.StaleOutput && strings.HasPrefix(f.Path+"/", name+"/") {
			return Part, f.Path + " is out of date"
		}
	}
	return Pass, evidence
}

// entries returns the names in a folder, without hidden ones and backups.
func (a auditor) entries(dir string) []string {
	names, _ := a.List(dir) // what cannot be listed has no entries
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name[0] == '.' || plan.IsBackup(name) })
}

// folders returns the subfolders of dir, without drafts that start with "_".
func (a auditor) folders(dir string) []string {
	return slices.DeleteFunc(a.entries(dir), func(name string) bool {
		return name[0] == '_' || a.Kind(path.Join(dir, name)) != plan.Folder
	})
}

// text returns the text of a file, or why there is none.
func (a auditor) text(name string) (text, problem string) {
	if !a.Exists(name) {
		return "", name + " is missing"
	}
	text, err := a.Text(name)
	if err != nil {
		return "", err.Error()
	}
	return text, ""
}

// lacking passes unless one of wanted is absent from what name stands for.
func lacking(name string, wanted []string, has func(string) bool) (float64, string) {
	if absent := slices.DeleteFunc(slices.Clone(wanted), has); len(absent) > 0 {
		return Part, name + " lacks " + strings.Join(absent, ", ")
	}
	return Pass, name + " is complete"
}

func (a auditor) fileContains(c Check) (float64, string) {
	text, problem := a.text(c.Path)
	if problem != "" {
		return Fail, problem
	}
	return lacking(c.Path, c.Patterns, func(literal string) bool { return strings.Contains(text, literal) })
}

// needsNothing reports whether dir is an agent's folder of scoped rules or of skills, for which compile has none.
func (a auditor) needsNothing(dir string) bool {
	isCompiled := func(agent *target.Target) bool {
		return agent.Rules != nil && agent.Rules.Dirs[0] == dir || agent.SkillCopy == dir
	}
	isDue := func(f finding.Finding) bool {
		return f.Code == lint.StaleOutput && (f.Path == state.Path || strings.HasPrefix(f.Path, dir+"/"))
	}
	return a.found.Installed && slices.ContainsFunc(target.All, isCompiled) && len(a.entries(dir)) == 0 &&
		!slices.ContainsFunc(a.found.WithSymptoms(), isDue)
}

func (a auditor) dirMin(c Check) (float64, string) {
	if a.needsNothing(c.Path) {
		return Pass, "no source needs " + c.Path
	}
	if a.Kind(c.Path) != plan.Folder {
		return Fail, c.Path + " is missing"
	}
	count := len(a.entries(c.Path))
	evidence := fmt.Sprintf("%s has %d of the %d entries needed", c.Path, min(count, c.Min), c.Min)
	if count < c.Min {
		return Part, evidence
	}
	return a.unlessStale(c.Path, evidence)
}

func (a auditor) frontmatterKeys(c Check) (float64, string) {
	text, problem := a.text(c.Path)
	doc, err := frontmatter.Parse(text)
	if err != nil || !doc.HasHeader {
		return Fail, cmp.Or(problem, c.Path+" has no front matter")
	}
	return lacking(c.Path, c.Keys, func(key string) bool { _, ok := doc.Get(key); return ok })
}

func (a auditor) frontmatterKeysAll(c Check) (float64, string) {
	if a.Kind(c.Path) != plan.Folder {
		return Fail, c.Path + " is missing"
	}
	for _, name := range a.folders(c.Path) {
		one := Check{Path: path.Join(c.Path, name, cmp.Or(c.File, "SKILL.md")), Keys: c.Keys}
		if score, evidence := a.frontmatterKeys(one); score < Pass {
			return Part, evidence
		}
	}
	return Pass, "every folder in " + c.Path + " has " + strings.Join(c.Keys, ", ")
}

// models returns the two roles' models, or why one is not declared.
func (a auditor) models(c Check) (ids [2]string, problem string) {
	for i, name := range []string{c.Developer, c.Reviewer} {
		text, problem := a.text(name)
		if doc, err := yamlfile.ParseOne(name, text); err == nil && doc.Get(cmp.Or(c.Key, "model")) != nil {
			ids[i] = doc.Get(cmp.Or(c.Key, "model")).Text
		}
		if ids[i] == "" {
			return ids, cmp.Or(problem, name+" declares no model")
		}
	}
	return ids, ""
}

func (a auditor) distinctModels(c Check) (float64, string) {
	switch ids, problem := a.models(c); {
	case problem != "":
		return Fail, problem
	case strings.EqualFold(ids[0], ids[1]):
		return Part, "both roles use " + ids[0]
	default:
		return Pass, ids[0] + " and " + ids[1]
	}
}

func (a auditor) distinctFamilies(c Check) (float64, string) {
	ids, problem := a.models(c)
	switch developer, reviewer := target.ModelFamily(ids[0]), target.ModelFamily(ids[1]); {
	case problem != "":
		return Fail, problem
	case developer == "" || reviewer == "":
		return Fail, "the model " + target.AutoModel + " may be of any family"
	case developer == reviewer:
		return Fail, "both roles use the family " + developer
	default:
		return Pass, developer + " and " + reviewer
	}
}

func (a auditor) machineAt(path string) (*source.StateMachine, error) {
	if path == source.StateMachineFile {
		return a.usualMachine()
	}
	return source.LoadStateMachine(a.Plan, path)
}

func (a auditor) stateMachine(c Check) (float64, string) {
	m, err := a.machineAt(c.Path)
	if err != nil {
		return Fail, err.Error()
	}
	incomplete := func(t source.Transition) bool { return len(t.From) == 0 || t.To == "" || t.Trigger == "" }
	from, to, routed := strings.Cut(c.RequirePath, "->")
	switch {
	case len(m.States) < c.MinStates:
		return Part, fmt.Sprintf("it has %d of the %d states needed", len(m.States), c.MinStates)
	case slices.ContainsFunc(m.Transitions, incomplete):
		return Part, "a transition lacks from, to or trigger"
	case routed && !m.Leads(strings.TrimSpace(from), strings.TrimSpace(to)):
		return Part, "no transitions lead along " + c.RequirePath
	}
	return Pass, fmt.Sprintf("%d states, %d transitions", len(m.States), len(m.Transitions))
}

func (a auditor) markerPopulated(c Check) (float64, string) {
	text, problem := a.text(c.Path)
	block, _ := markdown.FindBlock(text, c.Marker)
	if block.Content == "" || placeholder().MatchString(block.Content) {
		return Fail, cmp.Or(problem, "the "+c.Marker+" block of "+c.Path+" is missing or unfilled")
	}
	var names []string
	if c.EnumerateDir != "" {
		names = a.folders(c.EnumerateDir)
		skills, _ := source.SkillsIn(a.Plan, c.EnumerateDir) // other checks report those that cannot be read
		for _, skill := range skills {
			// A manual skill is kept from the model, and so from AGENTS.md.
			names = slices.DeleteFunc(names, func(name string) bool { return skill.Manual && name == skill.Name })
		}
	}
	return lacking("the "+c.Marker+" block", names, func(name string) bool {
		return strings.Contains(block.Content, name)
	})
}
