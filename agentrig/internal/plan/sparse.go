package plan

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// SetSkipped tells the plan which tracked files a sparse checkout does not put on disk.
func (p *Plan) SetSkipped(paths []string) { p.skipped = slices.Sorted(slices.Values(paths)) }

// IsSparse reports whether the checkout skips anything.
func (p *Plan) IsSparse() bool { return len(p.skipped) > 0 && p.index == nil }

// LeftOut returns a file at or below name that the repository has and the checkout lacks, or "".
func (p *Plan) LeftOut(name string) string {
	if !p.IsSparse() {
		return ""
	}
	name, err := p.Resolve(name)
	if err != nil {
		return ""
	}
	if _, found := slices.BinarySearch(p.skipped, name); found && !fspath.Taken(p.abs(name)) {
		return name
	}
	first, _ := slices.BinarySearch(p.skipped, name+"/")
	for _, file := range p.skipped[first:] {
		if !strings.HasPrefix(file, name+"/") {
			break
		}
		if !fspath.Taken(p.abs(file)) {
			return file
		}
	}
	return ""
}

// InRepository is Exists, but also counts what the checkout leaves out.
func (p *Plan) InRepository(name string) bool { return p.Exists(name) || p.LeftOut(name) != "" }

// Unstage drops the change that would create the file at name, if there is one.
func (p *Plan) Unstage(name string) {
	if found, err := p.find(name, true); err == nil && found.change != nil && found.onDisk == Missing {
		found.change, found.kind = nil, Missing
		p.staged = slices.DeleteFunc(p.staged, func(other *node) bool { return other == found })
	}
}
