package importer

import (
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/importer/generator"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

// LeftFile is an agent's file that is neither a source nor compiled.
type LeftFile struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// LeftAlone returns the agents' files that an import and its compile, both staged, have not taken over.
func LeftAlone(p *plan.Plan) ([]LeftFile, error) {
	st, err := state.Load(p)
	if err != nil || p.IsPersonal() {
		return nil, err
	}
	m, harness := &importer{p: p}, agent.HarnessFiles()
	var left []LeftFile
	seen := map[string]bool{}
	add := func(reason string, files ...string) {
		for _, name := range files {
			resolved, _ := p.Resolve(name) // it has been found
			if seen[resolved] || st.Outputs[resolved] != "" || p.IsStaged(name) || isAmongSources(p, resolved) {
				continue
			}
			seen[resolved] = true
			if m.isNoted(name) || strings.Count(name, "/") > 2 && m.isNoted(path.Dir(name)) {
				left = append(left, LeftFile{name, "see its note"})
			} else {
				left = append(left, LeftFile{name, reason})
			}
		}
	}
	add("personal", slices.DeleteFunc(m.filesIn(harness.Instructions), func(name string) bool {
		return !agent.IsPersonalFile(name)
	})...)
	add("not a file that is imported for these agents",
		m.filesIn(slices.Concat(harness.Instructions, harness.Skills, harness.Commands))...)
	add("a subagent of your own", m.filesIn(harness.Subagents)...)
	add("an agent's own hooks or settings", m.filesIn(harness.Hooks)...)
	add(`no longer reaches the agents; put its paths under "read" in `+source.GuardsFile, m.filesIn(generator.IgnoreFiles)...)
	add("has no counterpart among the sources", m.filesIn(generator.Paths)...)
	config, _ := source.LoadConfig(p) // the compile has read it
	names := append(nestedNames(target.All), source.InstructionsFile)
	for _, found := range p.FindNested(names, nil) {
		switch dir := path.Dir(found); {
		case shippedRoot(p, dir) != "":
			add("part of a template, an example or a fixture", m.filesIn([]string{found})...)
		case isIgnoredFolder(config, dir):
			add("in a folder that "+source.ConfigFile+" ignores", m.filesIn([]string{found})...)
		case path.Base(found) != source.InstructionsFile:
			add("not a file that is imported from a subfolder", m.filesIn([]string{found})...)
		}
	}
	return left, nil
}

// isAmongSources reports whether a resolved path lies among the sources, which may be links themselves.
func isAmongSources(p *plan.Plan, name string) bool {
	return slices.ContainsFunc([]string{
		source.InstructionsFile, source.RulesDir, source.SkillsDir, source.CommandsDir, path.Dir(source.RolesDir),
	}, func(place string) bool {
		resolved, err := p.Resolve(place)
		return err == nil && strings.HasPrefix(name+"/", resolved+"/")
	})
}

func isIgnoredFolder(config source.Config, dir string) bool {
	for ; dir != "."; dir = path.Dir(dir) {
		if glob.Match(config.Ignore, dir) || glob.Match(config.Ignore, dir+"/") {
			return true
		}
	}
	return false
}
