package report

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/testkit/browsertest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// edited is a site in which the version "after" fails one task in each way, twice, and passes two more.
func edited(t *testing.T) (site *Site, page string) {
	h, kinds := historytest.Open(t, history.SQLite), append(record.FailureKinds(), "", "")
	e, cells := historytest.Plan("edit@1", len(kinds), 2, "before", "after")
	e.Versions = []history.Version{
		{Plugin: "before", Path: "../shop", Ref: "main", Commit: strings.Repeat("5e", 20)},
		{Plugin: "after", Path: "../shop", Against: "before", Diff: diff},
	}
	must.OK(t, h.Experiments.Register(t.Context(), e, cells))
	long := diff + "diff --git a/data.txt b/data.txt\n@@ -0,0 +1,600 @@\n" + strings.Repeat("+generated\n", 600)
	for _, c := range cells {
		must.Value(h.Finish(t.Context(), e.UID, c.Position, func(r *historytest.Run) {
			r.Files[record.DiffFile], r.Files[record.TrajectoryFile] = long, trajectory(t)
			if r.AgentID == "after" {
				historytest.FailAs(kinds[c.Position/4])(r)
			}
		}))
	}
	site = &Site{Reader: NewReader(h.Store, redact.New(nil)), Dir: t.TempDir()}
	must.Value(site.WriteAll(t.Context()))
	return site, site.file(pageOf(experimentsDir, e.UID))
}

// visible counts the elements that selector matches and that are shown.
func visible(b *browsertest.Browser, selector string) int {
	return browsertest.Eval[int](b,
		fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).length", selector))
}

// wantTrue evaluates each claim with $ for the first shown element that a selector matches, and box for its place.
func wantTrue(t *testing.T, b *browsertest.Browser, claims ...string) {
	t.Helper()
	for _, claim := range claims {
		if !browsertest.Eval[bool](b, `{
			const $ = s => [...document.querySelectorAll(s)].find(e => e.checkVisibility());
			const box = s => $(s).getBoundingClientRect();
			Boolean(`+claim+`)}`) {
			t.Errorf("not true: %s", claim)
		}
	}
}

func TestFailuresAreCountedAndFilteredFromTheTop(t *testing.T) {
	b := browsertest.Start(t)
	_, page := edited(t)
	b.Open(page)
	b.Check("why")
	wantText(t, b, "#kinds tbody", "before\t0\t0\t0\t0\t0\t0", "after\t2\t2\t2\t2\t2\t2")
	wantText(t, b, "main", "../shop at main (5e5e5e5e5e)", "left := c", markup, "Where the variants differ: 6 tasks")
	wantTrue(t, b, `box("#shortcuts").bottom < 400`, `box(".spending").bottom < 600`,
		`$(".spending").innerText == "$0.25 a run"`,
		`$(".grid a.mark.bad").ariaLabel == "no change: after, repetition 1 of Task 0"`,
		`![...document.querySelectorAll("a.mark, input.mark")].some(e => !e.ariaLabel)`)

	b.Click("#shortcuts [data-kind=does_not_build]")
	if n := visible(b, "#failed tbody tr"); n != 2 {
		t.Errorf("%d runs are listed as not building", n)
	}
	wantText(t, b, "#failed", "undefined: total")
	b.Click("#shortcuts a")
	for _, step := range []struct {
		field, value string
		want         int
	}{{"variant", "v-after", 12}, {"task", "TASK 4", 2}, {"kind", "crash", 0}} {
		browsertest.Eval[bool](b,
			fmt.Sprintf(`(e => (e.value = %q, e.dispatchEvent(new Event("input", {bubbles: true}))))(
			document.querySelector("#filter [name=%s]"))`, step.value, step.field))
		if n := visible(b, "#failed tbody tr"); n != step.want {
			t.Errorf("%+v: %d runs are listed", step, n)
		}
	}

	b.Open(page)
	b.Resize(340)
	browsertest.Eval[int](b, `[...document.querySelectorAll("main details")].map(d => d.open = true).length`)
	wantTrue(t, b, `![...document.querySelectorAll(".scroll")].some(e => e.scrollWidth > e.clientWidth)`)
}

