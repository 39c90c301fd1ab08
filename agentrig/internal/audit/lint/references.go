package lint

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// projectFolders are so usual that a file under one is meant to be in this repository.
var projectFolders = []string{".", "src", "scripts", "docs", "test", "tests", "cmd", "internal"}

// A suspect is a finding that stands unless git ignores one of the places
// where the file could be: builds and local set-up make such files.
type suspect struct {
	finding.Finding
	places []string
}

// references checks all that the documents tell an agent to open or run.
func (p *prober) references(docs []document) {
	const reach = 8 // references to either side, among which another way to install is sought
	inPrompts, excused := map[string][]suspect{}, map[string]bool{}
	for _, doc := range docs {
		all := findReferences(doc.text)
		if doc.kind == prompt && p.isForAnyProject(doc, all) {
			all = slices.DeleteFunc(all, func(m reference) bool {
				return (m.Kind == pathReference || m.Kind == commandReference) && !m.says(asMadeLater)
			})
		}
		for i, m := range all {
			s, ok := p.suspect(doc, m, all[max(0, i-reach):min(len(all), i+reach)])
			switch s.Path, s.Line = doc.path, m.Line; {
			case !ok:
			case m.mayBeAbsent():
				excused[m.Target] = excused[m.Target] || m.says(asMadeLater)
			case doc.kind == prompt && m.Runner == "" && m.Kind != installReference:
				inPrompts[m.Target] = append(inPrompts[m.Target], s)
			default:
				p.suspects = append(p.suspects, s)
			}
		}
	}
	// One command or subagent often reads the file that another is told to write.
	for target, suspects := range inPrompts {
		if !excused[target] {
			p.suspects = append(p.suspects, suspects...)
		}
	}
}

// isForAnyProject reports whether a text names several paths that this repository lacks, and next to none that it has.
// Commands and subagents that come with a framework are full of such samples.
func (p *prober) isForAnyProject(doc document, references []reference) bool {
	const fewestMissing = 3
	missing, present := map[string]bool{}, map[string]bool{}
	for _, m := range references {
		if m.Kind != pathReference || m.hasLine || isWorkingFile(m.Target) || isOutput(m.Target) {
			continue
		}
		if _, absent := p.places(doc, m.Target); !absent {
			present[m.Target] = true
		} else if p.anchored(doc, m.Target) && !p.endsSomePath(m.Target) && !m.says(asMadeLater) {
			missing[m.Target] = true
		}
	}
	return len(missing) >= fewestMissing && len(missing) > 2*len(present)
}

// confirmSuspects asks git about them all at once.
func (p *prober) confirmSuspects(ctx context.Context) {
	var places []string
	for _, s := range p.suspects {
		places = append(places, s.places...)
	}
	ignored := p.plan.Ignored(ctx, places)
	for _, s := range p.suspects {
		if !slices.ContainsFunc(s.places, func(place string) bool { return ignored[place] }) {
			p.findings = append(p.findings, s.Finding)
		}
	}
}

func (p *prober) suspect(doc document, m reference, neighbours []reference) (suspect, bool) {
	switch {
	case doc.kind == prompt && (m.hasLine || isWorkingFile(m.Target)): // with a line, it is from a sample report
		return suspect{}, false
	case m.Kind == linkReference || m.Kind == importReference:
		return p.link(doc, m)
	case m.Kind == pathReference:
		// In another script the words that would excuse it cannot be read, so it takes a sign that it moved.
		s, missing := p.path(doc, m.Target)
		return s, missing && (!m.says(inOtherScript) || len(p.tree.Namesakes(m.Target)) > 0)
	case doc.kind == skill: // skills are often written for any project
		return suspect{}, false
	case doc.kind == prompt && m.Kind == commandReference && len(p.commandsOf(m.Runner).names) == 0:
		return suspect{}, false // so is a prompt that names a runner which this one lacks
	case m.Kind == installReference:
		f, wrong := p.install(m, neighbours)
		return suspect{Finding: f}, wrong
	}
	f, missing := p.command(m)
	return suspect{Finding: f}, missing
}

// isWorkingFile reports whether a path is of the kind in which commands and subagents keep their
// notes and state: a hidden or personal file, or one in a hidden folder that is no agent's.
func isWorkingFile(name string) bool {
	first, _, _ := strings.Cut(path.Clean(name), "/")
	isAgents := first == ".agents" || first == ".agentrig" || first == ".." ||
		slices.ContainsFunc(agent.All, func(a *agent.Agent) bool { return slices.Contains(a.Signs, first) })
	return strings.HasPrefix(first, ".") && !isAgents || strings.HasPrefix(path.Base(name), ".") ||
		strings.Contains(name, ".local.")
}

