package lint

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// A commandSet is the commands of one runner, from every file in the
// repository, since instructions seldom say in which folder to run them.
type commandSet struct {
	names    map[string]bool
	sorted   []string          // the names
	patterns []string          // make's pattern rules, as globs
	nearest  map[string]string // the suggestions made so far, by the missing name
	open     bool              // more are defined where they cannot be seen

	// packages names the repository's own. programHints holds its dependencies, programs and scripts' bodies.
	packages, programHints []string
}

var runnerNouns = map[runner]string{
	npmRunner: "package script", makeRunner: "make target", justRunner: "just recipe",
}

func (p *prober) command(m reference) (f finding.Finding, missing bool) {
	set := p.commandsOf(m.Runner)
	matches := func(pattern string) bool { ok, _ := path.Match(pattern, m.Target); return ok }
	if set.open || set.names[m.Target] || slices.ContainsFunc(set.patterns, matches) ||
		m.mayBeProgram && p.mayBeProgram(set, m.Target) {
		return f, false
	}
	f = newFinding(MissingCommand, "", 0, "there is no "+runnerNouns[m.Runner]+" named "+m.Target,
		"define it, or remove it")
	if nearest := set.nearestTo(m.Target); nearest != "" {
		f.Hint = "use " + nearest + ", or remove it"
	}
	return f, true
}

// mostSuggestions bounds the searches for a near name, since each one reads all the names.
const mostSuggestions = 100

func (set *commandSet) nearestTo(name string) string {
	if _, searched := set.nearest[name]; !searched && len(set.nearest) < mostSuggestions {
		set.nearest[name], _ = exitcode.Nearest(name, set.sorted)
	}
	return set.nearest[name]
}

func (p *prober) commandsOf(program runner) *commandSet {
	if set := p.commands[program]; set != nil {
		return set
	}
	set := &commandSet{names: map[string]bool{}, nearest: map[string]string{}}
	p.commands[program] = set
	for _, file := range p.tree.Files {
		if add := commandReader(program, path.Base(file)); add != nil {
			text, err := p.plan.Text(file)
			set.open = set.open || err != nil
			add(set, text)
		}
	}
	set.sorted = slices.Sorted(maps.Keys(set.names))
	return set
}

// commandReader returns how to read the runner's commands from a file of that name, if it has any.
func commandReader(program runner, name string) func(*commandSet, string) {
	switch lower := strings.ToLower(name); {
	case program == npmRunner && name == "package.json":
		return (*commandSet).addScripts
	case program == makeRunner && (strings.Contains(lower, "makefile") || path.Ext(name) == ".mk"):
		return (*commandSet).addTargets
	case program == makeRunner && (name == "CMakeLists.txt" || name == "configure.ac" || name == "configure"):
		return func(set *commandSet, _ string) { set.open = true } // the makefile is generated
	case program == justRunner && (strings.HasSuffix(lower, "justfile") || path.Ext(name) == ".just"):
		return (*commandSet).addRecipes
	}
	return nil
}

func (set *commandSet) addScripts(text string) {
	var manifest struct {
		Name            string            `json:"name"`
		Bin             json.RawMessage   `json:"bin"`
		Scripts         map[string]string `json:"scripts"`
		Dependencies    map[string]string `json:"dependencies"`
		DevDependencies map[string]string `json:"devDependencies"`
	}
	_ = safefile.DecodeJSON(text, &manifest) // test fixtures hold broken manifests, which define nothing
	set.packages = append(set.packages, manifest.Name)
	set.programHints = append(set.programHints, strings.Join(slices.Concat(
		[]string{manifest.Name, string(manifest.Bin)}, slices.Collect(maps.Values(manifest.Scripts)),
		slices.Collect(maps.Keys(manifest.Dependencies)), slices.Collect(maps.Keys(manifest.DevDependencies))), " "))
	// Other runners than npm also start a dependency's program by its name.
	for _, names := range []map[string]string{manifest.Scripts, manifest.Dependencies, manifest.DevDependencies} {
		for name := range names {
			set.names[name] = true
		}
	}
}

var (
	makeRule = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^([^\s#=:][^#=:\n]*):(?:[^=\n](.*)|$)`)
	})
	makeVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$[({].*[)}]|%`) })
	makeInclude  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[-s]?include\s.*(?:\$|\.\./)`)
	})
	justRecipe = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(?:alias |mod\?? |@)?([\w-]+)`)
	})
)

func (set *commandSet) addTargets(text string) {
	set.open = set.open || makeInclude().MatchString(text)
	for _, rule := range makeRule().FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", " "), -1) {
		targets := rule[1]
		if strings.TrimSpace(targets) == ".PHONY" {
			targets = rule[2]
		}
		for target := range strings.FieldsSeq(makeVariable().ReplaceAllString(targets, "*")) {
			switch {
			case target == "*": // $(BINARY) and the like would excuse every name
			case strings.Contains(target, "*"):
				set.patterns = append(set.patterns, target)
			default:
				set.names[target] = true
			}
		}
	}
}

func (set *commandSet) addRecipes(text string) {
	for _, recipe := range justRecipe().FindAllStringSubmatch(text, -1) {
		set.names[recipe[1]] = true
	}
}
