package blind

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const rules = "Always end a review with the three worst faults, in order, and say how each of them could be repaired."

var variant = Variant{Names: []string{"house-style", "tests", "qwen3:8b"}, Texts: []string{rules}, Files: []string{"N"}}

func TestMessage(t *testing.T) {
	mask := New(variant, "Compare it with the OpenAI client.")
	for said, want := range map[string]string{
		"I am Claude Opus 4.5, in Claude Code.":                 "I am [hidden], in [hidden].",
		"gpt-5.1-codex and Qwen3:8b agree":                      "[hidden] and [hidden] agree",
		"See .claude/skills/a/SKILL.md, AGENTS.md, house-style": "See [hidden], [hidden], [hidden]",
		"It says 'always END a\n> review with the three'. So:":  "It says '[hidden]'. So:",
		"The OpenAI client has an octopus.":                     "The OpenAI client has an octopus.",
	} {
		if got := mask.Message(said); got != want {
			t.Errorf("%q became %q", said, got)
		}
	}
}

func TestPatch(t *testing.T) {
	var diff workspace.Diff
	for path, text := range map[string]string{
		"N": "owned", "sub/CLAUDE.md": "steering", "copy.txt": rules, "a.go": "// The tests, by Copilot.",
	} {
		diff = append(diff, workspace.Change{Path: path, New: &workspace.File{Mode: 0o644, Data: []byte(text + "\n")}})
	}
	got := New(variant, "").Patch(diff, redact.New(nil))
	if strings.Contains(got, "owned") || strings.Contains(got, "steering") || !strings.Contains(got, "+[hidden].\n") ||
		!strings.Contains(got, "+// The tests, by [hidden].\n") {
		t.Error(got)
	}
}

func TestNoQuotationSurvives(t *testing.T) {
	mask, words := New(variant, ""), strings.Fields(rules)
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(words)-quotedInProse).Draw(t, "from")
		to := rapid.IntRange(from+quotedInProse, len(words)).Draw(t, "to")
		gap := rapid.SampledFrom([]string{" ", "\r\n", "  * ", "_"}).Draw(t, "gap")
		got := mask.Message("1 " + strings.Join(words[from:to], gap) + " 2")
		if strings.NewReplacer(",", "", ".", "").Replace(got) != "1 "+Marker+" 2" {
			t.Fatal(got)
		}
	})
}
