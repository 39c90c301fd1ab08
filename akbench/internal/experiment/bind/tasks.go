package bind

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// taskSelector picks and checks the tasks that a design asks for.
type taskSelector struct {
	*experiment.Design
	*catalog
	Memory *Memory // nil unless the knowledge block names the tasks
	Tasks  task.Set
}

const atFilters experiment.Key = "dataset.filters"

// candidates returns the tasks under dataset.path, which may lie in the
// project's datasets or be another such folder.
func (s *taskSelector) candidates(all task.Set) task.Set {
	if s.File.Dataset.Path == "" {
		return all
	}
	dir := s.project.Path(s.File.Dataset.Path)
	if _, err := os.Stat(dir); err != nil {
		s.Fail("dataset.path", "dataset_path_missing", "a relative path starts at the project's root", "%v", err)
		return nil
	}
	if fspath.Holds(s.project.Paths.Datasets, dir) {
		return slices.DeleteFunc(slices.Clone(all), func(t *task.Task) bool { return !fspath.Holds(dir, t.Dir) })
	}
	others, err := task.LoadAll(s.project.Root, dir)
	s.Failed("dataset.path", "task_invalid", err)
	return others
}

func (s *taskSelector) selectTasks(candidates task.Set) {
	filters := s.File.Dataset.Filters
	for _, category := range filters.Categories {
		_, err := s.registry.Categories.Find(category)
		s.Failed(atFilters+".categories", "category_unknown", err)
	}
	named := s.named(candidates, filters.TaskIDs)
	for _, t := range candidates {
		if (len(filters.TaskIDs) == 0 || named[t]) && admits(filters.Categories, t.Category) &&
			admits(filters.Difficulties, t.Difficulty) {
			// Disabling a category takes its tasks out of every experiment that does not name them.
			if category, err := s.registry.Categories.Find(t.Category); err != nil || category.Enabled || named[t] {
				s.Tasks = append(s.Tasks, t)
			}
		}
	}
	if len(s.Tasks) == 0 && s.Findings.Valid() {
		s.Fail(atFilters, "dataset_selection_empty", `see what there is with "akbench dataset list"`,
			"no task matches the filters")
	}
}

func admits[T comparable](filter []T, value T) bool {
	return len(filter) == 0 || slices.Contains(filter, value)
}

// named returns the tasks that task_ids asks for. An entry that matches none is
// an error, since a typo would otherwise shrink the experiment unnoticed.
func (s *taskSelector) named(candidates task.Set, refs []string) map[*task.Task]bool {
	named := map[*task.Task]bool{}
	for _, ref := range refs {
		matched := false
		for _, t := range candidates {
			if ok, _ := path.Match(ref, t.ID); ok || t.UID() == ref {
				named[t], matched = true, true
			}
		}
		if !matched {
			_, err := candidates.Find(ref)
			s.Failed(atFilters+".task_ids", "task_unknown", err)
		}
	}
	return named
}

func (s *taskSelector) checkTasks() {
	var dropped []string
	for _, t := range s.Tasks {
		if problems := t.Problems(s.registry); len(problems) > 0 {
			s.Fail("dataset", "task_invalid", `see "akbench dataset validate"`, "the task %s is invalid: %s",
				t.UID(), problems[0])
		} else {
			s.Failed("dataset", "task_invalid", containers.Check(context.Background(), t)) // It only reads files.
		}
		var chosen []string
		for _, ref := range s.evaluators(t) {
			if d, err := s.registry.Evaluators.Find(ref); err == nil {
				s.pin(descriptor.KindEvaluator, d)
				s.pinJudge(d.Judge)
				chosen = append(chosen, d.ID)
			}
		}
		for _, ref := range t.Evaluators {
			if id, _, _ := strings.Cut(ref, "@"); len(chosen) > 0 && !slices.Contains(chosen, id) {
				dropped = append(dropped, id+" of "+t.ID)
			}
		}
	}
	if len(dropped) > 0 && s.Findings.Valid() {
		s.Warn("evaluation.evaluators", "task_evaluator_dropped",
			"leave evaluation.evaluators out to grade each task as it asks",
			"the experiment's evaluators replace the tasks' own, so these do not run: %s", output.Some(dropped, 3))
	}
	s.checkTimeouts()
}

