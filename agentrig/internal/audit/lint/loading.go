package lint

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// alwaysLoadedBudget is about 5,000 tokens, paid on every request.
const alwaysLoadedBudget = 20 * textfile.KiB

// unobserved is the default agent whose loading is known only from its
// documentation, which does not say what it does with links and copied skills.
const unobserved = "cursor"

// An Overhead is what one agent adds to every prompt.
type Overhead struct {
	Agent string         `json:"agent"`
	Name  string         `json:"name"`
	Bytes int            `json:"bytes"`
	Items []loading.Item `json:"items"`
}

// Sources lists the files, and counts the skills and subagents.
func (l Overhead) Sources() string {
	var parts []string
	counts := map[loading.Kind]int{}
	for _, item := range l.Items {
		if counts[item.Kind]++; item.Kind == loading.Instructions || item.Kind == loading.Import {
			parts = append(parts, item.Path)
		}
	}
	for _, k := range []loading.Kind{loading.Rule, loading.Skill, loading.Subagent} {
		if counts[k] > 0 {
			parts = append(parts, output.Count(counts[k], string(k)))
		}
	}
	return strings.Join(parts, ", ")
}

// loading runs the probes on what the agents really load, and returns what each starts with.
func (p *prober) loading(docs []document) []Overhead {
	var all, judged []Overhead
	found := repeats{}
	p.alwaysOn = slices.DeleteFunc(slices.Clone(docs), func(doc document) bool {
		return doc.rule.Activation != source.Always || !strings.HasPrefix(doc.path, source.RulesDir)
	})
	files := p.filesWhereTextsMeet(docs)
	for _, agent := range p.agents {
		start := p.survey.For(agent, "")
		always := slices.DeleteFunc(start.Items, func(item loading.Item) bool { return item.When != loading.Always })
		all = append(all, Overhead{agent.ID, agent.Name, start.AlwaysBytes, always})
		if !p.showsSignsOf(agent) {
			continue
		}
		sure := p.withoutExcused(agent, always)
		judged = append(judged, Overhead{agent.ID, agent.Name, totalBytes(sure), sure})
		found.find(p, agent, sure)
		for _, file := range files {
			found.find(p, agent, p.withoutExcused(agent, p.survey.For(agent, file).Items))
		}
	}
	found.report(p)
	p.size(judged)
	for _, agent := range target.All {
		p.chainLimit(agent, docs)
		p.fileLimits(agent)
	}
	return all
}

// showsSignsOf spares a repository findings about the unobserved agent, unless it uses it.
func (p *prober) showsSignsOf(agent *target.Target) bool {
	return agent.ID != unobserved || slices.ContainsFunc(append([]string{".cursorrules"}, agent.Signs...), p.plan.Exists)
}

// withoutExcused leaves out the duplicates that serving several agents forces,
// and those that the unobserved agent may well drop by itself.
func (p *prober) withoutExcused(agent *target.Target, items []loading.Item) []loading.Item {
	var kept []loading.Item
	for _, item := range items {
		sameSource := item.Kind == loading.Instructions &&
			slices.ContainsFunc(kept, func(k loading.Item) bool { return p.sourceOf(k.Path) == p.sourceOf(item.Path) })
		isGuess := agent.ID == unobserved && (sameSource || item.Kind == loading.Skill && item.DuplicateOf != "")
		isOurs := sameSource && p.state.Outputs[item.Path] != ""
		if !item.Forced && !isGuess && !isOurs && item.When != loading.OnRequest {
			kept = append(kept, item)
		}
	}
	return kept
}

func totalBytes(items []loading.Item) int {
	total := 0
	for _, item := range items {
		total += cmp.Or(item.CutAt, item.Bytes)
	}
	return total
}

func (p *prober) size(all []Overhead) {
	if !slices.ContainsFunc(all, func(l Overhead) bool { return l.Bytes > alwaysLoadedBudget }) {
		return
	}
	heaviest := slices.MaxFunc(all, func(a, b Overhead) int { return cmp.Compare(a.Bytes, b.Bytes) })
	largest := slices.MaxFunc(heaviest.Items, func(a, b loading.Item) int { return cmp.Compare(a.Bytes, b.Bytes) })
	p.add(AlwaysLoadedSize, p.sourceOf(largest.Path), 1,
		"keep it under "+size(alwaysLoadedBudget)+" by moving detail to scoped rules or skills",
		"%s adds %s to every prompt, %s of it from this file", heaviest.Name, size(heaviest.Bytes), size(largest.Bytes))
}

func size(bytes int) string { return textfile.Size(int64(bytes)) }

func (p *prober) sourceOf(name string) string { return loading.SourceOf(p.plan, p.state, name) }

// chainLimit reports where an agent stops reading its instruction files. Any
// agent may open the repository, unless the configuration names some.
func (p *prober) chainLimit(agent *target.Target, docs []document) {
	limit := agent.Instructions.MaxBytes
	if limit == 0 || len(p.config.Targets) > 0 && !slices.Contains(p.agents, agent) {
		return
	}
	for _, doc := range docs {
		if doc.kind != instructions || p.chainSize(doc.path) <= limit {
			continue
		}
		for _, item := range p.survey.For(agent, path.Dir(doc.path)).Items {
			if item.CutAt > 0 && item.Kind != loading.Rule {
				p.add(OverLimit, p.sourceOf(item.Path), 1+strings.Count(item.Text[:item.CutAt], "\n"),
					"shorten it, or move detail to skills",
					"%s reads only the first %s of its instruction files, and stops here", agent.Name, size(limit))
			}
		}
	}
}

// chainSize adds up a file and its namesakes in the folders above.
func (p *prober) chainSize(name string) int {
	total := 0
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		text, _ := p.plan.Text(path.Join(dir, path.Base(name))) // what cannot be read adds nothing
		if total += len(text); dir == "." {
			return total
		}
	}
}

// fileLimits reports the rules and subagents that are longer than their agent allows.
func (p *prober) fileLimits(agent *target.Target) {
	limits := map[string]int{}
	if agent.Rules != nil {
		for _, dir := range agent.Rules.Dirs {
			limits[dir] = agent.Rules.MaxChars
		}
	}
	if agent.Roles != nil {
		limits[agent.Roles.Dir] = agent.Roles.MaxChars
	}
	maps.DeleteFunc(limits, func(_ string, limit int) bool { return limit == 0 })
	for dir, limit := range limits {
		files, _ := p.plan.Walk(dir) // as many as can be found
		for _, file := range files {
			if text, _ := p.plan.Text(file); path.Ext(file) == ".md" && utf8.RuneCountInString(text) > limit {
				line := 1 + strings.Count(string([]rune(text)[:limit]), "\n")
				p.add(OverLimit, file, line, "shorten or split it",
					"%s takes only %d characters of such a file, which end here", agent.Name, limit)
			}
		}
	}
}
