//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

var ablateSeeds = flag.Int("ablate-seeds", 0, "how many seeds TestAblationNamesTheHelpAndTheHarm takes")

func TestAblationNamesTheHelpAndTheHarm(t *testing.T) {
	if *ablateSeeds == 0 {
		t.Skip("each seed makes 720 runs; ask for some with -ablate-seeds")
	}
	found := 0
	for seed := 1; seed <= *ablateSeeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if namesTheHelpAndTheHarm(t, seed) {
				found++
			}
		})
	}
	if t.Logf("both were named in %d of %d", found, *ablateSeeds); found*10 < *ablateSeeds*9 {
		t.Fail()
	}
}

// Of ten sections, one adds 20 points and one takes 20 away. The seed also moves them, and so their place in the design.
func namesTheHelpAndTheHarm(t *testing.T, seed int) bool {
	t.Helper()
	model := &oddsModel{seed: uint64(seed), odds: func(task int, text string) float64 {
		return 0.25 + 0.5*float64(task%11)/10 - 0.2*told(text, harmfulAdvice) + 0.2*told(text, helpfulAdvice)
	}}
	b := newOddsBench(t, 60, model, "")
	var sections []string
	for area := range strings.FieldsSeq("billing baskets search shipping accounts reviews coupons returns") {
		sections = append(sections, fmt.Sprintf("## %s\nThe code for %[1]s lives in a folder of its own.\n", area))
	}
	sections = slices.Insert(sections, seed%9, "## Help\n"+helpfulAdvice+"\n")
	sections = slices.Insert(sections, 3*seed%10, "## Harm\n"+harmfulAdvice+"\n")
	b.write("-- shop/AGENTS.md --\n" + strings.Join(sections, "\n"))

	b.run(0, "experiment", "new", "parts", "--agent", "solver:odds", "--runtime", "odds",
		"--ablate", "instructions:shop/AGENTS.md")
	var result analysis.Result
	b.json(&result, 0, "experiment", "run", "parts", "--store")
	if t.Logf("%d runs: %s", model.callsSoFar(), result.Answer); len(result.Parts) != 10 || model.callsSoFar() > 780 {
		t.Fatalf("%d parts took %d runs", len(result.Parts), model.callsSoFar())
	}
	named := func(factor string, verdict stats.Verdict, advice analysis.Advice) bool {
		return slices.ContainsFunc(result.Parts, func(p analysis.Part) bool {
			return p.Factor == factor && p.Success.Verdict == verdict && p.Advice == advice
		})
	}
	return named("help", stats.Better, analysis.Keep) && named("harm", stats.Worse, analysis.Remove)
}
