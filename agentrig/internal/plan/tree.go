package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// Limits on following links and walking folders.
const (
	maxLinks     = 40
	maxWalkDepth = 32
	maxWalkFiles = 100_000
)

// ErrOutside marks a path that leads out of the working tree, or into .git.
var ErrOutside = exitcode.New("outside_repository", "leads outside the repository").
	WithHint("replace the link on that path by a copy")

// Kind is what a path holds.
type Kind int

// The kinds. Special is a pipe, socket or device.
const (
	Missing Kind = iota
	Regular
	Folder
	Link
	Special
)

// node is one path of the tree as the plan would leave it. Folders are listed on first use.
type node struct {
	path     string
	kind     Kind
	parent   *node
	children map[string]*node
	folded   map[string]*node // children on disk, by lower-case name
	onDisk   Kind
	disk     *File  // read on first use
	target   string // of a link, read on first use
	change   *Change
}

func (p *Plan) abs(name string) string {
	if absolute, ok := p.mounted(name); ok {
		return absolute
	}
	return filepath.Join(p.root, filepath.FromSlash(name))
}

func (p *Plan) list(dir *node) error {
	if dir.children != nil {
		return nil
	}
	var entries []fs.DirEntry
	if dir.onDisk == Folder {
		var err error
		if entries, err = os.ReadDir(p.abs(dir.path)); err != nil {
			return err
		}
	}
	dir.children = make(map[string]*node, len(entries))
	for _, entry := range entries {
		kind := kindOf(entry.Type())
		child := &node{path: join(dir.path, entry.Name()), kind: kind, onDisk: kind, parent: dir}
		if strings.HasSuffix(entry.Name(), tempSuffix) {
			p.leftovers = append(p.leftovers, child.path)
			continue
		}
		dir.children[entry.Name()] = child
	}
	p.mount(dir)
	return nil
}

func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

func kindOf(mode fs.FileMode) Kind {
	switch {
	case mode.IsRegular():
		return Regular
	case mode.IsDir():
		return Folder
	case mode&(fs.ModeSymlink|fs.ModeIrregular) != 0: // Windows junctions are irregular
		return Link
	}
	return Special
}

// child returns the node for a name in dir, which is Missing if there is none.
func (p *Plan) child(dir *node, name string) (*node, error) {
	if err := p.list(dir); err != nil {
		return nil, err
	}
	found := dir.children[name]
	if found == nil {
		found = p.otherCase(dir, name)
	}
	if found == nil {
		found = &node{path: join(dir.path, name), parent: dir}
		dir.children[name] = found
	}
	return found, nil
}

// otherCase finds the entry that a name stands for where the file system ignores letter case.
func (p *Plan) otherCase(dir *node, name string) *node {
	if dir.folded == nil {
		dir.folded = map[string]*node{}
		for name, child := range dir.children {
			dir.folded[strings.ToLower(name)] = child
		}
	}
	twin := dir.folded[strings.ToLower(name)]
	if twin == nil {
		return nil
	}
	if !fspath.Taken(p.abs(join(dir.path, name))) {
		return nil
	}
	return twin
}

// find walks to a path, following each link on the way, and the last one if asked.
func (p *Plan) find(name string, followLast bool) (*node, error) {
	at, rest, links := p.top, p.unaliased(name), 0
	for rest != "" {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		next, err := p.step(at, step)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if next.kind != Link || rest == "" && !followLast {
			at = next
			continue
		}
		if links++; links > maxLinks {
			return nil, textfile.LinkLoop(name)
		}
		if next.target == "" {
			if next.target, err = p.linkTarget(next); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		at, rest = p.top, strings.TrimSuffix(next.target+"/"+rest, "/")
	}
	return at, nil
}

func (p *Plan) step(at *node, name string) (*node, error) {
	switch {
	case name == "" || name == ".":
		return at, nil
	case name == ".." && at.parent != nil:
		return at.parent, nil
	case leavesTree(name):
		return nil, ErrOutside
	}
	return p.child(at, name)
}

// leavesTree reports whether a part of a path may lead out of the working tree.
func leavesTree(name string) bool {
	return name == ".." || strings.EqualFold(name, ".git") || filepath.Separator != '/' && strings.ContainsAny(name, `\:`)
}

// linkTarget returns where a link points, as a path from the root that may still hold links.
func (p *Plan) linkTarget(link *node) (string, error) {
	target, err := os.Readlink(p.abs(link.path))
	if staged, found, readErr := p.fromIndex(link.path); found {
		target, err = string(staged.Data), readErr
	}
	if err != nil {
		return "", err
	}
	if _, inMount := p.mounted(link.path); inMount && !filepath.IsAbs(target) {
		target = filepath.Join(p.abs(link.parent.path), target) // above a mount is not the root
	}
	if !filepath.IsAbs(target) {
		return link.parent.path + "/" + filepath.ToSlash(target), nil
	}
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	if target, err = p.NameOf(target); err != nil {
		return "", ErrOutside
	}
	return target, nil
}

// Resolve returns the path that name stands for once links are followed. It need not exist.
func (p *Plan) Resolve(name string) (string, error) {
	found, err := p.find(name, true)
	if err != nil {
		return "", err
	}
	return found.path, nil
}

// Kind returns what is at name once links are followed. What cannot be reached is Missing.
func (p *Plan) Kind(name string) Kind {
	found, err := p.find(name, true)
	if err != nil {
		return Missing
	}
	return found.kind
}

// Exists reports whether anything is at name.
func (p *Plan) Exists(name string) bool { return p.Kind(name) != Missing }

// IsLink reports whether name itself is a link.
func (p *Plan) IsLink(name string) bool {
	found, err := p.find(name, false)
	return err == nil && found.kind == Link
}

// List returns the sorted names in a folder, and none if name is not one.
func (p *Plan) List(name string) ([]string, error) {
	dir, err := p.find(name, true)
	if err != nil || dir.kind != Folder {
		return nil, err
	}
	if err := p.list(dir); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(dir.children)), func(name string) bool {
		return dir.children[name].kind == Missing
	}), nil
}

// Walk returns the paths of the files below a folder, in order. It follows links that
// stay in the repository, and leaves a note about each one that does not.
func (p *Plan) Walk(name string) ([]string, error) {
	var files []string
	visited := 0 // folders count too: links can lead into the same ones over and over
	var visit func(name string, above []*node) error
	visit = func(name string, above []*node) error {
		found, err := p.find(name, true)
		switch visited++; {
		case errors.Is(err, ErrOutside) && path.Base(name) == ".git":
			return nil
		case errors.Is(err, ErrOutside):
			p.Note(Note{Path: name, Message: "not read, because the link leads outside the repository"})
			return nil
		case err != nil:
			return err
		case len(above) > maxWalkDepth || visited > maxWalkFiles:
			return exitcode.New("too_large", "%s: past the limit of %d folder levels or %d files", name,
				maxWalkDepth, maxWalkFiles).
				WithHint("move what is no rule or skill out of that folder")
		case found.kind == Regular && len(above) > 0:
			files = append(files, name)
		case found.kind == Special:
			p.Note(Note{Path: name, Message: "not read, because it is not a regular file"})
		case found.kind == Missing && len(above) > 0:
			p.Note(Note{Path: name, Message: "not read, because the link leads to no file"})
		}
		if found.kind != Folder || slices.Contains(above, found) {
			return nil
		}
		names, err := p.List(name)
		for i := 0; err == nil && i < len(names); i++ {
			err = visit(name+"/"+names[i], append(above, found))
		}
		return err
	}
	err := visit(name, nil)
	return files, err
}
