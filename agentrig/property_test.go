//go:build unix

package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/agentrig/internal/cli"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// places are files that people write, with what a new one starts with. Their names collide on purpose.
var places = map[string]string{
	"AGENTS.md": "", "CLAUDE.md": "", "GEMINI.md": "", ".cursorrules": "", ".github/copilot-instructions.md": "",
	"pkg/AGENTS.md": "", "pkg/CLAUDE.md": "", "pkg/GEMINI.md": "",
	".agents/rules/a.md":                     "---\nglobs: [\"*.go\"]\n---\n",
	".agents/rules/b.md":                     "",
	".cursor/rules/a.mdc":                    "---\nglobs: *.go\n---\n",
	".cursor/rules/b.mdc":                    "---\nalwaysApply: true\n---\n",
	".claude/rules/a.md":                     "---\npaths: [\"*.ts\"]\n---\n",
	".github/instructions/a.instructions.md": "---\napplyTo: \"*.go\"\n---\n",
	"pkg/.cursor/rules/a.mdc":                "---\nglobs: *.go\n---\n",
	".agents/skills/s/SKILL.md":              "---\nname: s\ndescription: d\n---\n",
	".claude/skills/s/SKILL.md":              "---\nname: s\ndescription: d\n---\n",
	".claude/skills/s/run.sh":                "#!/bin/sh\n",
	".github/skills/s/SKILL.md":              "---\nname: s\ndescription: d\n---\n",
	".claude/agents/reviewer.md":             "---\nname: reviewer\ndescription: d\n---\n",
}

var commands = []string{
	"compile", "compile", "compile --targets all", "compile --targets codex", "compile --force", "import", "import",
	"init --skip-agent", "init --skip-agent --force", "update --skip-agent", "fix", "uninstall",
}

// world is a repository, and the unique lines that its user has written and not deleted.
type world struct {
	dir   string
	lines map[string]bool
	// givenUp holds the lines that the user let go of with --force, and that need only be in a backup.
	givenUp map[string]bool
	count   int
	tb      testing.TB
}

// quickAndSeeded sets rapid's flags, unless the command line has.
func quickAndSeeded() {
	for name, value := range map[string]string{
		"rapid.checks": "30", "rapid.shrinktime": "10s", "rapid.steps": "16", "rapid.seed": "1",
		"rapid.nofailfile": "true",
	} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = flag.Set(name, value)
		}
	}
}

func newWorld(t *testing.T) *world {
	return &world{dir: t.TempDir(), lines: map[string]bool{}, givenUp: map[string]bool{}, tb: t}
}

func TestRestoreUndoesAnyFirstImport(t *testing.T) {
	quickAndSeeded()
	rapid.Check(t, func(rt *rapid.T) {
		w := newWorld(t)
		rt.Repeat(map[string]func(*rapid.T){
			"write": w.write, "write again": w.write, "server": w.addServer, "crlf": w.saveWithCRLF, "link": w.link,
		})
		if w.hasStraySkillFile() {
			rt.Skip("only a second import would take it")
		}
		repo := &team{T: t, dir: w.dir}
		commit := func() {
			repo.git("add", "-A")
			repo.git("commit", "-q", "--allow-empty", "-m", "change")
		}
		repo.git("init", "-q")
		commit()
		for _, call := range rapid.SampledFrom([][]string{
			{"import"}, {"import --targets all"}, {"init --skip-agent"}, {"import", "init --skip-agent"},
		}).Draw(rt, "commands") {
			w.agentrig(rt, call)
		}
		commit()
		repo.git("clean", "-qfdx")
		w.agentrig(rt, "uninstall --restore --yes")
		repo.git("add", "-A")
		if diff := repo.git("diff", "--cached", "HEAD~"); diff != "" {
			rt.Fatal(diff)
		}
	})
}

func TestNoSequenceOfEditsAndCommandsLosesText(t *testing.T) {
	quickAndSeeded()
	rapid.Check(t, func(rt *rapid.T) {
		w := newWorld(t)
		rt.Repeat(map[string]func(*rapid.T){
			"write": w.write, "write again": w.write, "insert": w.insert, "server": w.addServer,
			"delete": w.deleteFile, "crlf": w.saveWithCRLF, "link": w.link, "run": w.run, "run again": w.run,
			"": w.check,
		})
		w.settle(rt)
	})
}

func (w *world) newLine() string {
	w.count++
	line := fmt.Sprintf("ZZ%03dZZ", w.count)
	w.lines[line] = true
	return line
}