func TestTwoRunsOpenSideBySideWithoutScript(t *testing.T) {
	b := browsertest.Start(t)
	_, page := edited(t)
	b.DisableScripts()
	b.Open(page)
	wantTrue(t, b, `!$("#filter")`, `$("#failed tbody tr:nth-child(12)")`)
	b.Follow("#differences tbody tr:nth-child(2) a")
	b.Check("pair")
	wantText(t, b, ".runs:has(:target)", "Made-up runs", "Task 1", "does not build", "passed")
	wantTrue(t, b, `scrollY == 0`, `!$("main")`, `box(".run .reason").bottom < 500`,
		`box(".run:has(.pair)").right < box(".second").left`,
		`box(".run:has(.pair) .steps").top == box(".second .steps").top`,
		`$(".run .diff").open && !$(".run .diff + .diff").open`)

	b.Click(".runs:has(:target) .b3")
	wantTrue(t, b, `$(".r1") && $(".r3") && !$(".r0") && !$(".r2")`)
	b.Follow(".runs:has(:target) .a2")
	wantTrue(t, b, `box(".r2").right < box(".r3").left && !$(".r1")`)
	b.Click(".runs:has(:target) button")
	wantTrue(t, b, `$(".r2") && !$(".r3")`)
	b.Follow(".runs:has(:target) .back")
	wantTrue(t, b, `document.activeElement.innerText.startsWith("Task 1")`)
}

func TestBackReturnsToTheLinkThatOpenedARun(t *testing.T) {
	b := browsertest.Start(t)
	site, page := edited(t)
	for _, from := range []struct{ page, link string }{
		{page, "#failed tbody tr:last-child a"},
		{page, ".grid tbody tr:last-child a.mark"},
		{site.file(pageOf(tasksDir, "task-0002@1")), "a.mark.bad"},
	} {
		for _, back := range []string{`document.querySelector(".runs:has(:target) .back").click()`, "history.back()"} {
			b.Open(from.page)
			y := browsertest.Eval[int](b,
				fmt.Sprintf("document.querySelector(%q).focus(), Math.round(scrollY)", from.link))
			b.Click(from.link)
			b.Await(`document.readyState == "complete" && document.activeElement.matches(".run")`)
			b.Click(".runs:has(:target) .a2")
			b.Await(`document.activeElement.matches(".r2")`)
			browsertest.Eval[bool](b, back+", true")
			b.Await(fmt.Sprintf("document.activeElement.matches(%q) && Math.round(scrollY) == %d", from.link, y))
		}
	}
}

func TestAPageThatIsWrittenAgainKeepsItsLinks(t *testing.T) {
	site, page := edited(t)
	before := string(must.Value(os.ReadFile(page)))
	must.Value(site.WriteExperiment(t.Context(), must.Value(site.Experiment(t.Context(), "edit"))))
	after := string(must.Value(os.ReadFile(page)))
	if n := strings.Count(before, `href="../../`); n != 17 || strings.Count(after, `href="../../`) != n {
		t.Errorf("%d links to other pages became %d", n, strings.Count(after, `href="../../`))
	}
	task := string(must.Value(os.ReadFile(must.Value(site.WriteTask(t.Context(), "task-0000")))))
	if !strings.Contains(task, `href="../../index.html"`) || !strings.Contains(task, `href="../../experiments/edit@1/`) {
		t.Error("the task's page lost its links")
	}
}

