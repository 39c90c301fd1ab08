package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// The limits of a diff.
const (
	MaxDiffBytes = 64 << 20 // of new content
	MaxDiffFiles = 20_000   // added or modified
	maxPath      = 768      // bytes, which leaves room for the folder of any copy
)

// ErrTooLarge reports changes past the limits of a diff.
var ErrTooLarge = errors.New("the changes are too large")

// A bundle is some added or modified files: one by itself, or those of a folder, whose name ends in a slash.
type bundle struct {
	name  string
	files []entry
}

func (b bundle) bytes() (total int64) {
	for _, e := range b.files {
		total += min(e.Size, 1<<44) // Sparse files could make the sum overflow.
	}
	return total
}

// share returns how much of a diff the files take up, by the limit that they come closest to.
func (b bundle) share() float64 {
	if slices.ContainsFunc(b.files, entry.tooDeep) {
		return 2
	}
	return max(float64(b.bytes())/MaxDiffBytes, float64(len(b.files))/MaxDiffFiles)
}

func (b bundle) String() string {
	size := fmt.Sprintf("%.1f MiB", float64(b.bytes())/textfile.MiB)
	if len(b.files) > 1 {
		size += fmt.Sprintf(" in %d files", len(b.files))
	}
	return fmt.Sprintf("%.100q (%s)", b.name, size)
}

func (e entry) tooDeep() bool { return len(e.Path) > maxPath }

// bundles groups each file under the outermost of its folders that whole accepts, the largest group first.
func bundles(files []entry, whole func(folder string) bool) []bundle {
	byName := map[string][]entry{}
	for _, e := range files {
		name := e.Path
		for i, c := range e.Path {
			if c == '/' && whole(e.Path[:i]) {
				name = e.Path[:i+1]
				break
			}
		}
		byName[name] = append(byName[name], e)
	}
	var all []bundle
	shares := map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		b := bundle{name, byName[name]}
		all, shares[name] = append(all, b), b.share()
	}
	slices.SortStableFunc(all, func(a, b bundle) int { return cmp.Compare(shares[b.name], shares[a.name]) })
	return all
}

// checkLimits returns an ErrTooLarge that names the files to blame, if the changed files do not fit a diff.
func (b *Base) checkLimits(changed []entry) error {
	if (bundle{files: changed}).share() <= 1 {
		return nil
	}
	if i := slices.IndexFunc(changed, entry.tooDeep); i >= 0 {
		return fmt.Errorf("%w: the path that starts %.100q has more than %d bytes", ErrTooLarge, changed[i].Path, maxPath)
	}
	groups := bundles(changed, func(folder string) bool { return !b.Has(folder) })
	var largest []string
	for _, group := range groups[:min(len(groups), 3)] {
		largest = append(largest, group.String())
	}
	return fmt.Errorf("%w for the limit of %d MiB and %d files; the largest are %s",
		ErrTooLarge, MaxDiffBytes>>20, MaxDiffFiles, strings.Join(largest, ", "))
}
