package improve

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/scaffold"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func TestAPlanKeepsGroupsTogetherAndFitsItsBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var groups []Group
		for i, size := range rapid.SliceOfN(rapid.IntRange(1, 4), 10, 60).Draw(t, "sizes") {
			g := Group{Key: fmt.Sprint(i), Uses: rapid.IntRange(0, 2).Draw(t, "uses")}
			for j := range size {
				g.Tasks = append(g.Tasks, fmt.Sprint(i, "-", j))
			}
			groups = append(groups, g)
		}
		limits := Limits{
			Assumptions: experiment.Assume(nil, nil), Margin: 20, Variants: 8, Proposals: 2, Concurrency: 2,
			MaxCost: rapid.Float64Range(100, 2000).Draw(t, "budget"), Seed: rapid.Int().Draw(t, "seed"),
		}
		p, err := NewPlan(groups, limits)
		if err != nil {
			if code := exitcode.Describe(err).Code; code != "too_few_tasks" && code != "budget_too_small" {
				t.Fatal(err)
			}
			return
		}
		for _, g := range groups {
			sealed := slices.ContainsFunc(g.Tasks, func(uid string) bool { return slices.Contains(p.Sealed, uid) })
			learned := slices.ContainsFunc(g.Tasks, func(uid string) bool { return slices.Contains(p.Learning, uid) })
			if sealed && (learned || g.Uses >= p.SealedUse) {
				t.Fatalf("%+v is sealed in %+v", g, p)
			}
		}
		if p.CostUSD() > limits.MaxCost || len(p.Learning) < fewestLearning || *p.Reach.Margin > 0.201 {
			t.Fatalf("%+v costs %g", p, p.CostUSD())
		}
	})
}

func TestWorkersAreOfferedNoMoreThanTheBudgetPaysFor(t *testing.T) {
	plan := &Plan{Screen: Step{Tasks: 10, Variants: 4, Repetitions: 1, CostUSD: 20}, Test: Step{Tasks: 30, Variants: 2, Repetitions: 1}}
	im := &Improver{Request: Request{MaxCost: 140}, Attempt: &Attempt{Plan: plan}}
	for _, test := range []struct {
		step    *Step
		dearest float64
		want    int
	}{{&plan.Screen, 6, 10}, {&plan.Screen, 1, 40}, {&plan.Screen, 0, 40}, {&plan.Test, 6, 20}} {
		s := spare{dearest: test.dearest, needed: map[*Step]float64{&plan.Test: 60}}
		if got := im.atOnce(test.step, s); got != test.want {
			t.Errorf("%+v gets %d", test, got)
		}
	}
}

func TestARefusalNamesWhatIsEnough(t *testing.T) {
	limits := Limits{Assumptions: experiment.Assume(nil, nil), Margin: 10, Variants: 4, Concurrency: 2, MaxCost: 1}
	plan := func(tasks, uses int) (*Plan, error) {
		var groups []Group
		for i := range tasks {
			groups = append(groups, Group{fmt.Sprint(i), []string{fmt.Sprint(i)}, uses})
		}
		return NewPlan(groups, limits)
	}
	for uses := range 3 {
		var tasks int
		limits.MaxCost = 1
		_, err := plan(12, uses)
		must.Value(fmt.Sscanf(err.Error(), "a margin of 10 points takes at least %d", &tasks))
		if _, err := plan(tasks-1, uses); exitcode.Describe(err).Code != "too_few_tasks" {
			t.Errorf("%d tasks give %v", tasks-1, err)
		}
		_, err = plan(tasks, uses)
		must.Value(fmt.Sscanf(err.Error(), "this takes at least $%g", &limits.MaxCost))
		if p, err := plan(tasks, uses); err != nil || p.SealedUse != uses+1 {
			t.Errorf("%d tasks and $%g give %+v, %v", tasks, limits.MaxCost, p, err)
		}
	}
}

func TestARefusalSaysWhenMoreTasksWouldCostLess(t *testing.T) {
	for tasks, want := range map[int]string{60: "with 75 tasks, the test would take 390 runs instead of 1000", 200: ""} {
		var groups []Group
		for i := range tasks {
			groups = append(groups, Group{Key: fmt.Sprint(i), Tasks: []string{fmt.Sprint(i)}})
		}
		_, err := NewPlan(groups, Limits{Assumptions: experiment.Assume(nil, nil), Margin: 10, Variants: 4, MaxCost: 1})
		if _, got, _ := strings.Cut(exitcode.Describe(err).Hint, "; "); got != want {
			t.Errorf("%d tasks give %q", tasks, got)
		}
	}
}

