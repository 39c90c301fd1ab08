package plan

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// Home is a user's home folder, laid out so that a plan can treat it as it does a repository.
type Home struct {
	Dir string
	// Mounts holds the folders that lie elsewhere, each by the name that it has at the top of the plan.
	Mounts map[string]string
	// Kept holds the absolute paths of the folders that stay when their last file is removed.
	Kept []string
	// Aliases holds, for a path that a repository has, the path that stands for it here.
	Aliases map[string]string
}

// OpenHome is Open for a home folder.
func OpenHome(home Home) (*Plan, error) { return noteInterrupted(open(home.Dir, &home)) }

// OpenHomeLocked is OpenLocked for a home folder.
func OpenHomeLocked(ctx context.Context, home Home, waiting func()) (*Plan, error) {
	return openLocked(ctx, home.Dir, &home, waiting)
}

// IsPersonal reports whether the plan is for a home folder, and not for a repository.
func (p *Plan) IsPersonal() bool { return p.home != nil }

// mounted returns the absolute path for a name at or below a mount.
func (p *Plan) mounted(name string) (string, bool) {
	if p.home == nil {
		return "", false
	}
	top, rest, _ := strings.Cut(name, "/")
	dir, ok := p.home.Mounts[top]
	return filepath.Join(dir, filepath.FromSlash(rest)), ok
}

func (p *Plan) isKept(name string) bool {
	return p.home != nil && slices.Contains(p.home.Kept, p.abs(name))
}

// mount adds the mounts to the listing of the top folder, in place of any links to them.
func (p *Plan) mount(dir *node) {
	if p.home == nil || dir != p.top {
		return
	}
	for name, place := range p.home.Mounts {
		kind := Missing
		if fspath.IsDir(place) {
			kind = Folder
		}
		dir.children[name] = &node{path: name, kind: kind, onDisk: kind, parent: dir}
	}
}

func (p *Plan) unaliased(name string) string {
	if p.home == nil {
		return name
	}
	for alias, to := range p.home.Aliases {
		if rest, ok := strings.CutPrefix(name, alias); ok && (rest == "" || rest[0] == '/') {
			return to + rest
		}
	}
	return name
}

// NameOf returns the plan's name for an absolute path without links, which starts with ".." if the plan has none.
func (p *Plan) NameOf(absolute string) (string, error) {
	if p.home != nil && !fspath.Holds(p.root, absolute) {
		for name, dir := range p.home.Mounts {
			if below, err := filepath.Rel(dir, absolute); err == nil && fspath.Holds(dir, absolute) {
				return filepath.ToSlash(filepath.Join(name, below)), nil
			}
		}
	}
	name, err := filepath.Rel(p.root, absolute)
	return filepath.ToSlash(name), err
}

// Mention returns a path as a text for agents has to name it. Those of a home folder are read from any repository.
func (p *Plan) Mention(name string) string {
	if p.home == nil {
		return name
	}
	if absolute, ok := p.mounted(name); ok && name[0] == '$' {
		return filepath.ToSlash(absolute)
	}
	return "~/" + p.unaliased(name)
}
