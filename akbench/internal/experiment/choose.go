package experiment

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/stats"
)

// leastKept is the share that stays of the tasks on which many runs agreed. A
// variant may rescue a task that always failed, or break one that always passed.
const leastKept = 0.2

// Choose picks the tasks on which a gain is likely to show: all but those whose earlier runs all
// ended alike, and some of those too. pasts holds the record of each agent and model in the
// experiment. It returns nil if that would drop none, or if too few tasks are known to vary.
func Choose(tasks []string, pasts []*Past, seed uint64) ([]string, *Chosen) {
	var varying int
	dropped, owed := map[string]bool{}, 0.0
	for _, i := range rand.New(rand.NewPCG(seed, 2)).Perm(len(tasks)) {
		var all Sample
		untried := false
		for _, p := range pasts {
			all, untried = all.plus(p.byTask[tasks[i]]), untried || p.byTask[tasks[i]].Runs == 0
		}
		switch {
		case all.Passed > 0 && all.Passed < all.Runs:
			varying++
		case untried || all.Runs < 2:
		default:
			// The fewer the runs, the likelier that they agreed by chance.
			if owed += max(leastKept, 1/float64(all.Runs+1)); owed > 0 {
				owed--
			} else {
				dropped[tasks[i]] = true
			}
		}
	}
	if len(dropped) == 0 || varying < stats.FewestTasks(1) {
		return nil, nil
	}
	by := map[string]bool{}
	for _, p := range pasts {
		maps.Copy(by, p.experiments)
	}
	return slices.DeleteFunc(slices.Clone(tasks), func(uid string) bool { return dropped[uid] }),
		&Chosen{From: len(tasks), By: slices.Sorted(maps.Keys(by))}
}