// places returns where target could be, if none of those places holds it:
// beside the document, in the subfolder that it belongs to, or at the root of the repository.
func (p *prober) places(doc document, target string) (places []string, missing bool) {
	for _, dir := range slices.Compact([]string{path.Dir(doc.path), path.Clean(doc.base), "."}) {
		place := path.Join(dir, strings.TrimPrefix(target, "/"))
		if !filepath.IsLocal(place) {
			continue
		}
		if p.tree.Exists(place) || p.plan.Exists(place) || p.tree.Opaque(place) {
			return nil, false
		}
		// Git can tell that a missing folder is ignored only from a path inside it.
		places = append(places, place, place+"/file")
	}
	return places, len(places) > 0
}

func (p *prober) link(doc document, m reference) (suspect, bool) {
	places, missing := p.places(doc, m.Target)
	// A link such as /docs/intro is a page of a web site.
	if !missing || path.IsAbs(m.Target) && path.Ext(m.Target) == "" {
		return suspect{}, false
	}
	what := "the link to " + strings.TrimPrefix(m.Target, "/")
	if m.Kind == importReference {
		// In prose, @name.md is also just a way to name a file.
		if p.endsSomePath(m.Target) && doc.kind != instructions {
			return suspect{}, false
		}
		what = "the import @" + m.Target
	}
	return suspect{newFinding(BrokenLink, "", 0, what+" leads nowhere", p.pathFix(m.Target)), places}, true
}

func (p *prober) path(doc document, target string) (suspect, bool) {
	places, missing := p.places(doc, target)
	if !missing || isOutput(target) || !p.anchored(doc, target) || p.endsSomePath(target) {
		return suspect{}, false
	}
	return suspect{newFinding(MissingPath, "", 0, target+" does not exist", p.pathFix(target)), places}, true
}

var outputFolders = []string{"reports", "results", "screenshots", "logs", "output", "tmp", "memory", "sessions"}

// isOutput reports whether a path is where runs leave their results. Code in such a folder is not.
func isOutput(name string) bool {
	return slices.Contains([]string{"", ".md", ".json", ".log", ".png", ".html"}, path.Ext(name)) &&
		slices.ContainsFunc(strings.Split(name, "/"), func(folder string) bool {
			return slices.Contains(outputFolders, folder)
		})
}

// anchored reports whether target is surely meant as a path in this
// repository, and not as a package, a branch or a media type.
func (p *prober) anchored(doc document, target string) bool {
	first, _, _ := strings.Cut(path.Clean(target), "/")
	beside := p.tree.IsDir(path.Join(path.Dir(doc.path), first))
	switch {
	case first == ".." || first == ".git":
		return false
	case doc.kind == skill:
		return beside
	case path.Ext(target) == "":
		// A bare name such as pkg/cache/lru may be a package of some other project.
		parent := path.Dir(path.Clean(target))
		return parent != "." && (p.tree.IsDir(parent) || p.tree.IsDir(path.Join(path.Dir(doc.path), parent)))
	case beside || p.tree.IsDir(first):
		return true
	}
	written, _, _ := strings.Cut(target, "/")
	return slices.Contains(projectFolders, written)
}

// endsSomePath reports whether target is short for a path that exists: people
// leave out leading folders and extensions, and add a symbol's name.
func (p *prober) endsSomePath(target string) bool {
	want := "/" + path.Clean(target)
	owner := strings.TrimSuffix(want, path.Ext(want))
	return slices.ContainsFunc(p.tree.Namesakes(target), func(name string) bool {
		full := "/" + name
		bare := strings.TrimSuffix(full, path.Ext(full))
		symbol := strings.HasSuffix(bare, owner) && isSymbol(path.Ext(want))
		return (strings.HasSuffix(full, want) || strings.HasSuffix(bare, want) || symbol) && p.tree.Exists(name)
	})
}

// isSymbol tells the end of pkg/log.Printf or app/db.connect from an extension.
func isSymbol(ext string) bool { return len(ext) > len(".json") || ext != strings.ToLower(ext) }

func (p *prober) pathFix(target string) string {
	var same []string
	for _, name := range p.tree.Namesakes(target) {
		if strings.EqualFold(path.Base(name), path.Base(target)) && p.tree.Exists(name) {
			same = append(same, name)
		}
	}
	if len(same) == 1 {
		return "correct the path (did it move to " + same[0] + "?), or remove it"
	}
	return "correct the path, or remove it"
}
