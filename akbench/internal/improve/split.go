package improve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// A Group is the tasks of one commit or exercise. Learning from one would give the others away.
type Group struct {
	Key   string
	Tasks []string // by uid
	// Uses is the most final tests that any of them has been in.
	Uses int
}

// groupKey is the same for tasks that must stay together.
func groupKey(t *task.Task) string {
	p := t.Provenance
	if p == nil {
		return "task " + t.ID
	}
	if _, exercise, ok := strings.Cut(p.Source, "/exercises/practice/"); ok {
		return "exercise " + exercise // in any language
	}
	// An imported set names its own commit, which all its tasks share.
	if imported := p.License != "" || p.Credit != ""; p.Commit == "" || imported && p.Commit != t.Repository.Ref {
		return "task " + t.ID
	}
	return "commit " + p.Commit
}

// groupTasks takes uses by the tasks' ids, so that a new version of a task does not pass for a fresh one.
func groupTasks(tasks task.Set, uses map[string]int) (groups []Group) {
	index := map[string]int{}
	for _, t := range tasks {
		key := groupKey(t)
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, Group{Key: key})
		}
		g := &groups[index[key]]
		g.Tasks, g.Uses = append(g.Tasks, t.UID()), max(g.Uses, uses[t.ID])
	}
	return groups
}

// sealedUses returns, by a task's id, the number of the last final test that it was in. The history knows of
// other machines' tests, and the attempts know of those that were deleted from it.
func (im *Improver) sealedUses(ctx context.Context) (map[string]int, error) {
	uses := map[string]int{}
	note := func(uid string, use int) { uses[taskID(uid)] = max(uses[taskID(uid)], use) }
	earlier, err := im.attempts.list()
	for _, a := range earlier {
		if a.Plan.Test.Done || a.Plan.Test.CostUSD > 0 {
			for _, uid := range a.Plan.Sealed {
				note(uid, a.Plan.SealedUse)
			}
		}
	}
	if err != nil || im.Store == nil {
		return uses, err
	}
	all, err := im.Store.Experiments.List(ctx)
	if err != nil {
		return nil, err
	}
	for _, overview := range all {
		e, err := im.Store.Experiments.Get(ctx, overview.UID)
		if err != nil {
			return nil, err
		}
		for _, t := range e.Tasks {
			note(t.UID, e.Decision.SealedUse)
		}
	}
	return uses, nil
}

func taskID(uid string) string { return uid[:max(0, strings.LastIndex(uid, "@"))] }

// Split seals whole groups, the least used first and otherwise as the seed has it, until it has that many
// tasks. It passes over a group that would leave too few to learn from. The rest are in the seed's order.
func Split(groups []Group, wanted int, seed int) (sealed []string, use int, rest []string) {
	rank := map[string]string{}
	room := -fewestLearning
	for _, g := range groups {
		rank[g.Key], room = manifest.Name(fmt.Sprint(seed, " ", g.Key)), room+len(g.Tasks)
	}
	groups = slices.SortedFunc(slices.Values(groups), func(a, b Group) int {
		return cmp.Or(cmp.Compare(a.Uses, b.Uses), cmp.Compare(rank[a.Key], rank[b.Key]))
	})
	var left []Group
	for _, g := range groups {
		if len(sealed) < wanted && len(sealed)+len(g.Tasks) <= room {
			sealed, use = append(sealed, g.Tasks...), g.Uses+1
		} else {
			left = append(left, g)
		}
	}
	// Used tasks are learned from first, which keeps the fresh ones for a later test.
	slices.SortStableFunc(left, func(a, b Group) int { return cmp.Compare(b.Uses, a.Uses) })
	for _, g := range left {
		rest = append(rest, g.Tasks...)
	}
	return sealed, use, rest
}