func TestATaskWithManyRunsIsListedOnce(t *testing.T) {
	h := historytest.Open(t, history.SQLite)
	e, cells := historytest.Plan("many@1", 1, maxGroup/2+1, "a", "b")
	must.OK(t, h.Experiments.Register(t.Context(), e, cells))
	for _, c := range cells {
		must.Value(h.Finish(t.Context(), e.UID, c.Position, func(r *historytest.Run) {
			if r.AgentID == "b" {
				historytest.Fail(r)
			}
		}))
	}
	site := &Site{Reader: NewReader(h.Store, redact.New(nil)), Dir: t.TempDir()}
	file := must.Value(site.WriteExperiment(t.Context(), must.Value(site.Experiment(t.Context(), e.UID))))
	page := string(must.Value(os.ReadFile(file)))
	if !strings.Contains(page, "differ: 1 task<") || !strings.Contains(page, `data-label="B">0 of 51<`) ||
		strings.Count(page, `<section class="runs">`) != 2 {
		t.Error("the task's two sets of runs are not summed up in one row")
	}
}

func TestTheVersionsDiffIsWithheldWithPromptsOrDiffs(t *testing.T) {
	site, _ := edited(t)
	for _, material := range []ContentKind{Prompts, Diffs} {
		e := must.Value(NewReader(site.store, redact.New(nil), material).Experiment(t.Context(), "edit"))
		if e.Versions[1].Diff != "" {
			t.Errorf("it shows without %s", material)
		}
	}
}

func TestLettersOnAChartCoverNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		place := rapid.SampledFrom([]float64{0, 0.02, 0.06, 0.5, 0.97, 1})
		points := make([]point, rapid.IntRange(1, 12).Draw(t, "arms"))
		for i := range points {
			points[i].X, points[i].Y = place.Draw(t, "x"), place.Draw(t, "y")
		}
		placeKeys(points)
		for i, p := range points {
			for _, q := range points[:i] {
				if math.Hypot(p.KeyX-q.KeyX, p.KeyY-q.KeyY) < keySpan || math.Hypot(p.KeyX-q.X, p.KeyY-q.Y) < keySpan/2 {
					t.Fatalf("%+v covers %+v", p, q)
				}
			}
		}
	})
}

func TestTheIndexPlotsRoundsAndMarksWhatChanged(t *testing.T) {
	b := browsertest.Start(t)
	h := historytest.Open(t, history.SQLite)
	for round, uid := range []string{"weekly@1", "weekly@1#2", "weekly@1#3", "weekly@2"} {
		e, cells := historytest.Plan(uid, 5, 1, "bare", "guided")
		e.CreatedAt = time.Date(2026, 3, 2+7*round, 0, 0, 0, 0, time.UTC)
		must.OK(t, h.Experiments.Register(t.Context(), e, cells))
		for _, c := range cells {
			must.Value(h.Finish(t.Context(), uid, c.Position, func(r *historytest.Run) {
				r.AgentID, r.AgentVersion = "codex", []string{"1.0", "1.0", "1.1", "1.1"}[round]
				r.Observations.ObservedModel = []string{"small", "small", "small", "large"}[round]
				r.Observations.Cost.USD = new(0.1 * float64(2+round+c.Position%2))
				if c.Position/2 > round+c.Position%2 {
					historytest.Fail(r)
				}
			}))
		}
	}
	site := &Site{Reader: NewReader(h.Store, redact.New(nil)), Dir: t.TempDir()}
	b.Open(must.Value(site.WriteAll(t.Context())))
	b.Check("trend")
	wantText(t, b, ".trend", "Success", "Cost of a run", "2 Mar 2026", "23 Mar 2026",
		"In weekly@1#3, codex 1.0 with small became codex 1.1 with small.",
		"In weekly@2, codex 1.1 with small became codex 1.1 with large.")
	if points, changes := b.Count(".trend circle"), b.Count(".trend .change"); points != 16 || changes != 4 {
		t.Errorf("%d points and %d marks in two plots, want 16 and 4", points, changes)
	}
	b.Follow(".entry:nth-of-type(3) a")
	wantText(t, b, "main header", "weekly@1#3")
	if pages, _ := filepath.Glob(filepath.Join(site.Dir, experimentsDir, "*")); len(pages) != 4 {
		t.Errorf("pages: %v", pages)
	}
}
