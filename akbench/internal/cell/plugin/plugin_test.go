package plugin_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// tree holds files by path. Content that starts with -> is a link.
type tree map[string]string

func (files tree) write(dir string) error {
	var diff workspace.Diff
	for name, content := range files {
		file := &workspace.File{Mode: workspace.Regular, Data: []byte(content)}
		if target, ok := strings.CutPrefix(content, "->"); ok {
			file = &workspace.File{Mode: workspace.Symlink, Data: []byte(target)}
		}
		diff = append(diff, workspace.Change{Path: name, New: file})
	}
	return diff.Apply(dir)
}

func readTree(t *testing.T, dir string) tree {
	t.Helper()
	files := tree{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if target, err := os.Readlink(filepath.Join(dir, name)); err == nil {
			files[name] = "->" + target
		} else if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil && !entry.IsDir() {
			files[name] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

const skill = "---\nname: tidy\ndescription: Tidies the code up.\n---\n"

var projectFiles = txtar.Parse([]byte(`
-- notes.md --
Flush the cache before <every> resize.
<!-- a comment that some agents drop, and that is longer than the rest -->
-- tidy/SKILL.md --
` + skill + `-- mcp.json --
{"mcpServers": {"db": {"command": "sh", "env": {"KEY": "${DB_API_KEY}", "DIR": "${PLUGIN_DATA}"}}}} // a comment
-- latin.md --
` + "caf\xe9" + `
-- datasets/keep --
-- datasets/solution.md --
-- cheat.md --
@datasets/solution.md
-- site/.git/HEAD --
-- site/AGENTS.md --
@docs/style.md @README.md @main.go @shared.md @../notes.md
-- site/docs/style.md --
@more.md#top
-- site/docs/more.md --
@style.md
-- site/README.md --
-- site/main.go --
-- shop/.git/HEAD --
-- shop/AGENTS.md --
main
-- shop/lib/AGENTS.md --
nested
-- shop/CHANGELOG.md --
the answer
-- shop/fixed.go --
the answer
`))

type setting struct {
	plugin, client, subdir string
	on                     bool
	repository             tree
}

func (s setting) plan(t *testing.T) (*plugin.Layout, *workspace.Base, error) {
	t.Helper()
	p, err := project.Open(project.Options{Root: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	source, _ := txtar.FS(projectFiles)
	if err := os.CopyFS(p.Root, source); err != nil {
		t.Fatal(err)
	}
	if err := (tree{"shop/.claude/skills/tidy": "->../../../tidy"}).write(p.Root); err != nil {
		t.Fatal(err)
	}
	base, err := workspace.Build(t.Context(), filepath.Join(t.TempDir(), "base"),
		workspace.Recipe{Fill: s.repository.write})
	if err != nil {
		t.Fatal(err)
	}
	var d descriptor.Plugin
	if err := yamlfile.Unmarshal("plugin", "{id: p, version: 1, plugin: "+s.plugin+"}", &d); err != nil {
		return nil, nil, err
	}
	library := &plugin.Library{Project: p, Sandbox: host.Unconfined()}
	target := plugin.Target{
		Client: s.client, Base: base, Subdir: s.subdir, Prompt: "Fix the resize.", Source: p.Path("shop"),
	}
	layout, err := library.Plan(t.Context(), target, []plugin.Choice{{Descriptor: &d, Enabled: s.on}})
	return layout, base, err
}

func TestWorkspaceOfEachArm(t *testing.T) {
	t.Setenv("DB_API_KEY", "a-long-enough-key")
	t.Setenv("PATH", filepath.Dir(clitest.Binary(t, "agentrig"))+string(filepath.ListSeparator)+os.Getenv("PATH"))
	notes := string(projectFiles.Files[0].Data)
	shipped := tree{
		"AGENTS.md": "own", "CLAUDE.md": "->AGENTS.md", "lib/GEMINI.md": "own", ".claude/rules/a.md": "own",
		"README.md": "read me",
	}
	importing := tree{
		"AGENTS.md": "@docs/style.md @shared.md @old.md @README.md", "docs/style.md": "own", "shared.md": "own",
		"old.md": "own", "README.md": "own", "other.md": "own",
	}
	imported := tree{
		"AGENTS.md":     "@docs/style.md @README.md @main.go @shared.md @../notes.md\n",
		"docs/style.md": "@more.md#top\n", "docs/more.md": "@style.md\n",
		"shared.md": "own", "README.md": "own", "other.md": "own",
	}
	for name, test := range map[string]struct {
		setting
		want tree
	}{
		"imported pages off": {
			setting{"{type: instructions, path: site}", "codex", "", false, importing},
			tree{"README.md": "own", "other.md": "own"},
		},
		"imported pages of a repository": {
			setting{"{type: instructions, path: site}", "codex", "", true, importing}, imported,
		},
		"imported pages of a file": {
			setting{"{type: instructions, path: site/AGENTS.md}", "codex", "", true, importing}, imported,
		},
		"a harness off loses its imported pages": {
			setting{"{type: agentrig, path: site}", "codex", "", false, importing},
			tree{"README.md": "own", "other.md": "own"},
		},
		"own imported pages": {setting{"{type: instructions}", "codex", "", true, importing}, importing},
		"instructions off": {setting{"{type: instructions, path: notes.md}", "claude-code", "", false, shipped}, tree{
			"README.md": "read me",
		}},
		"instructions on": {setting{"{type: instructions, path: notes.md}", "gemini", "lib", true, shipped}, tree{
			"README.md": "read me", "lib/GEMINI.md": notes,
		}},
		"own instructions": {setting{"{type: instructions}", "claude-code", "", true, shipped}, shipped},
		"own instructions, for an agent that reads another name": {
			setting{"{type: instructions}", "codex", "", true, tree{"CLAUDE.md": "own"}},
			tree{"CLAUDE.md": "own", "AGENTS.md": "own"},
		},
		"own instructions in an older encoding are kept": {
			setting{"{type: memory, path: notes.md, memory: {folder: wiki}}", "codex", "", true, tree{
				"AGENTS.md": "caf\xe9",
			}}, tree{"AGENTS.md": "caf\xe9\n" + notes},
		},
		"memory adds to the instructions that the agent reads": {
			setting{"{type: memory, path: notes.md, memory: {folder: wiki}}", "claude-code", "", true, tree{
				"AGENTS.md": "own", "wiki/old": "old",
			}},
			tree{"AGENTS.md": "own\n" + notes},
		},
		"of a repository, only its instructions": {
			setting{"{type: instructions, path: shop}", "gemini", "", true, tree{"a": ""}},
			tree{"a": "", "AGENTS.md": "main\n", "GEMINI.md": "main\n", "lib/AGENTS.md": "nested\n"},
		},
		"of a repository, only its skills, linked ones too": {
			setting{"{type: skills, path: shop}", "codex", "", true, tree{"a": ""}},
			tree{"a": "", ".agents/skills/tidy/SKILL.md": skill},
		},
		"a skill off leaves the others": {
			setting{"{type: skills, path: tidy}", "codex", "", false, tree{
				".github/skills/tidy/SKILL.md": "own", ".agents/skills/other/SKILL.md": "other",
			}},
			tree{".agents/skills/other/SKILL.md": "other"},
		},
		"a skill on, behind a link": {
			setting{"{type: skills, path: tidy/SKILL.md}", "claude-code", "", true, tree{
				".claude/skills": "->../.agents/skills", ".agents/skills/other/SKILL.md": "other",
			}},
			tree{
				".claude/skills": "->../.agents/skills", ".agents/skills/other/SKILL.md": "other",
				".agents/skills/tidy/SKILL.md": skill,
			},
		},
		"own skills move to where the agent looks": {
			setting{"{type: skills}", "claude-code", "", true, tree{".agents/skills/tidy/SKILL.md": skill}},
			tree{".claude/skills/tidy/SKILL.md": skill},
		},
		"a harness off takes every agent's files, at any depth": {
			setting{"{type: agentrig}", "codex", "", false, tree{
				".agentrig/state.json": "{}", ".claude/settings.json": "{}", ".claude/commands/a.md": "own",
				".kiro/steering/a.md": "own", "opencode.json": "{}", "lib/.github/hooks/a.json": "{}",
				"lib/.windsurfrules": "own", ".github/workflows/ci.yml": "ci",
			}},
			tree{".github/workflows/ci.yml": "ci"},
		},
		"without a harness, the hooks and servers are the task's": {
			setting{"{type: agentrig}", "codex", "", false, tree{
				".claude/settings.json": "{}", ".mcp.json": "{}", ".kiro/steering/a.md": "own",
			}},
			tree{".claude/settings.json": "{}", ".mcp.json": "{}"},
		},
		"a server off leaves the others": {
			setting{"{type: mcp, path: mcp.json}", "codex", "", false, tree{
				".mcp.json":          `{"mcpServers": {"db": {}, "other": {}}}`,
				"opencode.json":      `{"mcp": {"db": {}}, "theme": "dark"}`,
				".codex/config.toml": "model = 'm'\n[mcp_servers.db]\ncommand = 'x'\n",
			}},
			tree{
				".mcp.json": `{"mcpServers": {"other": {}}}`, "opencode.json": `{"mcp": {}, "theme": "dark"}`,
				".codex/config.toml": "model = 'm'\n",
			},
		},
	} {
		layout, base, err := test.plan(t)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		dir := t.TempDir()
		if err := base.Copy(dir); err != nil {
			t.Fatal(err)
		}
		if err := layout.Changes.Apply(dir); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(test.want, readTree(t, dir)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if left, err := base.Diff(dir, layout.Owns); err != nil || len(left) > 0 {
			t.Errorf("%s: the graded diff has %v, %v", name, left, err)
		}
	}
}

func TestAServerGetsItsVariablesAndItsKeyIsKnownAsASecret(t *testing.T) {
	t.Setenv("DB_API_KEY", "a-long-enough-key")
	layout, _, err := setting{"{type: mcp, path: mcp.json}", "copilot", "", true, tree{"a": ""}}.plan(t)
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	if err := layout.WriteHome(home); err != nil {
		t.Fatal(err)
	}
	config := readTree(t, home)[".copilot/mcp-config.json"]
	if !strings.Contains(config, "a-long-enough-key") || !strings.Contains(config, home) ||
		layout.Secrets["DB_API_KEY"] == "" {
		t.Errorf("secrets %v, configuration %s", layout.Secrets, config)
	}
}

func TestMistakesAreRefused(t *testing.T) {
	t.Setenv("DB_API_KEY", "")
	for text, want := range map[string]string{
		"{type: skill}":                         `did you mean "skills"?`,
		"{type: instructions, path: absent.md}": "no such file",
		"{type: instructions, path: latin.md}":  "latin.md:1: this is not UTF-8",
		"{type: mcp, path: .}":                  "holds the project's tasks",
		"{type: skills, path: notes.md}":        "there is no SKILL.md",
		"{type: agentrig, path: tidy}":          "holds nothing for a plugin of type agentrig",
		"{type: mcp, path: shop, servers: {a: {command: sh, args: ['${PLUGIN_DIR}/x']}}}": "holds the task's repository",
		"{type: mcp, path: mcp.json}":                        "${DB_API_KEY} is not set",
		"{type: mcp, path: notes.md}":                        "notes.md: line 1",
		"{type: mcp, servers: {a: {command: no-such-tool}}}": "no-such-tool",
		"{type: mcp, servers: {a: {}}}":                      "either a command or a url",
		"{type: memory}":                                     "set memory.folder",
		"{type: memory, memory: {folder: ../x}}":             "must lie below the workspace",
	} {
		_, _, err := setting{text, "codex", "", true, tree{"a": ""}}.plan(t)
		if err == nil || !strings.Contains(err.Error()+exitcode.Describe(err).Hint, want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestLoadedNeedsEvidence(t *testing.T) {
	layout, _, err := setting{"{type: instructions, path: notes.md}", "gemini", "", true, tree{"a": ""}}.plan(t)
	if err != nil {
		t.Fatal(err)
	}
	for request, want := range map[string]record.Answer{
		"":                                    record.Unknown,
		`{"text": "Fix the resize."}`:         record.No,
		`{"text": "Flush the cache, please"}`: record.No,
		`{"parts": [{"text": "Flush the cache before &lt;every&gt; resize."}]}`: record.Yes,
	} {
		watch := layout.Watch()
		if request != "" {
			watch.Request([]byte(request))
		}
		if got := watch.Evidence(transcript.Result{}, false)[0]; got.Loaded.Answer != want ||
			got.Verified() != (want == record.Yes) {
			t.Errorf("%s: got %+v", request, got.Loaded)
		}
	}
}

func TestAnImportMayNotReachTheAnswers(t *testing.T) {
	_, _, err := setting{plugin: "{type: instructions, path: cheat.md}", repository: tree{"a": ""}}.plan(t)
	if err == nil || exitcode.Describe(err).Code != "plugin_too_wide" {
		t.Errorf("got %v", err)
	}
}

func TestImportedPagesCountInTheDigestAndTheEvidence(t *testing.T) {
	for _, kind := range []string{descriptor.InstructionsPlugin, descriptor.AgentrigPlugin} {
		p := must.Value(project.Open(project.Options{Root: t.TempDir()}))
		d := &descriptor.Plugin{}
		d.Type, d.Path = kind, "."
		digest := func(files tree) string {
			if err := files.write(p.Root); err != nil {
				t.Fatal(err)
			}
			return must.Value(must.Value(plugin.Locate(p, d)).Digest())
		}
		first := digest(tree{".git": "", "AGENTS.md": "@a.md `@b.md`", "a.md": "tabs", "b.md": "tabs"})
		if digest(tree{"b.md": "spaces"}) != first || digest(tree{"a.md": "spaces"}) == first {
			t.Errorf("%s: the digest must follow the imported page, and only that", kind)
		}
	}

	const page = "Indent with tabs, and keep every line short."
	layout, _, err := setting{
		"{type: instructions}", "claude-code", "", true, tree{"CLAUDE.md": "@a.md", "a.md": page},
	}.plan(t)
	if err != nil {
		t.Fatal(err)
	}
	watch := layout.Watch()
	watch.Request([]byte(page))
	if got := watch.Evidence(transcript.Result{}, false)[0].Loaded; got.Answer != record.Yes {
		t.Errorf("got %+v", got)
	}
}
