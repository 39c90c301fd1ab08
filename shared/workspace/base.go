// Package workspace makes throwaway copies of a source tree and finds what was
// changed in them.
//
// A copy is a git repository of one commit, for the agent's convenience only.
// Changes are found by comparing files with the base, so nothing that an agent
// does to .git, its config or attributes has any effect, and no link is ever
// followed. Ignore files matter only to changes that are too large for a diff.
// Short of that, making and comparing copies starts no process.
package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// A base's folder holds the tree, the template of .git, and a listing of both.
const (
	treeDir     = "tree"
	gitDir      = "git"
	listingFile = "base.json"

	listingVersion = 1
)

// A Base is the state that workspaces start from. It never changes, and is safe
// for concurrent use.
type Base struct {
	dir     string
	listing listing
	byPath  map[string]entry // Tracked and Installed
	lower   *lower
	// temporary is as in [Recipe].
	temporary bool
}

type listing struct {
	Version int      `json:"version"`
	Commit  string   `json:"commit"`
	Tags    []string `json:"tags,omitempty"`
	// SetupDir is where the tree was when Setup ran.
	SetupDir  string  `json:"setup_dir"`
	Tracked   []entry `json:"tracked"`
	Installed []entry `json:"installed"`
	Git       []entry `json:"git"`
}

// A Recipe says how to make a base.
type Recipe struct {
	// Fill writes the files of the commit into an empty folder.
	Fill func(dir string) error
	// Setup, if set, then installs dependencies there. What it adds is in every
	// copy, but in no commit and no diff. Builds ask git for their version and
	// their files, so while it runs, dir is a repository of that one commit.
	Setup func(dir string) error
	// Portable, if set, knows files from Setup that do not name their folder, which spares reading them.
	Portable func(path string) bool
	// Tags are put on the commit, for Setup and in each workspace; see [VersionTags].
	Tags []string
	// Temporary marks a base that no later process opens, so that nothing waits for it to reach the disk.
	Temporary bool
}

// Build makes a base in dir, which appears whole or not at all. If another
// process has built it meanwhile, that one is returned.
func Build(ctx context.Context, dir string, recipe Recipe) (*Base, error) {
	if setup := recipe.Setup; setup != nil {
		recipe.Setup = func(tree string) error { return inRepository(ctx, tree, recipe.Tags, setup) }
	}
	return build(ctx, dir, recipe)
}

// inRepository makes tree a git repository for as long as do takes.
func inRepository(ctx context.Context, tree string, tags []string, do func(tree string) error) error {
	files, err := scan(tree)
	if err != nil {
		return err
	}
	repo := filepath.Join(tree, ".git")
	if _, err := commit(ctx, repo, tree, listing{Tracked: files, Tags: tags}); err != nil {
		return err
	}
	if err := do(tree); err != nil {
		return err
	}
	return Remove(repo)
}

func build(ctx context.Context, dir string, recipe Recipe) (*Base, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), ".draft-")
	if err != nil {
		return nil, err
	}
	defer Discard(draft)

	list, err := recipe.follow(filepath.Join(draft, treeDir))
	if err != nil {
		return nil, err
	}
	if list.Commit, err = commit(ctx, filepath.Join(draft, gitDir), filepath.Join(draft, treeDir), list); err != nil {
		return nil, err
	}
	if list.Git, err = scan(filepath.Join(draft, gitDir)); err != nil {
		return nil, err
	}
	data, err := json.Marshal(list)
	if err != nil {
		return nil, err
	}
	swap := safefile.Swap{Perm: 0o644, Durable: !recipe.Temporary}
	if err := swap.Write(filepath.Join(draft, listingFile), data); err != nil {
		return nil, err
	}
	_ = os.Remove(dir) // An empty folder may be in the way.
	if err := os.Rename(draft, dir); errors.Is(err, fs.ErrExist) {
		return Open(dir)
	} else if err != nil {
		return nil, err
	}
	b := newBase(dir, list)
	b.temporary = recipe.Temporary
	return b, nil
}

func newBase(dir string, list listing) *Base {
	return &Base{dir: dir, listing: list, byPath: index(list.Tracked, list.Installed), lower: new(lower)}
}

