package report

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/testkit/browsertest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

const markup = `<img src=x onerror="alert(1)"></pre></article>`

const diff = `diff --git a/money/allocate.go b/money/allocate.go
index 1111111..2222222 100644
--- a/money/allocate.go
+++ b/money/allocate.go
@@ -9,4 +9,6 @@ func (c Cents) Allocate(weights []int64) []Cents {
 	shares := make([]Cents, len(weights))
-	for i := range weights {
+	left := c
+	for i, w := range weights { // ` + markup + `
 		shares[i] = c * Cents(w) / Cents(total)
`

func trajectory(t *testing.T) string {
	var text strings.Builder
	must.OK(t, transcript.WriteATIF(&text, transcript.Result{Agent: "made-up", Steps: []transcript.Step{
		{Kind: transcript.StepPrompt, Text: "An invoice of 100.00 paid in three instalments loses a cent."},
		{Kind: transcript.StepMessage, Text: "I will look at how amounts are divided."},
		{Kind: transcript.StepToolCall, CallID: "1", Tool: "Bash", Input: json.RawMessage(`{"command":"go test ./..."}`)},
		{Kind: transcript.StepToolResult, CallID: "1", Text: "ok  \texample.com/billing/money\t0.002s\n" +
			strings.Repeat("x", 20000)},
		{Kind: transcript.StepMessage, Text: "The remainder is now handed out. \x1b[31m" + markup},
	}}))
	return text.String()
}

// sample is a history of one experiment in which a guide helps, with every kind of outcome.
func sample(t *testing.T, repetitions int) (*Site, historytest.History) {
	h := historytest.Open(t, history.SQLite)
	e, cells := historytest.Plan("guide@1", 12, repetitions, "bare", "with-guide", "small-model")
	e.Title = "Does the guide help? (made-up runs)"
	for i := range e.Tasks {
		e.Tasks[i].Category = []string{"bug_fix", "new_feature", "security"}[i/4]
	}
	e.Tasks[0].Title, e.Tasks[0].Prompt = "Instalments lose a cent", "Fix it.\n\n"+markup
	must.OK(t, h.Experiments.Register(t.Context(), e, cells))
	random, steps := rand.New(rand.NewPCG(3, 4)), trajectory(t)
	for _, c := range cells {
		_, err := h.Finish(t.Context(), e.UID, c.Position, func(r *historytest.Run) {
			skill := map[string]float64{"bare": 0.45, "with-guide": 0.95, "small-model": 0.4}[r.AgentID]
			r.Files[record.DiffFile], r.Files[record.TrajectoryFile] = diff, steps
			r.Observations.Cost.USD = new((0.8 + random.Float64()/2) * map[string]float64{
				"bare": 0.3, "with-guide": 0.36, "small-model": 0.06,
			}[r.AgentID])
			r.Observations.TokenUsage.Input, r.Timings.AgentSeconds = 40000+random.Int64N(20000), 40+30*random.Float64()
			test := record.TestOutcome{Name: "money.TestSharesAddUp/refund", Status: record.TestPassed}
			if random.Float64() > skill {
				historytest.Fail(r)
				test.Status, test.Message = record.TestFailed, "got [-3333], want [-3334] "+markup
			}
			r.Evaluation.Tests = []record.TestOutcome{test}
			switch c.Position {
			case 12:
				r.State, r.Evaluation, r.Error = record.Timeout, nil, "the agent ran past 600 s"
			case 20:
				historytest.Fault(r)
			}
		})
		must.OK(t, err)
	}
	return &Site{Reader: NewReader(h.Store, redact.New(nil)), Dir: t.TempDir()}, h
}

func wantText(t *testing.T, b *browsertest.Browser, selector string, parts ...string) {
	t.Helper()
	text := b.Text(selector)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s does not show %q:\n%s", selector, part, text)
		}
	}
}

func TestAReaderGoesFromTheIndexToARun(t *testing.T) {
	b := browsertest.Start(t)
	site, _ := sample(t, 3)
	site.DigestOnDisk = func(string) string { return "sha256:other" }
	index, err := site.WriteAll(t.Context())
	must.OK(t, err)

	b.Open(index)
	b.Check("index")
	b.Follow(".entry a")
	b.Check("experiment")
	wantText(t, b, "#answer", "Against the baseline bare, success is better for with-guide; inconclusive for small-model")
	wantText(t, b, "#warnings", "small-model has 35 of 36 results")
	if marks, points := b.Count(".grid a.mark"), b.Count(".chart .marker"); marks != 108 || points != 3 {
		t.Errorf("%d marks and %d points, want 108 and 3", marks, points)
	}
	if strings.Contains(b.Text("body"), "allocate.go") {
		t.Error("a run shows before it is opened")
	}

	b.Follow(".grid a.mark.bad")
	b.Check("run")
	wantText(t, b, "body", "money/allocate.go", "left := c", "TestSharesAddUp/refund", "go test ./...", "handed out")
	if text := b.Text("body"); strings.Count(text, markup) != 3 || strings.Contains(text, "\x1b") ||
		strings.Contains(text, "Every run") {
		t.Errorf("the diff, the test and the step should each show their markup as text, and nothing else "+
			"should show:\n%s", text)
	}

	b.Follow(".runs:has(:target) h1 a")
	b.Check("task")
	wantText(t, b, "main", "Instalments lose a cent", markup, "changed on disk")
	b.Follow("a.mark")
	wantText(t, b, ".run:target", "repetition 1")
}

