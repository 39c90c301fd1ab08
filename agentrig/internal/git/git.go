// Package git asks the user's git the few things that agentrig needs from it.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/gitignore"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// Files returns the files that git tracks or would track. Outside a repository there are none.
func Files(ctx context.Context, root string) []string {
	files, _ := git.Records(git.New(ctx, root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
	return files
}

// Ignored returns those of the paths that git ignores. Outside a repository there are none.
// Tracked files are never ignored. If git cannot read the repository, that becomes the plan's Fault.
func Ignored(ctx context.Context, p *plan.Plan, paths []string) map[string]bool {
	// git refuses the whole list if one path passes through a link.
	askedFor := map[string][]string{}
	for _, path := range paths {
		if resolved, err := p.Resolve(path); err == nil {
			askedFor[resolved] = append(askedFor[resolved], path)
		}
	}
	candidates, err := gitignore.Match(ctx, p.Root(), slices.Collect(maps.Keys(askedFor)))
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

// WouldIgnore returns those of the paths that git would ignore if root were a repository of its own.
func WouldIgnore(ctx context.Context, root string, paths []string) ([]string, error) {
	empty, remove, err := newScratch(gitScratch)
	if err != nil {
		return nil, err
	}
	defer remove()
	if err := git.Run(git.New(ctx, empty, "init", "--quiet", "--bare", "--template=")); err != nil {
		return nil, err
	}
	return gitignore.MatchAlone(ctx, empty, root, paths)
}

// Committed returns the files as they are in the last commit. One that is not there is nil.
func Committed(ctx context.Context, root string, paths ...string) map[string][]byte {
	files := map[string][]byte{}
	for _, path := range paths {
		files[path] = nil
	}
	asked := slices.DeleteFunc(slices.Collect(maps.Keys(files)), func(path string) bool {
		return strings.ContainsAny(path, "\r\n")
	})
	cmd := git.New(ctx, root, "cat-file", "--buffer", "--batch=%(objecttype) %(objectsize)")
	cmd.Stdin = strings.NewReader("HEAD:./" + strings.Join(asked, "\nHEAD:./") + "\n")
	rest, _ := cmd.Output() // outside a repository, nothing is committed
	for _, path := range asked {
		var header []byte
		header, rest, _ = bytes.Cut(rest, []byte("\n"))
		kind, size := "", 0
		if _, err := fmt.Sscan(string(header), &kind, &size); err != nil || bytes.HasPrefix(header, []byte("HEAD:")) ||
			size >= len(rest) {
			continue // git repeats the name of what it lacks
		}
		if kind == "blob" {
			files[path] = rest[:size:size]
		}
		rest = rest[size+1:]
	}
	return files
}

// MergeFile merges the changes from base to theirs into ours. Where the two
// disagree the result has the lines of both, without markers, and is not clean.
func MergeFile(ctx context.Context, base, ours, theirs string) (merged string, clean bool, err error) {
	dir, remove, err := newScratch(mergeScratch)
	if err != nil {
		return "", false, err
	}
	defer remove()
	for name, text := range map[string]string{"base": base, "ours": ours, "theirs": theirs} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return "", false, err
		}
	}
	out, err := git.New(ctx, dir, "merge-file", "-p", "ours", "base", "theirs").Output()
	clean = err == nil
	if !clean {
		out, err = git.New(ctx, dir, "merge-file", "-p", "--union", "ours", "base", "theirs").Output()
	}
	if err != nil {
		return "", false, exitcode.New("git_failed", "git merge-file: %w", errors.Join(ctx.Err(), err)).
			WithHint("check that git is installed")
	}
	return string(out), clean, nil
}
