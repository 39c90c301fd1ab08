package importer

import (
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
)

// unlinkSkills parts two agents' skills folders that a link joins, once their skills are all sources.
// An agent that reads .agents/skills and the other's copies would list each skill twice.
func (m *importer) unlinkSkills() error {
	for _, reader := range m.agents {
		for _, writer := range m.agents {
			for _, dir := range reader.SkillDirs {
				if reader.RepeatsSkills && writer.SkillCopy != "" &&
					!slices.Contains(reader.SkillDirs, writer.SkillCopy) {
					if err := m.unlink(dir, writer.SkillCopy); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

// unlink removes whichever of two paths is a link to the other, with the copies that are there.
func (m *importer) unlink(a, b string) error {
	shared, _ := m.p.Resolve(a) // importSkills has reported a path that cannot be followed
	if other, _ := m.p.Resolve(b); shared == "" || shared != other || m.p.IsLink(a) == m.p.IsLink(b) ||
		m.build.IsSource(shared+"/"+source.SkillFile) {
		return nil
	}
	files, err := m.p.Walk(shared)
	isUsers := func(name string) bool { return m.outputs[name] == nil || m.outputs[name].Status >= compile.Edited }
	if err != nil || slices.ContainsFunc(files, isUsers) {
		return err
	}
	link := a
	if m.p.IsLink(b) {
		link = b
	}
	for _, name := range append(files, link) {
		if err := m.p.Remove(plan.Change{Path: name, Reason: "an agent would list each skill twice"}); err != nil {
			return err
		}
	}
	return m.p.Mkdir(topOf(a)) // it may have been the only sign that its agent is in use
}
