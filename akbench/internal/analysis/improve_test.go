package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/improve"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

const improveMargin = experiment.DefaultMargin

var improveSeeds = map[bool]int{false: 200, true: 1000}[clitest.Exhaustive()]

var sections = []string{"p0", "p1", "p2"}

// A version is the instructions less some sections. If it has an edit, that adds to each task's chance.
type version struct {
	without []string
	edit    func(task string) float64
}

// A search is an attempt on 90 tasks. It takes the real plan, split, pruning, choice
// and decision, and the real analysis of each step, and leaves out the agents and the database.
type search struct {
	// worth is what each section adds to the chance of a pass.
	worth float64
	// propose makes one of three edits, unless it is nil.
	propose func(random *rand.Rand, learning []string) func(task string) float64
	// removeAll puts the version without any section to the test, whatever the learning says.
	removeAll bool

	random  *rand.Rand
	chances map[string]float64
}

func (s *search) run(design history.Design, step improve.Step, tasks []string, versions []version) *analysis.Result {
	e := &history.Experiment{Design: design}
	e.Decision.Margin, e.Planned = improveMargin, len(tasks)*len(versions)*step.Repetitions
	var runs []history.Summary
	for i, v := range versions {
		variant := history.Variant{UID: fmt.Sprint(i), Label: fmt.Sprint(i), Values: map[string]any{}}
		for _, p := range design.Parts {
			variant.Values[p.Factor] = !slices.Contains(v.without, p.Factor)
		}
		e.Variants = append(e.Variants, variant)
		for _, task := range tasks {
			chance := s.chances[task] - s.worth*float64(len(v.without))
			if v.edit != nil {
				chance += v.edit(task)
			}
			for range step.Repetitions {
				run := history.Summary{
					TaskUID: task, VariantUID: variant.UID, State: record.Completed, Verdict: new(record.VerdictFailed),
				}
				if s.random.Float64() < chance {
					*run.Verdict = record.VerdictPassed
				}
				if design.Decision.SealedUse > 0 && s.worth > 0 { // the shorter version is plainly cheaper
					run.Cost = new(1 - 0.1*float64(len(v.without)))
				}
				runs = append(runs, run)
			}
		}
	}
	return analysis.Play(e, runs)
}

// learn returns the version that the learning tasks choose, if any.
func (s *search) learn(plan *improve.Plan, learning []string) (version, bool) {
	var screening history.Design
	for _, id := range sections {
		screening.Parts = append(screening.Parts, history.Part{Factor: id})
	}
	screened := s.run(screening, plan.Screen, learning, []version{
		{}, {without: []string{"p0", "p1"}}, {without: []string{"p0", "p2"}}, {without: []string{"p1", "p2"}},
	})
	harmful, unneeded := improve.Prune(screened.Parts, improveMargin)
	versions := []version{{}}
	for _, without := range [][]string{harmful, unneeded} {
		if len(without) > 0 {
			versions = append(versions, version{without: without})
		}
	}
	for range plan.Proposals {
		versions = append(versions, version{harmful, s.propose(s.random, learning)})
	}
	var shorter []bool
	for _, v := range versions[1:] {
		shorter = append(shorter, len(v.without) > 0)
	}
	best := improve.Choose(s.run(history.Design{}, plan.Choose, learning, versions), shorter)
	return versions[best+1], best >= 0
}

// answers counts how the seeds end.
func (s search) answers() map[improve.Answer]int {
	var groups []improve.Group
	for i := range 90 {
		groups = append(groups, improve.Group{Key: fmt.Sprint(i), Tasks: []string{fmt.Sprint(i)}})
	}
	limits := improve.Limits{
		Assumptions: experiment.Assume(nil, nil), MaxCost: 1e6, Margin: improveMargin, Variants: 4,
	}
	if s.propose != nil {
		limits.Proposals = 3
	}
	plan, answers := must.Value(improve.NewPlan(groups, limits)), map[improve.Answer]int{}
	for seed := range improveSeeds {
		s.random, s.chances = rand.New(rand.NewPCG(uint64(seed), 24)), map[string]float64{}
		for _, g := range groups {
			s.chances[g.Key] = 0.25 + 0.5*s.random.Float64()
		}
		sealed, _, learning := improve.Split(groups, plan.Test.Tasks, seed)
		chosen, found := version{without: sections}, true
		if !s.removeAll {
			chosen, found = s.learn(plan, learning)
		}
		answer := improve.NotShown
		if found {
			test := history.Design{Decision: experiment.Decision{SealedUse: 1}}
			answer = improve.Decide(s.run(test, plan.Test, sealed, []version{{}, chosen})).Answer
		}
		answers[answer]++
	}
	return answers
}

// noise helps some tasks as much as it harms others.
func noise(random *rand.Rand, _ []string) func(string) float64 {
	effects := map[string]float64{}
	return func(task string) float64 {
		if _, known := effects[task]; !known {
			effects[task] = 0.5*random.Float64() - 0.25
		}
		return effects[task]
	}
}

// memorise solves the learning tasks, in words that no check of quotes has caught.
func memorise(_ *rand.Rand, learning []string) func(string) float64 {
	return func(task string) float64 {
		if slices.Contains(learning, task) {
			return 1
		}
		return 0
	}
}

func TestImproveSeldomCallsAUselessEditBetter(t *testing.T) {
	for name, s := range map[string]search{"noise": {propose: noise}, "memorising": {propose: memorise}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			better := s.answers()[improve.Better]
			if t.Logf("better in %d of %d", better, improveSeeds); better > improveSeeds/20 {
				t.Fail()
			}
		})
	}
}

func TestImproveSeldomAcceptsAPruningThatLosesTheMargin(t *testing.T) {
	t.Parallel()
	accepted := improveSeeds - search{worth: improveMargin / 100.0 / 3, removeAll: true}.answers()[improve.NotShown]
	if t.Logf("accepted in %d of %d", accepted, improveSeeds); accepted > improveSeeds/20 || accepted == 0 {
		t.Fail() // never to accept would mean that the test cannot pass at all
	}
}

// Seven wins and no loss have p = 0.016.
func TestUsedSealedTasksNeedStrongerEvidence(t *testing.T) {
	s := search{random: rand.New(rand.NewPCG(1, 1))}
	tasks, solves := strings.Fields("a b c d e f g"), version{edit: func(string) float64 { return 1 }}
	for use, want := range map[int]improve.Answer{1: improve.Better, 2: improve.Better, 3: improve.NotShown} {
		design := history.Design{Decision: experiment.Decision{SealedUse: use}}
		if got := improve.Decide(s.run(design, improve.Step{Repetitions: 1}, tasks, []version{{}, solves})); got.Answer != want {
			t.Errorf("use %d: %s", use, got.Reason)
		}
	}
}
