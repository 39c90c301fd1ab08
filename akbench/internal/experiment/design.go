package experiment

import (
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
)

// Dimension is what a factor may vary.
type Dimension struct {
	descriptor.DimensionSpec
	File string // where it is declared, if anywhere
}

// A DimensionFinder returns the dimension that a factor names.
type DimensionFinder func(id string) (Dimension, error)

// Design is a file with its factors resolved. Unless its Findings are valid, it is incomplete.
type Design struct {
	File *File
	// Digest identifies the file by its meaning, whatever its comments and layout.
	Digest   string
	Factors  []*Factor
	Findings Findings
}

// NewDesign resolves a file's factors.
func NewDesign(file *File, find DimensionFinder) *Design {
	d := &Design{File: file, Digest: descriptor.Digest(file)}
	d.resolveFactors(find)
	return d
}

// FactorsThat returns the factors that have an effect.
func (d *Design) FactorsThat(does Effect) []*Factor {
	return slices.DeleteFunc(slices.Clone(d.Factors), func(f *Factor) bool { return f.Effect != does })
}

// ChooseBaseline returns the index of the row that the others are compared with: among those
// that match the declared baseline, the one with every factor at its pinned value, or else
// the first. Without a match it returns -1. label names a row for a finding.
func (d *Design) ChooseBaseline(rows []Row, label func(i int) string) int {
	declared, baseline := d.File.Factors.Baseline, -1
	for i, r := range rows {
		matches, exact := true, true
		for _, f := range d.Factors {
			if _, isDeclared := declared[f.ID]; !Same(r[f.ID], f.Pinned) {
				matches, exact = matches && !isDeclared, false
			}
		}
		if exact || matches && baseline < 0 {
			baseline = i
		}
		if exact {
			break
		}
	}
	if baseline < 0 {
		d.Fail("factors.baseline", "baseline_not_in_matrix", "add it as a row, or choose one of the rows",
			"no variant matches the baseline %s", Spell(declared))
	} else if len(declared) == 0 && len(rows) > 1 &&
		len(d.FactorsThat(TogglesPlugin))+len(d.FactorsThat(PicksPlugin)) < len(d.Factors) {
		d.Warn("factors", "baseline_undeclared", "choose it before seeing results, with factors.baseline",
			"no baseline is declared, so it is %s", label(baseline))
	}
	return baseline
}
