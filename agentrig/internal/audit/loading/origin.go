package loading

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// SourceOf returns the file to edit in order to change another: the source of a compiled file, or a link's target.
func SourceOf(p *plan.Plan, st *state.State, name string) string {
	if st.Outputs[name] != "" {
		for _, t := range target.All {
			candidates := possibleSources(t, name)
			if at := slices.IndexFunc(candidates, p.Exists); at >= 0 {
				return candidates[at]
			}
		}
	}
	if resolved, err := p.Resolve(name); err == nil {
		return resolved
	}
	return name
}

// possibleSources returns what an output would have been compiled from, if it is one of this agent's.
func possibleSources(t *target.Target, name string) []string {
	if name == t.Copy {
		return []string{source.InstructionsFile}
	}
	if dir, nested := strings.CutSuffix(name, "/"+t.NestedRule); nested {
		return []string{dir + "/" + source.InstructionsFile}
	}
	var candidates []string
	in := func(dir, extension, sourceDir string, sourceExtensions ...string) {
		if rest, ok := strings.CutPrefix(name, dir+"/"); ok {
			for _, sourceExtension := range sourceExtensions {
				candidates = append(candidates, sourceDir+"/"+strings.TrimSuffix(rest, extension)+sourceExtension)
			}
		}
	}
	for _, dir := range t.SkillDirs {
		in(dir, "", source.SkillsDir, "")
		in(dir, "", source.TargetedSkillsDir, "")
	}
	if form := t.AlwaysForm(); form != nil {
		in(form.Dirs[0], form.Extension, source.RulesDir, ".md", ".mdc")
	}
	for _, form := range t.CommandForms() {
		in(form.Dirs[0], form.Extension, source.CommandsDir, ".md")
	}
	if t.Roles != nil {
		in(t.Roles.Dir, t.Roles.Extension, source.RolesDir, ".md", ".yml", ".yaml")
	}
	return candidates
}
