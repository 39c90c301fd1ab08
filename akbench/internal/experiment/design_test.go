package experiment_test

import (
	"go/build"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
)

// A simulation needs no project, history or runner to go from a file to a spent budget.
func TestASimulationCanDriveADesign(t *testing.T) {
	file, err := experiment.Parse("x.yaml", `{id: x, version: "1", experiment: {agent: {id: a},
  factors: {dimensions: [{id: notes, values: [true, false]}]}, execution_policy: {repetitions: 2}}}`)
	if err != nil {
		t.Fatal(err)
	}
	design := experiment.NewDesign(file, func(id string) (experiment.Dimension, error) {
		spec := descriptor.DimensionSpec{Source: "plugin." + id + ".enabled", Controllable: true}
		return experiment.Dimension{DimensionSpec: spec}, nil
	})
	rows, err := design.Rows()
	if err != nil {
		t.Fatal(err)
	}
	var variants []string
	for _, row := range rows {
		variants = append(variants, experiment.Label(row["notes"]))
	}
	if i := design.ChooseBaseline(rows, func(i int) string { return variants[i] }); i < 0 || variants[i] != "off" {
		t.Fatalf("the baseline is number %d of %v: %v", i, variants, design.Findings)
	}

	budget, spent, runs := experiment.Budget{MaxCost: 8}, 0.0, map[string]int{}
	for _, c := range design.Matrix([]string{"t1", "t2", "t3"}, variants).Cells() {
		if budget.Overspent(spent, 0) != "" {
			break
		}
		spent++
		runs[c.VariantUID]++
	}
	if runs["on"] != 4 || runs["off"] != 4 {
		t.Errorf("eight runs were shared as %v", runs)
	}
}

func TestPlanningImportsNoStorageOrRunner(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range pkg.Imports {
		if _, name, ours := strings.Cut(path, "/akbench/internal/"); ours && name != "descriptor" {
			t.Errorf("planning imports %s; bind the design to it in package bind", name)
		}
	}
}
