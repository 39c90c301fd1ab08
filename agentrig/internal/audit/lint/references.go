package lint

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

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
func (p *prober) references(ctx context.Context, docs []document) {
	var suspects []suspect
	var places []string
	for _, doc := range docs {
		for _, m := range findReferences(doc.text) {
			if s, ok := p.suspect(doc, m); ok && !m.mayBeAbsent() {
				s.Path, s.Line = doc.path, m.Line
				suspects, places = append(suspects, s), append(places, s.places...)
			}
		}
	}
	ignored := p.plan.Ignored(ctx, places)
	for _, s := range suspects {
		if !slices.ContainsFunc(s.places, func(place string) bool { return ignored[place] }) {
			p.findings = append(p.findings, s.Finding)
		}
	}
}

func (p *prober) suspect(doc document, m reference) (suspect, bool) {
	switch {
	case m.Kind == linkReference || m.Kind == importReference:
		return p.link(doc, m)
	case m.Kind == pathReference:
		return p.path(doc, m.Target)
	case doc.kind == skill: // skills are often written for any project
		return suspect{}, false
	}
	f, missing := p.command(m)
	return suspect{Finding: f}, missing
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
	if !missing || !p.anchored(doc, target) || p.endsSomePath(target) {
		return suspect{}, false
	}
	return suspect{newFinding(MissingPath, "", 0, target+" does not exist", p.pathFix(target)), places}, true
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