func (r Recipe) follow(tree string) (listing, error) {
	list := listing{Version: listingVersion, SetupDir: tree, Tags: r.Tags}
	if err := os.Mkdir(tree, 0o755); err != nil {
		return list, err
	}
	if err := r.Fill(tree); err != nil {
		return list, err
	}
	filled, err := scan(tree)
	if err != nil || r.Setup == nil {
		list.Tracked = filled
		return list, err
	}

	if err := r.Setup(tree); err != nil {
		return list, err
	}
	all, err := scan(tree)
	if err != nil {
		return list, err
	}
	before := index(filled)
	for _, e := range all {
		if old, ok := before[e.Path]; ok && old.isDir() == e.isDir() {
			list.Tracked = append(list.Tracked, e)
			continue
		}
		e.Installed = true
		list.Installed = append(list.Installed, e)
	}
	return list, inBatches(list.Installed, func(batch []entry) (err error) {
		for i := 0; i < len(batch) && err == nil; i++ {
			if r.Portable == nil || !r.Portable(batch[i].Path) {
				batch[i].Relocate, err = batch[i].containsPath(tree)
			}
		}
		return err
	})
}

// Open returns the base that Build left in dir. If there is none, or only a
// damaged one, which it removes, the error matches fs.ErrNotExist.
func Open(dir string) (*Base, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(dir, listingFile))
	if err != nil {
		return nil, err
	}
	var list listing
	if err := json.Unmarshal(data, &list); err != nil {
		return nil, exitcode.New("cache_damaged", "%s is damaged: %w", dir, err).
			WithHint("delete that folder, which is only a cache")
	}
	if list.Version != listingVersion {
		return nil, exitcode.New("cache_too_new", "%s was made by a newer release", dir).
			WithHint("upgrade, or delete that folder, which is only a cache")
	}
	b := newBase(dir, list)
	flushed := fspath.Exists(b.lowerGit()) // That spares a look at each of the dependencies.
	if !intact(b.tree(), b.listing.Tracked) || !flushed && !intact(b.tree(), b.listing.Installed) ||
		!intact(filepath.Join(dir, gitDir), b.listing.Git) {
		return nil, errors.Join(fs.ErrNotExist, Remove(dir))
	}
	return b, nil
}

// intact notices the files that a power cut has left empty or missing.
func intact(root string, entries []entry) bool {
	return !slices.ContainsFunc(entries, func(e entry) bool {
		info, err := os.Lstat(e.in(root))
		return err != nil || !e.isDir() && info.Size() != e.Size
	})
}

// Commit returns the id of the workspaces' commit. It depends only on the files.
func (b *Base) Commit() string { return b.listing.Commit }

// Paths returns the commit's files, as slash-separated paths.
func (b *Base) Paths() []string {
	var paths []string
	for _, e := range b.listing.Tracked {
		if !e.isDir() {
			paths = append(paths, e.Path)
		}
	}
	return paths
}

// Has reports whether every copy holds the file or folder at path.
func (b *Base) Has(path string) bool {
	_, ok := b.byPath[path]
	return ok
}

// File returns a file of the commit, or nil if it has none at path.
func (b *Base) File(path string) (*File, error) {
	e, ok := b.byPath[path]
	if !ok || e.Installed || e.isDir() {
		return nil, nil
	}
	return e.read(b.tree())
}

func (b *Base) tree() string { return filepath.Join(b.dir, treeDir) }

// Checkout makes a workspace in dir, which is new or empty.
func (b *Base) Checkout(dir string) error {
	if err := b.Copy(dir); err != nil {
		return err
	}
	return copier{from: filepath.Join(b.dir, gitDir), to: filepath.Join(dir, ".git")}.copy(b.listing.Git)
}

// Copy is Checkout without the git repository. Where installed files name the
// base's folder, as an editable Python install does, they name dir instead.
func (b *Base) Copy(dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	c := copier{from: b.tree(), to: dir, oldDir: b.listing.SetupDir}
	if err := c.copy(b.listing.Tracked); err != nil || len(b.listing.Installed) == 0 {
		return err
	}
	return c.copy(b.listing.Installed)
}

// Derive builds in dir a base whose commit is this one's after edit.
func (b *Base) Derive(ctx context.Context, dir string, edit func(dir string) error) (*Base, error) {
	return build(ctx, dir, Recipe{
		Tags: b.listing.Tags,
		Fill: func(dir string) error {
			if err := (copier{from: b.tree(), to: dir}).copy(b.listing.Tracked); err != nil {
				return err
			}
			return edit(dir)
		},
		Setup: func(dir string) error {
			return copier{from: b.tree(), to: dir, oldDir: b.listing.SetupDir}.copy(b.listing.Installed)
		},
	})
}

// installedRoots returns the outermost paths that Setup added.
func (l listing) installedRoots() []string {
	installed := index(l.Installed)
	var roots []string
	for _, e := range l.Installed {
		if _, nested := installed[path.Dir(e.Path)]; !nested {
			roots = append(roots, e.Path)
		}
	}
	return roots
}