func (w *world) save(t *rapid.T, name, text string) {
	t.Logf("save %s", name)
	file := filepath.Join(w.dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		t.Skip("a link leads nowhere")
	}
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func (w *world) write(t *rapid.T) {
	name := rapid.SampledFrom(slices.Sorted(maps.Keys(places))).Draw(t, "file")
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil {
		text = []byte(places[name])
	}
	if os.MkdirAll(filepath.Dir(filepath.Join(w.dir, name)), 0o777) != nil {
		t.Skip("a link leads nowhere")
	}
	w.save(t, name, string(text)+w.newLine()+"\n")
}

// existing draws one of the Markdown files that are there, the instruction files more often.
func (w *world) existing(t *rapid.T) (name, text string) {
	files := contents(w.tb, w.dir)
	var names []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if _, usual := places[name]; usual && !strings.Contains(name, "/") {
			names = append(names, name, name, name, name)
		} else if usual || strings.HasPrefix(path.Ext(name), ".md") && !strings.Contains(name, "/eval/") &&
			len(name)%4 == 0 {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		t.Skip("no files")
	}
	name = rapid.SampledFrom(names).Draw(t, "file")
	return name, files[name]
}

// insert adds a line anywhere below the front matter, compiled blocks included.
func (w *world) insert(t *rapid.T) {
	name, text := w.existing(t)
	lines := strings.SplitAfter(text, "\n")
	first := 0
	if strings.HasPrefix(text, "---") {
		first = 2 + slices.IndexFunc(lines[1:], func(line string) bool { return strings.HasPrefix(line, "---") })
	}
	at := rapid.IntRange(first, max(first, len(lines)-1)).Draw(t, "line")
	w.save(t, name, strings.Join(slices.Insert(lines, at, w.newLine()+"\n"), ""))
}

func (w *world) addServer(t *rapid.T) {
	name := rapid.SampledFrom([]string{".mcp.json", ".cursor/mcp.json", ".gemini/settings.json"}).Draw(t, "file")
	text := contents(w.tb, w.dir)[name]
	if strings.Contains(text, `"args": [`) {
		w.save(t, name, strings.Replace(text, `"args": [`, `"args": ["`+w.newLine()+`", `, 1))
	} else if !strings.Contains(text, "ZZ") {
		w.save(t, name, `{"mcpServers": {"x": {"command": "x", "args": ["`+w.newLine()+`"]}}}`)
	}
}

// forget drops the lines of a file that the user is about to delete.
func (w *world) forget(text string) {
	maps.DeleteFunc(w.lines, func(line string, _ bool) bool { return strings.Contains(text, line) })
}

func (w *world) deleteFile(t *rapid.T) {
	name, text := w.existing(t)
	if rapid.IntRange(0, 4).Draw(t, "state") == 4 {
		name, text = ".agentrig/state.json", ""
	}
	w.forget(text)
	_ = os.Remove(filepath.Join(w.dir, name))
}

func (w *world) saveWithCRLF(t *rapid.T) {
	name, text := w.existing(t)
	w.save(t, name, strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n"))
}

func (w *world) link(t *rapid.T) {
	link := rapid.SampledFrom([][2]string{
		{"CLAUDE.md", "AGENTS.md"}, {"AGENTS.md", "CLAUDE.md"}, {"GEMINI.md", "CLAUDE.md"}, {".cursorrules", "CLAUDE.md"},
		{".claude/skills", "../.agents/skills"}, {".agents/skills", "../.claude/skills"},
	}).Draw(t, "link")
	name := filepath.Join(w.dir, link[0])
	if _, err := os.Stat(filepath.Join(filepath.Dir(name), link[1])); err != nil {
		t.Skip("nothing to link to")
	}
	_ = os.MkdirAll(filepath.Dir(name), 0o777)
	_ = os.Symlink(link[1], name) // fails where there is a file already
}

func (w *world) agentrig(t *rapid.T, call string) int {
	var log strings.Builder
	status := cli.App().
		Run(context.Background(), append(strings.Fields(call), w.dir), &output.Console{Out: &log, Err: &log})
	t.Logf("agentrig %s: %d\n%s", call, status, log.String())
	if status != 0 && !strings.Contains(log.String(), "agentrig import") &&
		!strings.Contains(log.String(), "no harness is installed") {
		t.Fatalf("agentrig %s failed in an unexpected way", call)
	}
	return status
}

func (w *world) run(t *rapid.T) {
	call := rapid.SampledFrom(commands).Draw(t, "command")
	if strings.Contains(call, "--force") {
		maps.Copy(w.givenUp, w.lines)
	}
	w.agentrig(t, call)
}

// check demands that every line is in a file that is in use, or, after --force, at least in a backup.
func (w *world) check(t *rapid.T) {
	var inUse, backups strings.Builder
	for name, text := range contents(w.tb, w.dir) {
		if plan.IsBackup(name) {
			backups.WriteString(text)
		} else {
			inUse.WriteString(text)
		}
	}
	for line := range w.lines {
		if !strings.Contains(inUse.String(), line) && (!w.givenUp[line] || !strings.Contains(backups.String(), line)) {
			t.Fatalf("%s is lost", line)
		}
	}
}

// hasStraySkillFile reports whether a file is no part of a skill until the import has put a SKILL.md beside it.
func (w *world) hasStraySkillFile() bool {
	files := contents(w.tb, w.dir)
	return files[".claude/skills/s/run.sh"] != "" && files[".claude/skills/s/SKILL.md"] == ""
}

// settle demands that one import ends every conflict, and leaves nothing more to do.
func (w *world) settle(t *rapid.T) {
	stray := w.hasStraySkillFile()
	if w.agentrig(t, "import") != 0 {
		t.Fatal("import left a conflict")
	}
	w.check(t)
	if stray {
		w.agentrig(t, "import")
	}
	before := contents(w.tb, w.dir)
	w.agentrig(t, "import")
	for name, text := range contents(w.tb, w.dir) {
		if before[name] != text {
			t.Fatalf("a second import changed %s:\n%s\nto\n%s", name, before[name], text)
		}
	}
}