func TestRunsThatOutgrowThePageGoToSheets(t *testing.T) {
	b := browsertest.Start(t)
	site, _ := sample(t, 1)
	e, err := site.Experiment(t.Context(), "guide")
	must.OK(t, err)
	write := func(size int) (page string, files []string) {
		defer func(usual int) { partSize = usual }(partSize)
		partSize = size
		page, err := site.WriteExperiment(t.Context(), e)
		must.OK(t, err)
		files, _ = filepath.Glob(filepath.Join(filepath.Dir(page), "*"))
		return page, files
	}

	page, files := write(50_000)
	if len(files) < 3 {
		t.Fatalf("files: %v", files)
	}
	b.Open(page)
	b.Follow(".grid tbody:last-child tr:last-child a.mark")
	wantText(t, b, ".runs:has(:target)", "Task 11")
	b.Follow(".runs:has(:target) .back")
	wantText(t, b, "main", "Every run")

	if _, files = write(partSize); len(files) != 1 {
		t.Errorf("sheets of the earlier report remain: %v", files)
	}
	must.OK(t, Remove(site.Dir, e.UID))
	if _, err := os.Stat(filepath.Dir(page)); err == nil {
		t.Error("the experiment's folder remains")
	}
}

func TestALostArtifactCostsOnlyItsOwnPlace(t *testing.T) {
	site, h := sample(t, 1)
	diffs, _ := filepath.Glob(filepath.Join(record.Dir(h.ArtifactsDir, "*"), record.DiffFile))
	for _, path := range diffs {
		must.OK(t, os.Remove(path))
	}
	page, err := site.WriteTask(t.Context(), "task-0000")
	must.OK(t, err)
	html, _ := os.ReadFile(page)
	if n := strings.Count(string(html), "diff.patch could not be read"); n != 3 ||
		!strings.Contains(string(html), "handed out") {
		t.Errorf("the page reports %d lost diffs, want 3 and the steps beside them", n)
	}
}

func TestFileNamesAreSafeAndDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, uid := range []string{"a@1.0", "adhoc/codex", "adhoc_codex", "adhoc:codex", "a/../../b@1", "a@1.", "a@#?"} {
		name := FileName(uid)
		if seen[name] || !filepath.IsLocal(name) || strings.ContainsAny(name, `/:#?`) {
			t.Errorf("FileName(%q) = %q", uid, name)
		}
		seen[name] = true
	}
}

func TestAPageOwnsUpToWhatItDoesNotKnow(t *testing.T) {
	b := browsertest.Start(t)
	h := historytest.Open(t, history.SQLite)
	e, cells := historytest.Plan("memory@1", 7, 1, "fresh", "replay", "learning")
	for i, v := range e.Variants {
		e.Variants[i].Values = map[string]any{history.MemoryFactor: v.Agent}
		e.Variants[i].Label = "agent=claude-code, model=a-model-with-a-long-name-20270101, memory=" + v.Agent
	}
	must.OK(t, h.Experiments.Register(t.Context(), e, cells))
	for _, c := range cells {
		_, err := h.Finish(t.Context(), e.UID, c.Position, func(r *historytest.Run) {
			r.Observations.Cost = record.Cost{Reason: "the model has no prices"}
			r.Memory = &record.Memory{Arm: record.MemoryArm(r.AgentID), ScenarioType: "exact_replay"}
			no := record.Evidence{Answer: record.No, Detail: "in none of 3 requests"}
			r.Plugins = []record.PluginEvidence{{ID: "wiki", Enabled: r.AgentID != "fresh", Installed: no, Loaded: no}}
			if r.AgentID == "fresh" {
				historytest.Fail(r)
			}
		})
		must.OK(t, err)
	}
	site := &Site{Reader: NewReader(h.Store, redact.New(nil)), Dir: t.TempDir()}
	stored, err := site.Experiment(t.Context(), e.UID)
	must.OK(t, err)
	page, err := site.WriteExperiment(t.Context(), stored)
	must.OK(t, err)

	b.Open(page)
	browsertest.Eval[int](b, `[...document.querySelectorAll("main details")].map(d => d.open = true).length`)
	b.Check("unverified")
	wantText(t, b, "#answer", "no verdict", "never seen to load")
	wantText(t, b, "#difficulties tbody", "easy\t7\t0%\t100%")
	wantText(t, b, "#lifts", "Exact replay", "unverified")
	wantText(t, b, "main", "Tokens against success", "the model has no prices", "Plugin evidence", "not measured")
	if n := b.Count("main a:not([href^='#'])"); n > 0 {
		t.Errorf("a page that stands alone has %d links to other files", n)
	}
}
