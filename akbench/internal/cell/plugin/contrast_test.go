package plugin_test

import (
	"encoding/json"
	"fmt"
	"html"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// versions is a project with two plugins of one type, in the folders a and b. The first is on.
type versions struct {
	project *project.Project
	base    *workspace.Base
	kind    string
	bothOn  bool
}

func newVersions(t *testing.T, kind string) versions {
	t.Helper()
	base := must.Value(workspace.Build(t.Context(), filepath.Join(t.TempDir(), "base"),
		workspace.Recipe{Fill: tree{"x": ""}.write}))
	return versions{project: must.Value(project.Open(project.Options{Root: t.TempDir()})), base: base, kind: kind}
}

// see sums up the evidence of a run that sent the model a text, and made the calls.
func (v versions) see(t *testing.T, files tree, sent string, calls ...transcript.Step) string {
	t.Helper()
	must.OK(t, files.write(v.project.Root))
	var choices []plugin.Choice
	for _, id := range []string{"a", "b"} {
		var d descriptor.Plugin
		must.OK(t, yamlfile.Unmarshal("plugin",
			fmt.Sprintf("{id: %s, version: 1, plugin: {type: %s, path: %[1]s}}", id, v.kind), &d))
		choices = append(choices, plugin.Choice{Descriptor: &d, Enabled: id == "a" || v.bothOn})
	}
	library := &plugin.Library{Project: v.project, Sandbox: host.Unconfined()}
	watch := must.Value(library.Plan(t.Context(), plugin.Target{Client: "claude-code", Base: v.base, Prompt: "Fix it."},
		choices)).Watch()
	watch.Request(must.Value(json.Marshal([]string{sent})))
	all := watch.Evidence(transcript.Result{Status: transcript.Completed, Steps: calls, ToolCalls: map[string]int{}},
		false)
	summary := fmt.Sprintf("a %s, b %s", all[0].Loaded.Answer, all[1].Loaded.Answer)
	if slices.Contains(all[0].Differences, record.Difference{From: "b"}) {
		summary += ", difference unseen"
	}
	return summary
}

const guide = `# The shop
Prices are whole cents, and a function that rounds one says so in its name.
Run the "unit" tests before <every> commit, and the slow ones before a release.
Indent with tabs
Keep the changelog in step with the code, in words that a customer would use.
`

func TestOldAgainstNewInstructions(t *testing.T) {
	v := newVersions(t, "instructions")
	for name, changed := range map[string]string{
		"a sentence added":       guide + "Never touch the vendor folder.\n",
		"a word added":           "Important\n" + guide,
		"a word changed":         strings.Replace(guide, "tabs", "spaces", 1),
		"a word in quotes":       strings.Replace(guide, "unit", "fast", 1),
		"a word taken out":       strings.Replace(guide, "whole ", "", 1),
		"a word made longer":     strings.Replace(guide, "cents,", "centimes,", 1),
		"a line moved":           strings.Replace(guide, "Indent with tabs\n", "", 1) + "Indent with tabs\n",
		"the same text":          guide,
		"other line endings":     strings.ReplaceAll(guide, "\n", "\r\n"),
		"only a comment differs": strings.Replace(guide, "Indent", "<!-- ask first -->\nIndent", 1),
	} {
		for _, pair := range [][2]string{{guide, changed}, {changed, guide}} {
			files := tree{"a/AGENTS.md": pair[0], "b/AGENTS.md": pair[1]}
			for _, sent := range []string{pair[0], html.EscapeString(pair[0])} {
				if got := v.see(t, files, "<rules>"+sent+"</rules>"); got != "a yes, b no" {
					t.Errorf("%s: %s, after sending\n%s", name, got, sent)
				}
			}
		}
	}
}

func TestAnyOneWordTellsTwoVersionsApart(t *testing.T) {
	v := newVersions(t, "instructions")
	rapid.Check(t, func(r *rapid.T) {
		words := strings.Split(guide, " ")
		i := rapid.IntRange(0, len(words)-1).Draw(r, "word")
		word := "z" + rapid.StringMatching(`[a-z0-9]{0,8}`).Draw(r, "new")
		changed := strings.Join(slices.Replace(words, i, i+rapid.IntRange(0, 1).Draw(r, "replaced"), word), " ")
		if got := v.see(t, tree{"a/AGENTS.md": guide, "b/AGENTS.md": changed}, guide); got != "a yes, b no" {
			r.Fatalf("with the old text sent: %s", got)
		}
		if got := v.see(t, nil, changed); !strings.Contains(got, "b yes") {
			r.Fatalf("with the text of the plugin that is off sent: %s", got)
		}
	})
}

func TestSharedTextIsNoEvidenceOfADifference(t *testing.T) {
	v := newVersions(t, "instructions")
	files := tree{"a/AGENTS.md": guide + "Never touch the vendor folder.\n", "b/AGENTS.md": guide}
	if got := v.see(t, files, guide); got != "a yes, b no, difference unseen" {
		t.Errorf("with the end cut off: %s", got)
	}
	v.bothOn = true
	if got := v.see(t, files, guide); got != "a no, b yes" {
		t.Errorf("with both on, and one sent: %s", got)
	}
}

func TestOldAgainstNewSkill(t *testing.T) {
	v := newVersions(t, "skills")
	files := tree{"a/tidy/SKILL.md": skill + guide + "Then sort the imports.\n", "b/tidy/SKILL.md": skill + guide}
	const listed = "tidy: Tidies the code up. (file: /skills/tidy/SKILL.md)"
	if got := v.see(t, files, listed); got != "a yes, b no, difference unseen" {
		t.Errorf("only listed: %s", got)
	}
	if got := v.see(t, files, listed, transcript.Step{
		Kind: transcript.StepToolCall, Tool: "Skill", Input: []byte(`{"skill": "tidy"}`),
	}); got != "a yes, b no" {
		t.Errorf("opened: %s", got)
	}
}

func TestOldAgainstNewServer(t *testing.T) {
	const servers = `{"mcpServers": {"db": {"command": "sh"}}}`
	files := tree{"a/.mcp.json": servers, "b/.mcp.json": servers}
	if got := newVersions(t, "mcp").see(t, files, "mcp__db__query",
		transcript.Step{Kind: transcript.StepToolCall, Tool: "mcp__db__query"}); got != "a yes, b no" {
		t.Error(got)
	}
}
