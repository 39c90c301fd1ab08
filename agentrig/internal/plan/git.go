package plan

import (
	"context"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/git"
)

// IgnoreFile holds the rules by which git ignores files. Those of the root count as the plan has them.
const IgnoreFile = ignoreFile

// Ignored returns those of the paths that git ignores. Outside a repository there are none.
// Tracked files are never ignored. If git cannot read the repository, that becomes the plan's Fault.
func (p *Plan) Ignored(ctx context.Context, paths []string) map[string]bool {
	if p.IsPersonal() { // all of a home folder is private alike, even if git keeps some of it
		return map[string]bool{}
	}
	// git refuses the whole list if one path passes through a link.
	askedFor := map[string][]string{}
	for _, path := range paths {
		if resolved, err := p.Resolve(path); err == nil {
			askedFor[resolved] = append(askedFor[resolved], path)
		}
	}
	candidates, err := p.askIgnored(ctx, slices.Collect(maps.Keys(askedFor)))
	if p.Fault == nil {
		p.Fault = err
	}
	ignored := map[string]bool{}
	for _, resolved := range candidates {
		for _, path := range askedFor[resolved] {
			ignored[path] = true
		}
	}
	return ignored
}

// KeepGitRunning has one git answer every call of Ignored, until the plan is applied or closed.
func (p *Plan) KeepGitRunning() { p.ignores = &git.IgnoreChecker{Root: p.root} }

func (p *Plan) stopGit() {
	if p.ignores != nil {
		p.ignores.Close()
		p.ignores = nil
	}
}

func (p *Plan) askIgnored(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 || !p.IsStaged(IgnoreFile) {
		if p.ignores != nil {
			return p.ignores.Ignored(ctx, paths)
		}
		return git.Ignored(ctx, p.Root(), paths)
	}
	rules, err := p.Read(IgnoreFile)
	if err != nil {
		return nil, err
	}
	return git.IgnoredWith(ctx, p.Root(), rules.Data, paths)
}

// IsUnmerged reports whether git waits for a conflict in a file to be resolved.
func (p *Plan) IsUnmerged(ctx context.Context, name string) bool {
	resolved, err := p.Resolve(name)
	return err == nil && git.IsUnmerged(ctx, p.Root(), resolved)
}