func TestTasksOfOneCommitOrExerciseAreOneGroup(t *testing.T) {
	var tasks task.Set
	for i, p := range []*task.Provenance{
		{Commit: "aaa"}, {Commit: "aaa"}, {Commit: "bbb"}, nil, nil,
		{Source: "set: go/exercises/practice/bowling", Commit: "ccc", License: "MIT"},
		{Source: "set: rust/exercises/practice/bowling", Commit: "ccc", License: "MIT"},
		{Source: "other", Commit: "ccc", License: "MIT"}, {Source: "other", Commit: "ccc", License: "MIT"},
	} {
		tasks = append(tasks, &task.Task{Spec: task.Spec{Provenance: p}})
		tasks[i].ID, tasks[i].Version = fmt.Sprint(i), "1"
	}
	var got []string
	for _, g := range groupTasks(tasks, map[string]int{"1": 2}) {
		got = append(got, fmt.Sprint(g.Tasks, g.Uses))
	}
	if want := "[0@1 1@1] 2; [2@1] 0; [3@1] 0; [4@1] 0; [5@1 6@1] 0; [7@1] 0; [8@1] 0"; strings.Join(got, "; ") != want {
		t.Errorf("the groups are %q", got)
	}
}

func TestAFileIsSavedAsItWas(t *testing.T) {
	for name, test := range map[string][2]string{
		"plain":  {"a\nb\n", "a\nc\n"},
		"CRLF":   {"\ufeffa\r\nb\r\n", "\ufeffa\r\nc\r\n"},
		"mixed":  {"a\r\nb\nd\n", "a\r\nc\n"},
		"CR":     {"a\rb\r", "a\rc\r"},
		"UTF-16": {"\xff\xfea\x00\r\x00\n\x00", "\xff\xfea\x00\r\x00\n\x00c\x00\r\x00\n\x00"},
	} {
		if got := savedLike(&workspace.File{Data: []byte(test[0])}, "a\nc\n"); string(got.Data) != test[1] {
			t.Errorf("%s: %q", name, got.Data)
		}
	}
}

// writeFiles makes a repository. A text that starts with an arrow makes a link.
func writeFiles(t *testing.T, texts map[string]string) string {
	t.Helper()
	dir, content := t.TempDir(), files{}
	for name, text := range texts {
		content[name] = savedLike(nil, text)
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			content[name] = &workspace.File{Mode: workspace.Symlink, Data: []byte(target)}
		}
	}
	must.OK(t, changes(nil, content).Apply(dir))
	must.OK(t, exec.Command("git", "init", "-q", dir).Run())
	return dir
}

// sourceOf reads plugins, given as TYPE:PATH, with a part for each name. The part "safe" is a safety rule.
func sourceOf(t *testing.T, dir string, plugins ...string) *source {
	t.Helper()
	proj := must.Value(project.Open(project.Options{Root: t.TempDir()}))
	var parts []scaffold.Part
	for _, given := range plugins {
		kind, path, _ := strings.Cut(given, ":")
		whole := descriptor.Plugin{PluginSpec: descriptor.PluginSpec{Type: kind, Path: filepath.Join(dir, path)}}
		for _, p := range must.Value(must.Value(plugin.Locate(proj, &whole)).Parts()) {
			d := whole
			d.ID, d.Parts, d.Safety = p.Name, []string{p.Name}, p.Name == "safe"
			parts = append(parts, scaffold.Part{Plugin: &d})
		}
	}
	return must.Value(readSource(proj, parts[0].Type, parts))
}

func TestGitAppliesThePatchOfEachKindOfPart(t *testing.T) {
	const skill = "---\nname: x\ndescription: Does a thing.\n---\nDo it.\n"
	texts := map[string]string{
		"docs/notes.md": "# Shop\n\n## a\nFirst.\n\n## b\nSecond.\n", "CLAUDE.md": "-> docs/notes.md",
		".agents/rules/a.md": "A rule.\n", ".agents/rules/b.md": "Another.\n", ".agents/modes/m.md": "A mode.\n",
		".agents/skills/s/SKILL.md": skill, ".agents/skills/s/run.sh": "true\n", ".agents/skills/u/SKILL.md": skill,
		".mcp.json": "{\"mcpServers\": {\n  \"x\": {\"command\": \"x\"},\n  \"y\": {\"command\": \"y\"}\n}}\n",
	}
	for _, test := range []struct {
		plugins, removes []string
		want             map[string]string // "" is gone
	}{
		{[]string{"instructions:CLAUDE.md"}, []string{"b"}, map[string]string{"docs/notes.md": "# Shop\n\n## a\nFirst.\n"}},
		{[]string{"instructions:docs/notes.md"}, []string{"a", "b"}, map[string]string{"docs/notes.md": ""}},
		{[]string{"skills:.agents/skills"}, []string{"s"}, map[string]string{".agents/skills/s/run.sh": ""}},
		{
			[]string{"agentrig:.", "mcp:.mcp.json", "rigmode:.agents/modes"}, []string{"rule a", "x", "m"},
			map[string]string{
				".agents/rules/a.md": "", ".agents/modes/m.md": "", ".agents/rules/b.md": "Another.\n",
				".mcp.json": "{\"mcpServers\": {\n  \"y\": {\"command\": \"y\"}\n}}\n",
			},
		},
	} {
		dir := writeFiles(t, texts)
		s := sourceOf(t, dir, test.plugins...)
		apply := exec.Command("git", "-C", s.root, "apply")
		apply.Stdin = strings.NewReader(string(must.Value(s.patch(test.removes, nil)).Patch()))
		if out, err := apply.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", test.plugins, err, out)
		}
		for name, want := range test.want {
			if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
				t.Errorf("%v leaves %s as %q", test.plugins, name, got)
			}
		}
	}
}

