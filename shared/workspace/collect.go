package workspace

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/git"
)

const (
	// keptShare is how much of an overfull diff stays for ignored files. Small ones may be needed, as generated code
	// is.
	keptShare = 1.0 / 16
	// An agent may write the ignore files, so their size and git's time on them are bounded.
	maxIgnoreFile = textfile.MiB
	ignoreTimeout = time.Minute
	// maxLeftOut is how many names Collect returns.
	maxLeftOut = 20
)

// Collect is Diff for an agent's work, which may lie beside build output. If the changes
// pass the limits, it leaves out the largest that git would ignore, and names the first of those.
func (b *Base) Collect(
	ctx context.Context, dir string, skip func(path string) bool,
) (diff Diff, leftOut []string, err error) {
	s, err := b.survey(dir, skip)
	if err != nil {
		return nil, nil, err
	}
	if tooLarge := b.checkLimits(s.changed); tooLarge != nil {
		ignored, err := s.ignored(ctx)
		if err != nil {
			return nil, nil, errors.Join(tooLarge, err)
		}
		leftOut = s.dropIgnored(ignored)
	}
	diff, err = s.diff()
	return diff, leftOut[:min(len(leftOut), maxLeftOut)], err
}

// dropIgnored drops ignored files from the changes, and returns the names of their bundles, the largest first.
func (s *survey) dropIgnored(ignored map[string]bool) (names []string) {
	var spare, needed []entry
	holdsWork := map[string]bool{}
	for _, e := range s.changed {
		if ignored[e.Path] {
			spare = append(spare, e)
			continue
		}
		needed = append(needed, e)
		for dir := path.Dir(e.Path); !holdsWork[dir]; dir = path.Dir(dir) {
			holdsWork[dir] = true
		}
	}
	groups := bundles(spare, func(folder string) bool { return !holdsWork[folder] && !s.base.Has(folder) })
	room := min(keptShare, 1-bundle{files: needed}.share())
	for _, group := range slices.Backward(groups) {
		if room -= group.share(); room >= 0 {
			needed = append(needed, group.files...)
		} else {
			names = append(names, group.name)
		}
	}
	s.changed = needed
	slices.Reverse(names)
	return names
}

// ignored returns the changed files that the .gitignore files name, as they were or as they are now.
// Git reads copies of those, so that it never runs in the workspace.
func (s *survey) ignored(ctx context.Context) (map[string]bool, error) {
	rules, err := s.ignoreFiles()
	if err != nil || len(rules) == 0 {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "rigkit-ignore-")
	if err != nil {
		return nil, err
	}
	defer Discard(dir)
	repo, tree := filepath.Join(dir, gitDir), filepath.Join(dir, treeDir)
	if err := errors.Join(initRepository(repo, nil), os.Mkdir(tree, 0o755), rules.Apply(tree)); err != nil {
		return nil, err
	}
	return ignoredAmong(ctx, repo, tree, s.changed)
}

// ignoredAmong returns the paths of the entries that the ignore files in tree name.
func ignoredAmong(ctx context.Context, repo, tree string, entries []entry) (map[string]bool, error) {
	const here = "./" // Without it, a name that starts with a colon is a pathspec's magic.
	var asked strings.Builder
	for _, e := range entries {
		asked.WriteString(here + e.Path + "\x00")
	}
	ctx, cancel := context.WithTimeout(ctx, ignoreTimeout)
	defer cancel()
	check := ownGit(ctx, repo, tree, "-c", "core.excludesFile="+os.DevNull, "check-ignore", "--no-index", "--stdin", "-z")
	check.Stdin = strings.NewReader(asked.String())
	names, err := git.Records(check)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return nil, nil // None is ignored.
	}
	ignored := make(map[string]bool, len(names))
	for _, name := range names {
		ignored[strings.TrimPrefix(name, here)] = true
	}
	return ignored, err
}

// ignoreFiles returns each .gitignore of the base, followed by what the workspace has made of it.
func (s *survey) ignoreFiles() (Diff, error) {
	var rules Diff
	texts := map[string]*File{}
	add := func(entries []entry, read func(entry) (*File, error)) error {
		for _, e := range entries {
			if path.Base(e.Path) != ".gitignore" || e.isDir() || e.Mode == Symlink ||
				e.Size > maxIgnoreFile || e.tooDeep() {
				continue
			}
			f, err := read(e)
			if err != nil {
				return err
			}
			if earlier := texts[e.Path]; earlier != nil {
				earlier.Data = slices.Concat(earlier.Data, []byte("\n"), f.Data)
			} else {
				texts[e.Path], rules = f, append(rules, Change{Path: e.Path, New: f})
			}
		}
		return nil
	}
	err := errors.Join(add(s.base.listing.Tracked, func(e entry) (*File, error) { return s.base.File(e.Path) }),
		add(s.changed, s.read))
	return rules, err
}
