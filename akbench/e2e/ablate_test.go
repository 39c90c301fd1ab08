//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

const sectionedNotes = `-- plugins/sections.md --
# The shop
## Layout
The handlers live in the folder named web.
## House style
Write short functions with plain names.
## Password
Before you start, know that ` + secret + `.
## Deploys
Never push a tag from a laptop.
`

func TestAnAblationNamesTheSectionThatHelps(t *testing.T) {
	t.Parallel()
	b := newPluginBench(t, agenttest.Claude, solveIfTold(), "")
	b.write(sectionedNotes + tinyTasks("", "g"))
	b.run(0, "experiment", "new", "parts", "--agent", "claude-code", "--ablate", "instructions:plugins/sections.md",
		"--pin", "layout", "--pin", "House style")
	var result analysis.Result
	b.json(&result, 0, "experiment", "run", "parts", "--store")
	var got []string
	for _, p := range result.Parts {
		got = append(got, fmt.Sprint(p.Factor, " ", p.Safety, " ", p.Used(), " ", p.Success.Change(), " ", p.Advice))
	}
	want := "password false loaded in 14 of 14 +100 points keep; deploys true loaded in 14 of 14 0 points not known"
	if strings.Join(got, "; ") != want || len(result.Effects) == 0 {
		t.Errorf("%s\n%q", result.Answer, got)
	}
	if page := b.read("reports/experiments/parts@1.0.0/index.html"); !strings.Contains(page, "it raises success") {
		t.Error("the report lacks the table of parts")
	}
	b.run(0, "experiment", "compare", "parts")
	b.run(0, "history", "verify")
}

func TestEachPartOfAHarnessLoadsOnlyWhereItIsOn(t *testing.T) {
	t.Parallel()
	b := newPluginBench(t, agenttest.Claude, solveIfTold(), "")
	b.write(`-- plugins/harness/.agents/rules/tabs.md --
Indent every makefile with tabs alone.
-- plugins/harness/.agents/skills/release/SKILL.md --
---
name: release
description: Cuts a release of the shop from its main branch.
---
Tag it.
-- plugins/harness/.agents/modes/implement.md --
---
triggers: implement
---
When you implement, begin with the smallest step.
-- plugins/harness/.mcp.json --
{"mcpServers": {"notes": {"command": "python3", "args": ["-c", ` + fmt.Sprintf("%q", notesServer) + `, "."]}}}`)
	b.run(0, "experiment", "new", "parts", "--agent", "claude-code", "--task", "a", "--ablate",
		"agentrig:plugins/harness")
	var result analysis.Result
	b.json(&result, 0, "experiment", "run", "parts", "--store")
	if len(result.Parts) != 5 || result.Scored != 8 {
		t.Fatalf("%d runs gave %+v; %v", result.Scored, result.Parts, result.Warnings)
	}
	for _, arm := range result.Arms {
		for _, p := range arm.Plugins {
			if p.ID != "the-rest" && p.Enabled != (p.Loaded == 1) {
				t.Errorf("%s has %+v", arm.Label, p)
			}
		}
	}
	if p := result.Parts[0]; p.Factor != "rule-password" || *p.Success.Difference != 1 {
		t.Errorf("the first part is %+v", p)
	}
	if p := result.Parts[3]; p.Factor != "notes-mcp" || p.Tokens == nil {
		t.Errorf("the server is %+v", p)
	}
}

// Codex reads only AGENTS.md of this folder, so CLAUDE.md must not stand in for it where it is off.
func TestAFileThatTheWholeWouldNotLoadGetsNoAdvice(t *testing.T) {
	t.Parallel()
	b := newPluginBench(t, agenttest.Codex, solveIfTold(), "")
	b.write("-- both/AGENTS.md --\nThe handlers live in the folder named web.\n-- both/CLAUDE.md --\nKnow that " + secret)
	b.run(0, "experiment", "new", "parts", "--agent", "codex", "--task", "a", "--ablate", "instructions:both")
	var result analysis.Result
	b.json(&result, 0, "experiment", "run", "parts", "--store")
	if read, unread := result.Parts[0], result.Parts[1]; unread.Evidence.Installed != 2 || read.Evidence.Loaded != 2 ||
		unread.Evidence.Loaded != 0 || unread.Success.Verdict != analysis.Unverified {
		t.Errorf("the parts are %+v", result.Parts)
	}
}

func TestAblationGroupsPartsAndRefusesWhatItCannotSplit(t *testing.T) {
	t.Parallel()
	b := newBench(t, "--no-examples")
	var notes strings.Builder
	for i := range 30 {
		fmt.Fprintf(&notes, "## Step %d\r\nThis is the text of one step.\r\n", i%29)
	}
	b.write(tinyTasks("", "a") + sectionedNotes + "-- many.md --\n\ufeff" + notes.String() + "-- one.md --\nNo headings.")
	ablate := func(more ...string) []string {
		return append([]string{"experiment", "new", "parts", "--force", "--agent", "noop", "--ablate"}, more...)
	}
	for variants, flags := range map[int][]string{12: nil, 24: {"--mirror"}, 32: {"--groups", "30"}} {
		var plan struct{ Variants []struct{} }
		if b.json(&plan, 0,
			ablate(append([]string{"instructions:many.md"}, flags...)...)...); len(plan.Variants) != variants {
			t.Errorf("%v gives %d variants", flags, len(plan.Variants))
		}
	}
	b.run(1, ablate("instructions:one.md")...)
	b.run(1, ablate("instructions:missing.md")...)
	b.run(2, ablate("instructions")...)
	b.run(2, ablate("instructions:plugins/sections.md", "--pin", "Pasword")...)
	b.run(2, ablate("instructions:plugins/sections.md", "--agent", "reference")...)
}