func TestAFileThatAnotherLinksToIsNotRemovedAlone(t *testing.T) {
	s := sourceOf(t, writeFiles(t, map[string]string{"AGENTS.md": "Be brief.\n", "CLAUDE.md": "-> AGENTS.md"}),
		"instructions:.")
	if _, err := s.patch([]string{"AGENTS"}, nil); err == nil {
		t.Error("the link would lead nowhere")
	}
	if diff := must.Value(s.patch([]string{"CLAUDE"}, nil)); len(diff) != 1 || diff[0].Old.Mode != workspace.Symlink {
		t.Errorf("the patch is %s", diff.Patch())
	}
}

func TestAPatchLeavesWhatAgentrigCompiles(t *testing.T) {
	const notes = "## a\nFirst.\n## b\nSecond.\n<!-- AGENTRIG:rules:start -->\n## c\nThird.\n<!-- AGENTRIG:rules:end -->\n"
	s := sourceOf(t, writeFiles(t, map[string]string{"AGENTS.md": notes}), "instructions:AGENTS.md")
	for part, allowed := range map[string]bool{"a": true, "b": true, "c": false} {
		if _, err := s.patch([]string{part}, nil); (err == nil) != allowed {
			t.Errorf("removing %s: %v", part, err)
		}
	}
	for old, allowed := range map[string]bool{"Second.": true, "Third.": false} {
		edit := files{"AGENTS.md": savedLike(nil, strings.Replace(notes, old, "Other.", 1))}
		if _, err := s.patch(nil, edit); (err == nil) != allowed {
			t.Errorf("editing %s: %v", old, err)
		}
	}
}

func TestWhichEditsAreRejected(t *testing.T) {
	const notes = "## safe\nNever push.\n## style\nAlways run the whole test suite before you say that you are done.\n"
	dir := writeFiles(t, map[string]string{
		"AGENTS.md":                   notes,
		"task/hidden_tests/a_test.go": "func TestRoundsHalfToEven(t *testing.T) {}\n",
		"task/solution.patch":         "+\treturn remainder * weights[largest]\n",
	})
	s, quoted := sourceOf(t, dir, "instructions:AGENTS.md"), &task.Task{Dir: filepath.Join(dir, "task"), Root: dir}
	quoted.ID, quoted.Statement = "split-001", "Splitting an invoice among three people loses one cent. "+
		"Always run the whole test suite before you say that you are done."
	for text, want := range map[string]string{
		notes + "Check how money is rounded.\n":                            "",
		strings.Replace(notes, "are done.", "are done, and lint too.", 1):  "",
		notes + "SPLITTING an invoice, among\nthree people loses one cent": "quotes the prompt",
		notes + "Use `return remainder*weights[largest]`.\n":               "quotes solution.patch",
		notes + "Make TestRoundsHalfToEven pass.\n":                        "quotes hidden_tests/a_test.go",
		notes + "In split-001, take care.\n":                               "names the task",
		strings.Replace(notes, "Never push.\n", "", 1):                     "safety rule",
		notes + "The key is [REDACTED:API_KEY-env].\n":                     "credential",
		notes + strings.Repeat("More.\n", 41):                              "limits",
		notes + "\n\n":                                                     "changes nothing",
	} {
		diff := changes(s.text.Files, files{"AGENTS.md": savedLike(nil, text)})
		got := s.text.refuse(diff, nil)
		if got == "" {
			got = must.Value(findQuote(diff, s.text.Files, task.Set{quoted}))
		}
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%q is rejected with %q", text, got)
		}
	}
	harness := sourceOf(t, writeFiles(t, map[string]string{"AGENTS.md": notes}), "agentrig:.")
	for name, editable := range map[string]bool{
		".agents/rules/new.md": true, ".agents/skills/s/SKILL.md": true, ".agents/skills/s/run.sh": false,
		".mcp.json": false, ".agentrig/agents/a.md": false, "README.md": false,
	} {
		if got := harness.text.refuse(changes(nil, files{name: savedLike(nil, "Text.\n")}), nil); (got == "") != editable {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func FuzzAnAttemptIsReadOrRefused(f *testing.F) {
	f.Add(`{"attempt_version": 1, "plan": {}, "candidates": [{"proposal": {}}]}`)
	f.Add(`{"attempt_version": 2, "plan": 1}`)
	f.Add(`{"plan": {}, "candidates": [null]}`)
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), attemptFile)
		must.OK(t, os.WriteFile(path, []byte(text), 0o666))
		a, err := readAttempt(path)
		if err != nil && exitcode.Describe(err).Hint == "" || err == nil && a.Version > attemptVersion {
			t.Fatalf("%+v, %v", a, err)
		}
		if err == nil {
			a.SpentUSD()
			a.contenders()
		}
	})
}
