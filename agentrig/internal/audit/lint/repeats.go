package lint

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
)

const (
	// A shorter line repeats by chance, and less text in all costs too little to report.
	shortestLine   = 40
	smallestRepeat = 200
	// A shorter file is only a pointer, such as @AGENTS.md.
	shortestFile = 20
	// maxMeetings bounds the files for which each agent's context is worked out.
	maxMeetings = 50
)

// passages returns the lines of prose that are long enough to compare, without their list markers.
// A text is parsed once, however many agents load it.
func (p *prober) passages(text string) []string {
	all, known := p.passagesOf[text]
	if known {
		return all
	}
	for line, isCode := range mdfile.Lines(text) {
		passage := strings.TrimSpace(strings.TrimLeft(line, " \t-*+#>"))
		isProse := !isCode && !strings.HasPrefix(passage, "<!--") && !strings.HasPrefix(passage, "|")
		if isProse && len(passage) >= shortestLine {
			all = append(all, passage)
		}
	}
	p.passagesOf[text] = all
	return all
}

// filesWhereTextsMeet returns a file in the scope of each rule or subfolder
// whose text also stands elsewhere. Only there can it load twice.
func (p *prober) filesWhereTextsMeet(docs []document) []string {
	owners := map[string]int{}
	for _, doc := range docs {
		for _, passage := range p.passages(doc.rule.Body) {
			owners[passage]++
		}
		owners[doc.rule.Body]++
	}
	var files []string
	for _, doc := range docs {
		shared := owners[doc.rule.Body] > 1 || p.copied[doc.path]
		for _, passage := range p.passages(doc.rule.Body) {
			shared = shared || owners[passage] > 1
		}
		if file := p.fileInScope(doc, shared); file != "" && len(files) < maxMeetings && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

func (p *prober) fileInScope(doc document, shared bool) string {
	switch {
	case !shared:
	case doc.kind == instructions && path.Dir(doc.path) != ".":
		return path.Dir(doc.path)
	case doc.rule.Activation == source.Files:
		for _, pattern := range doc.rule.Globs {
			if file := p.example(doc, pattern); file != "" {
				return file
			}
		}
	}
	return ""
}

// A repeat is text that agents have already loaded from another file.
type repeat struct {
	bytes    int
	sample   string // where it starts
	whole    bool
	imported bool // the other file is read, and imported too
	linked   bool // one of the two is reached through a link to the rules, which no agent reads by itself
	agents   []string
}

// repeats is keyed by the file that repeats, and the one that came first.
type repeats map[[2]string]*repeat

// find notes the repeats among the items of one agent's context.
func (all repeats) find(p *prober, agent *target.Target, items []loading.Item) {
	first := map[string]int{}
	for i, item := range items {
		later, found := item.Path, map[string]*repeat{}
		if item.DuplicateOf != "" {
			found[item.DuplicateOf] = &repeat{bytes: item.Bytes, whole: true, sample: cmp.Or(p.passages(item.Text)...)}
		}
		if importer, spelled := importerOf(item, items[:i]); importer != "" && item.DuplicateOf == item.Path {
			later, found[item.Path].sample, found[item.Path].imported = importer, "@"+spelled, true
		}
		for _, passage := range p.passages(item.Text) {
			switch at, seen := first[passage]; {
			case !seen:
				first[passage] = i
			case item.DuplicateOf == "" && at != i:
				r := cmp.Or(found[items[at].Path], &repeat{sample: passage})
				r.bytes, found[items[at].Path] = r.bytes+len(passage), r
			}
		}
		for earlier, r := range found {
			r.linked = p.leadsToRules(later) || p.leadsToRules(earlier)
			all.note([2]string{p.authorOf(later, r.sample), p.authorOf(earlier, r.sample)}, r, agent.Name)
		}
	}
}

func (p *prober) leadsToRules(file string) bool {
	rules, _ := p.plan.Resolve(source.RulesDir)
	resolved, _ := p.plan.Resolve(file)
	return path.Dir(resolved) == rules
}

// authorOf returns the source of a passage in a file. That of one in a compiled block of AGENTS.md is its rule.
func (p *prober) authorOf(file, passage string) string {
	if file = p.sourceOf(file); file != source.InstructionsFile || passage == "" {
		return file
	}
	if text, _ := p.plan.Text(file); !strings.Contains(withoutCompiledBlocks(text), passage) {
		for _, rule := range p.alwaysOn {
			if strings.Contains(rule.text, passage) {
				return rule.path
			}
		}
	}
	return file
}

// importerOf returns the file that imports item, if one does, and how it spells the path.
func importerOf(item loading.Item, before []loading.Item) (importer, spelled string) {
	if item.Kind != loading.Import {
		return "", ""
	}
	for _, other := range slices.Backward(before) {
		for _, name := range mdfile.Imports(other.Text) {
			if path.Join(path.Dir(other.Path), name) == item.Path {
				return other.Path, name
			}
		}
	}
	return "", ""
}

func (all repeats) note(key [2]string, r *repeat, agent string) {
	if r.bytes < smallestRepeat && (!r.whole || r.bytes < shortestFile) {
		return
	}
	// Agents read the same two files in different orders.
	if reversed := [2]string{key[1], key[0]}; all[reversed] != nil {
		key = reversed
	}
	if all[key] = cmp.Or(all[key], r); !slices.Contains(all[key].agents, agent) {
		all[key].agents = append(all[key].agents, agent)
	}
}

func (all repeats) report(p *prober) {
	for key, r := range all {
		later, earlier, who := key[0], key[1], strings.Join(r.agents, ", ")
		fix := "keep the text in one place"
		if !p.state.IsInstalled() {
			fix += `; "agentrig init" lays the files out so that each loads once`
		}
		if !r.imported && (later == earlier || r.linked) {
			fix = `remove the link that leads the agent there, and run "agentrig compile"`
		}
		text, _ := p.plan.Text(later) // it has been read
		switch line := lineOf(text, r.sample); {
		case r.imported:
			p.add(DuplicateText, later, line, fix, "with this import, %s (%s) is loaded twice by %s", earlier,
				size(r.bytes), who)
		case later == earlier:
			p.add(DuplicateText, later, line, fix, "this file (%s) is loaded twice by %s", size(r.bytes), who)
		default:
			p.add(DuplicateText, later, line, fix, "%s of this text is also in %s, and is loaded twice by %s",
				size(r.bytes), earlier, who)
		}
	}
}
