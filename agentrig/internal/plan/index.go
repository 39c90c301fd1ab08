package plan

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// index is git's index, for a plan that sees it in place of the disk.
type index struct {
	entries map[string]git.IndexEntry
	read    func(object string) ([]byte, error)
}

// UseIndex makes a new plan see the files as the next commit would have them. It cannot be applied.
func (p *Plan) UseIndex(ctx context.Context) error {
	entries, err := git.Staged(ctx, p.root)
	if err != nil {
		return err
	}
	p.index = &index{entries: make(map[string]git.IndexEntry, len(entries))}
	p.index.read = func(object string) (content []byte, err error) {
		err = git.ReadObjects(ctx, p.root, []string{object}, func(_ int, data []byte) error {
			content = data
			return nil
		})
		return content, err
	}
	p.top.children = map[string]*node{}
	for _, entry := range entries {
		p.index.entries[entry.Path] = entry
		at := p.top
		for name := range strings.SplitSeq(entry.Path, "/") {
			if at.children == nil {
				at.children = map[string]*node{}
			}
			if at.children[name] == nil {
				at.children[name] = &node{path: join(at.path, name), kind: Folder, onDisk: Folder, parent: at}
			}
			at = at.children[name]
		}
		switch entry.Mode {
		case git.SubmoduleMode: // a folder that is listed on disk
		case git.LinkMode:
			at.kind, at.onDisk = Link, Link
		default:
			at.kind, at.onDisk = Regular, Regular
		}
	}
	return nil
}

// errIndexPlan stops a plan from writing what it worked out from other files than those on disk.
var errIndexPlan = errors.New("a plan of the index cannot be applied")

// fromIndex returns a file, or the text of a link, that is to be read from the index and not from the disk.
func (p *Plan) fromIndex(name string) (file File, found bool, err error) {
	if p.index == nil || !p.index.entries[name].Differs {
		return File{}, false, nil
	}
	entry := p.index.entries[name]
	data, err := p.index.read(entry.Object)
	return File{Exists: true, Data: data, Executable: entry.Mode == git.ExecutableMode}, true, err
}

// FindNested is [workspace.FindNested] for the files that the plan started from.
func (p *Plan) FindNested(names, ignore []string) []string {
	if p.IsPersonal() {
		return nil // the folders of a home are no packages
	}
	if p.index == nil {
		return workspace.FindNested(p.root, names, ignore)
	}
	found := map[string]bool{}
	for file := range p.index.entries {
		dir := ""
		for name := range strings.SplitSeq(file, "/") {
			if dir != "" && slices.Contains(names, name) {
				found[path.Join(dir, name)] = true
			}
			if dir = path.Join(dir, name); !workspace.IsOwnFolder(name) || glob.Match(ignore, dir) ||
				glob.Match(ignore, dir+"/") {
				break
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}
