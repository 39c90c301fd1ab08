package review_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/review"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

func TestMain(m *testing.M) {
	defer pgtest.CloseShared()
	m.Run()
}

type outcome = func(*historytest.Run)

func pass(*historytest.Run) {}

// failing fails the tests that names lists, and passes the others.
func failing(names string) outcome {
	return func(r *historytest.Run) {
		historytest.FailAs(record.WrongResult)(r)
		for _, name := range []string{"A", "B", "B/sub"} {
			test := record.TestOutcome{Name: name, Status: record.TestPassed}
			if strings.Contains(" "+names+" ", " "+name+" ") {
				test.Status, test.Message = record.TestFailed, "want other words"
			}
			r.Evaluation.Tests = append(r.Evaluation.Tests, test)
		}
	}
}

func newTask(t *testing.T, root string, number int) *task.Task {
	dir := filepath.Join(root, "bug_fix", fmt.Sprintf("task-%04d", number))
	must.OK(t, os.MkdirAll(filepath.Join(dir, "source"), 0o755))
	must.OK(t, os.WriteFile(filepath.Join(dir, "task.yaml"), fmt.Appendf(nil, `{id: %s, version: "1", description: Fix it.,
  task: {category: bug_fix, difficulty: easy, repository: {source: %q}, evaluator: command_evaluator}}`,
		filepath.Base(dir), filepath.Join(dir, "source")), 0o644))
	return must.Value(task.Load(root, dir))
}

func TestReview(t *testing.T) {
	control := func(r *historytest.Run) { r.Control = true }
	outdated := func(r *historytest.Run) { r.Manifest.Task.Digest = "sha256:earlier" }
	broken, late := historytest.FailAs(record.DoesNotBuild), historytest.FailAs(record.TimedOut)
	stories := []struct {
		runs [3]outcome
		want string
	}{
		{[3]outcome{pass, pass, historytest.Fault}, "all_pass [a b]  "},
		{[3]outcome{pass, pass, late}, ""},
		{[3]outcome{failing("A"), failing("A"), control}, "same_test_fails [a b] A want other words"},
		{[3]outcome{failing("A B"), failing("A"), failing("A")}, "same_test_fails [b c] A want other words"},
		{[3]outcome{failing("B B/sub"), late, failing("B B/sub")}, "same_test_fails [a c] B/sub want other words"},
		{[3]outcome{failing("A"), failing("A"), failing("B")}, ""},
		{[3]outcome{failing("A"), failing("A"), pass}, ""},
		{[3]outcome{failing("A B"), failing("A B"), failing("A B")}, ""},
		{[3]outcome{failing("A"), late, historytest.FailAs(record.NoChange)}, ""},
		{[3]outcome{broken, broken, late}, "never_builds [a b]  undefined: total"},
		{[3]outcome{pass, outdated, outdated}, ""},
	}
	historytest.Each(t, func(t *testing.T, h historytest.History) {
		e, cells := historytest.Plan("trial@1", len(stories), 1, "a", "b", "c")
		must.OK(t, h.Experiments.Register(t.Context(), e, cells))
		var tasks []*task.Task
		root, want, got := t.TempDir(), map[string]string{}, map[string]string{}
		for i, story := range stories {
			tasks = append(tasks, newTask(t, root, i))
			pin := func(r *historytest.Run) { r.Manifest.Task.Digest = must.Value(tasks[i].Digest()) }
			for j, play := range story.runs {
				must.Value(h.Finish(t.Context(), e.UID, 3*i+j, pin, play))
			}
			if story.want != "" {
				want[tasks[i].UID()] = story.want
			}
		}
		report := must.Value(review.Tasks(t.Context(), h.Store, tasks))
		for _, s := range report.Suspects {
			got[s.UID] = fmt.Sprintf("%s %v %s %s", s.Reason, s.Agents, s.Test, s.Message)
		}
		if diff := cmp.Diff(want, got); diff != "" || report.Reviewed != len(stories)-1 || report.TooFewRuns != 1 {
			t.Errorf("%d reviewed, %d with too few runs (-want +got):\n%s", report.Reviewed, report.TooFewRuns, diff)
		}
	})
}
