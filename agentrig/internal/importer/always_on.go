package importer

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// mostShared is how much always-on text an import may add to the prompts of agents that did not have it.
const mostShared = 4 * textfile.KiB

// keepAlwaysOnApart leaves the always-on rules with the agents that they came from, if they are too large to share.
func (m *importer) keepAlwaysOnApart(foreign []incoming, places *rulePlaces) {
	var added []*incoming
	sizes := map[string]int{} // by text, since two agents may have the same rule
	for i := range foreign {
		in := &foreign[i]
		text := m.moved(in.rule.Body, in.file.path, source.InstructionsFile)
		if in.rule.Activation == source.Always && in.rule.Targets == nil && !places.isShared(text) {
			added, sizes[markdown.Normalize(text)] = append(added, in), len(text)
		}
	}
	total := 0
	for _, size := range sizes {
		total += size
	}
	if total <= mostShared {
		return
	}
	for _, in := range added {
		in.rule.Targets = source.Targets{in.agent.ID}
		m.note(in.file.path, fmt.Sprintf("stays with its agent, because the always-on rules would add %s to every "+
			"prompt of the others; to share one, remove its %s line in %s",
			textfile.Size(int64(total)), source.TargetsKey, source.RulesDir))
	}
}

// keepRootApart makes a rule of a second root instruction file, for the agents that read it, if it has too much new
// text for the others. It returns where the file goes, which is otherwise the place that it was given.
func (m *importer) keepRootApart(file found, text, place string) (to string, apart bool, err error) {
	readers := m.readersOf(file.path)
	if place != source.InstructionsFile || file.edited != nil || m.p.IsPersonal() || len(text) <= mostShared ||
		len(readers) == 0 || len(readers) == len(m.inUse) {
		return place, false, nil
	}
	known, err := m.p.Text(place)
	if err != nil || strings.TrimSpace(known) == "" || slices.ContainsFunc(mdfile.Imports(known), func(name string) bool {
		return path.Clean(name) == file.path
	}) {
		return place, false, err
	}
	text = withoutLines(m.moved(text, file.path, place), func(line string) bool {
		return m.pointsToItself(line, place) || markdown.IsMarker(line) || line == "# "+path.Base(file.path)
	})
	text = source.TrimBody(markdown.NewPassages(withoutLines(known, markdown.IsMarker), text))
	name := "from-" + strings.ToLower(stemOf(strings.TrimPrefix(file.path, ".")))
	to = source.RulesDir + "/" + name + ".md"
	private := m.private(file.path, to)
	// A rule's imports are not expanded.
	if len(text) <= mostShared || m.p.Exists(to) || private[file.path] || private[to] ||
		slices.ContainsFunc(mdfile.Imports(text), m.p.Exists) {
		return place, false, nil
	}
	rule := source.Rule{
		Name: name, Path: to, Activation: source.Always, Targets: target.IDs(readers),
		Body: mdfile.WithFenceClosed(m.moved(text, place, to)),
	}
	if at := slices.IndexFunc(m.apart, func(other source.Rule) bool {
		return markdown.NewPassages(other.Body, rule.Body) == ""
	}); at >= 0 {
		m.apart[at].Targets = m.apart[at].Targets.With(rule.Targets)
		rule = m.apart[at]
	} else {
		m.apart = append(m.apart, rule)
	}
	for _, agent := range readers {
		if form := agent.FormFor(source.Always); form != nil {
			m.adopt(form.Path(rule.Name))
		}
	}
	m.note(file.path, fmt.Sprintf("stays with the agents that read it, because it would add %s to every prompt of the "+
		"others; to share it, remove the %s line in %s", textfile.Size(int64(len(text))), source.TargetsKey, rule.Path))
	if err := m.keepInUse(file.path); err != nil {
		return "", false, err
	}
	return rule.Path, true, m.p.WriteText(plan.Change{Path: rule.Path, Reason: "imported"}, rule.Text())
}

// readersOf returns the agents in use that loaded a root file. Some load only the first that they find.
func (m *importer) readersOf(file string) []*target.Target {
	existed := func(name string) bool { return m.merged[name] || m.p.Exists(name) }
	return slices.DeleteFunc(slices.Clone(m.inUse), func(agent *target.Target) bool {
		groups := agent.Instructions.Root
		at := slices.IndexFunc(groups, func(group []string) bool { return slices.ContainsFunc(group, existed) })
		return at < 0 || !slices.Contains(groups[at], file)
	})
}