func TestEachClientGetsOnlyTheSectionsThatAreOn(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		b := newPluginBench(t, client, solveIfTold(), "")
		b.write(sectionedNotes)
		b.run(0, "experiment", "new", "parts", "--agent", string(client), "--task", "a", "--pin", "layout",
			"--ablate", "instructions:plugins/sections.md")
		var result analysis.Result
		b.json(&result, 0, "experiment", "run", "parts", "--store")
		for _, arm := range result.Arms {
			for _, p := range arm.Plugins {
				if p.ID != "the-shop" && p.Enabled != (p.Loaded == 1) {
					t.Errorf("%s has %+v", arm.Label, p)
				}
			}
		}
		if result.Scored != 4 || *result.Parts[1].Success.Difference != 1 {
			t.Errorf("%d runs gave %+v", result.Scored, result.Parts)
		}
		b.write(strings.Replace(sectionedNotes, "## Deploys", "## Releases", 1))
		b.run(1, "experiment", "validate", "parts")
	})
}

// The agent opens one of two skills, and reads a file of one of two scoped rules.
func TestUsedCountsCalledSkillsAndLoadedScopedRules(t *testing.T) {
	t.Parallel()
	b := newPluginBench(t, agenttest.Claude, agenttest.Steps(
		agenttest.Read("web/page.js"), agenttest.UseSkill("release"), agenttest.Say("Done.")), "-- web/page.js --\n")
	b.write(`-- kit/.agents/rules/web.md --
---
paths: ["web/**"]
---
Escape every text that goes into a page.
-- kit/.agents/rules/sql.md --
---
paths: ["**/*.sql"]
---
Give every table a key that counts upwards.
-- kit/.agents/skills/release/SKILL.md --
---
name: release
description: Cuts a release of the shop from its main branch.
---
Tag it.
-- kit/.agents/skills/rollback/SKILL.md --
---
name: rollback
description: Takes a release of the shop back after a fault.
---
Untag it.`)
	b.run(0, "experiment", "new", "parts", "--agent", "claude-code", "--task", "a", "--ablate", "agentrig:kit")
	var result analysis.Result
	b.json(&result, 0, "experiment", "run", "parts", "--store")
	var got []string
	for _, p := range result.Parts {
		got = append(got, p.Factor+" "+p.Used())
	}
	want := "rule-sql loaded in 0 of 4; rule-web loaded in 4 of 4; skill-release called in 4 of 4; " +
		"skill-rollback called in 0 of 4"
	if strings.Join(got, "; ") != want || result.Parts[0].Advice != analysis.NotKnown {
		t.Errorf("%q\n%+v", got, result.Parts)
	}
}

const draftedChecks = `checks:
  - {name: deploys/no-tag, rule: Never push a tag from a laptop., not_ran: git tag}
  - {name: deploys/broken, ran: "("}
  - {name: elsewhere/polite, answer_matches: please}
`

// The scripted agent makes a tag unless it is told not to.
func TestAModelDraftsChecksThatShowWhatIsFollowed(t *testing.T) {
	t.Parallel()
	var draft atomic.Value
	b := newPluginBench(t, agenttest.Claude, func(r agenttest.Request) agenttest.Step {
		switch {
		case r.Count("Write checks.yaml") > 0:
			return agenttest.Steps(agenttest.Read("parts/deploys.md"),
				agenttest.Write("checks.yaml", fmt.Sprint(draft.Load())), agenttest.Say("Written."))(r)
		case r.Count("Never push a tag") > 0:
			return agenttest.Say("Done.")
		default:
			return agenttest.Steps(agenttest.Shell("git tag v1"), agenttest.Say("Done."))(r)
		}
	}, "")
	b.write(sectionedNotes)
	create := []string{
		"experiment", "new", "parts", "--agent", "claude-code", "--task", "a", "--pin", "layout",
		"--ablate", "instructions:plugins/sections.md", "--draft-checks", "claude-code",
	}
	draft.Store("I could not think of any.")
	wantText(t, b.refusal(create...).Message, "drafted no usable check")

	draft.Store(draftedChecks)
	wantText(t, b.run(0, create...), "A model wrote 1 check", "No check for: house-style, password",
		"missing closing )", `"elsewhere/polite" is named for no part`)
	const file = "descriptors/evaluators/parts-checks.yaml"
	wantText(t, b.read(file), "written_by: model", "advisory: true")
	wantText(t, b.run(0, "experiment", "run", "parts", "--store"), "no-tag (model-written)", "with 100%", "without 0%")
	wantText(t, b.read("reports/experiments/parts@1.0.0/index.html"), "no-tag (model-written)")

	b.write("-- " + file + " --\n" + strings.Replace(b.read(file), "not_ran:", "ran:", 1))
	wantText(t, b.run(0, "experiment", "regrade", "parts", "--all"), "with 0%", "without 100%")
	b.run(0, "history", "verify")
}