func (s *taskSelector) checkTimeouts() {
	const at experiment.Key = "execution_policy.timeout_seconds"
	timeout, longest, untimed := s.File.Policy.TimeoutSeconds, 0.0, 0
	for _, t := range s.Tasks {
		if timeout > 0 && t.TimeoutSeconds > timeout {
			s.Fail(at, "task_timeout_exceeds_experiment", "raise timeout_seconds, or leave it out to use each task's",
				"the task %s allows %g s, and the experiment only %g s", t.UID(), t.TimeoutSeconds, timeout)
		}
		if longest = max(longest, t.TimeoutSeconds); t.TimeoutSeconds == 0 {
			untimed++
		}
	}
	switch {
	case untimed > 0 && timeout == 0:
		s.Warn("execution_policy", "timeout_undeclared", "set execution_policy.timeout_seconds",
			"%d of the tasks have no time limit, and get the default", untimed)
	case untimed == 0 && timeout > longest && s.Findings.Valid():
		s.Warn(at, "timeout_unused", "to give the agents longer, change timeout_seconds in the tasks",
			"no agent gets %g s, since every task sets its own limit, of %g s at most", timeout, longest)
	}
}

func (s *taskSelector) evaluators(t *task.Task) []string {
	if chosen := s.File.Evaluation.Evaluators; len(chosen) > 0 {
		return chosen
	}
	return t.Evaluators
}

// selectMemoryTasks takes the tasks from the knowledge block.
func (s *taskSelector) selectMemoryTasks(candidates task.Set) {
	design, m := s.File.Knowledge, s.Memory
	if f := s.File.Dataset.Filters; len(f.Categories)+len(f.Difficulties)+len(f.TaskIDs) > 0 {
		s.Warn(atFilters, "dataset_filters_unused", "remove them",
			"the knowledge block names the tasks, so the filters select nothing")
	}
	for _, ref := range design.Learning.Tasks {
		if t, err := candidates.Find(ref); !s.Failed(atKnowledge+".learning.tasks", "task_missing", err) &&
			!slices.Contains(m.Learning, t) {
			m.Learning = append(m.Learning, t)
		}
	}
	s.Tasks = slices.Clone(m.Learning)
	const at = atKnowledge + ".scenarios"
	for _, scenario := range design.Scenarios {
		t, err := candidates.Find(scenario.Task)
		if s.Failed(at, "task_missing", err) {
			continue
		}
		learned := slices.Contains(m.Learning, t)
		switch other, taken := m.Scenarios[t.UID()]; {
		case taken:
			s.Fail(at, "conflicting_scenarios", "keep one, and raise repetitions for more runs",
				"the scenarios %s and %s have the same task", other.ID, scenario.ID)
		case scenario.Type == experiment.ExactReplay && !learned:
			s.Fail(at, "exact_replay_not_in_learning", "add it to learning.tasks, or make the scenario a transfer",
				"%s replays %s, which is never learned", scenario.ID, t.ID)
		case scenario.Type != experiment.ExactReplay && learned:
			s.Fail(at, "transfer_task_in_learning", "choose an unseen task, or make the scenario an exact_replay",
				"%s transfers to %s, which is among the learning tasks", scenario.ID, t.ID)
		default:
			m.Scenarios[t.UID()], m.Tried = scenario, append(m.Tried, t)
			if !learned {
				s.Tasks = append(s.Tasks, t)
			}
		}
	}
}

// pinJudge makes a rubric's judge a part of the experiment, which also takes it to the workers.
func (s *taskSelector) pinJudge(j *descriptor.Judge) {
	if j == nil {
		return
	}
	if d, err := s.registry.Agents.Find(j.Agent); !s.Failed("evaluation", "judge_undeclared", err) {
		s.pin(descriptor.KindAgent, d)
	}
	if j.Runtime == "" {
		return
	}
	if d, err := s.registry.Runtimes.Find(j.Runtime); !s.Failed("evaluation", "judge_undeclared", err) {
		s.pin(descriptor.KindRuntime, d)
	}
}
