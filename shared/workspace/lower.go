package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// lowerDir, in a base's folder, holds the .git that layers show. It is made when the first layer is, and its
// presence says that the tree is fit to be shown too. The number is the version of that arrangement.
const lowerDir = "lower-1"

// lower is what the layers of one base share.
type lower struct {
	sync.Mutex
	ready bool
	// relocated holds the installed files that each layer needs its own version of, and their folders.
	relocated []entry
	commit    *sharedCommit
}

func (b *Base) lowerGit() string { return filepath.Join(b.dir, lowerDir) }

// prepare does not remember a failure, since a full disk may have room later.
func (l *lower) prepare(b *Base) (relocated []entry, err error) {
	l.Lock()
	defer l.Unlock()
	if l.ready {
		return l.relocated, nil
	}
	if err := b.buildLower(); err != nil {
		return nil, err
	}
	needed := map[string]bool{".": true}
	for _, e := range b.listing.Installed {
		for name := e.Path; e.Relocate && !needed[name]; name = path.Dir(name) {
			needed[name], l.relocated = true, append(l.relocated, b.byPath[name])
		}
	}
	slices.SortFunc(l.relocated, func(a, b entry) int { return strings.Compare(a.Path, b.Path) })
	l.ready = true
	return l.relocated, nil
}

// buildLower makes lowerDir, whole or not at all. Like the copying, it cannot be interrupted.
func (b *Base) buildLower() error {
	if fspath.Exists(b.lowerGit()) {
		return nil
	}
	lock := flock.New(b.lowerGit() + lockSuffix)
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // Nothing was written to it.
	if fspath.Exists(b.lowerGit()) {
		return nil
	}
	// The git of a killed process may still be writing to its draft, so each has its own.
	killed, _ := filepath.Glob(filepath.Join(b.dir, ".draft-*")) // A name that is a bad pattern keeps its leftovers.
	for _, dir := range killed {
		Discard(dir)
	}
	draft, err := os.MkdirTemp(b.dir, ".draft-")
	if err != nil {
		return err
	}
	defer Discard(draft)
	if err := b.tidyTree(); err != nil {
		return err
	}
	if err := b.writeLooseRepository(filepath.Join(draft, ".git")); err != nil {
		return err
	}
	if err = os.Chmod(draft, 0o755); err == nil && !b.temporary {
		err = flush(draft) // Nothing checks these files later, so a power cut must not leave them empty.
	}
	if err != nil {
		return err
	}
	return os.Rename(draft, b.lowerGit())
}

// tidyTree makes the tree what a copy of it would be: without the repositories and special files that Setup left,
// and writable. It also ages new files, since git and Python count in seconds: within a file's own second, they
// would miss an edit that keeps its size.
func (b *Base) tidyTree() error {
	root, past := b.tree()+string(filepath.Separator), time.Now().Add(-2*time.Second)
	return filepath.WalkDir(root, func(at string, d fs.DirEntry, err error) error {
		if err != nil || at == root {
			return err
		}
		e, listed := b.byPath[filepath.ToSlash(at[len(root):])]
		if !listed {
			if err := Remove(at); err != nil || !d.IsDir() {
				return err
			}
			return fs.SkipDir
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		if !e.Installed && info.Mode().IsRegular() && info.ModTime().After(past) {
			if err := os.Chtimes(at, time.Time{}, past); err != nil {
				return err
			}
		}
		if e.Mode == Symlink || info.Mode()&0o600 == 0o600 {
			return nil
		}
		return os.Chmod(at, info.Mode().Perm()|0o600)
	})
}

// writeLooseRepository writes the base's repository with each object in a file of its own, so that a layer can hide
// single ones. Its index knows the tree's files by their times and inodes, so "git status" reads none of them.
func (b *Base) writeLooseRepository(repo string) error {
	ctx := context.Background()
	var packs []entry
	rest := slices.DeleteFunc(slices.Clone(b.listing.Git), func(e entry) bool {
		if path.Ext(e.Path) == ".pack" {
			packs = append(packs, e)
		}
		return path.Dir(e.Path) == "objects/pack"
	})
	template := filepath.Join(b.dir, gitDir)
	if err := (copier{from: template, to: repo}).copy(rest); err != nil {
		return err
	}
	if err := initRepository(repo, nil); err != nil { // An older template lacks some of the settings.
		return err
	}
	for _, e := range packs {
		pack, err := os.Open(e.in(template))
		if err != nil {
			return err
		}
		unpack := ownGit(ctx, repo, b.tree(), "-c", "core.looseCompression=1", "unpack-objects", "-q")
		unpack.Stdin = pack
		if err := errors.Join(git.Run(unpack), pack.Close()); err != nil {
			return err
		}
	}
	return git.Run(ownGit(ctx, repo, b.tree(), "update-index", "-q", "--index-version=2", "--refresh"))
}
