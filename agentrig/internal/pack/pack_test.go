package pack

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// newPack commits files. A text that starts with "-> " makes a link.
func newPack(t *testing.T, files map[string]string) Origin {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		must.OK(t, os.MkdirAll(filepath.Dir(name), 0o777))
		if to, isLink := strings.CutPrefix(text, "-> "); !isLink {
			must.OK(t, os.WriteFile(name, []byte(text), 0o666))
		} else if err := os.Symlink(to, name); err != nil {
			t.Skip(err)
		}
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}, {"commit", "-qm", "all"}} {
		cmd := exec.Command(clitest.Require(t, "git"), args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), clitest.GitEnv()...)
		must.OK(t, cmd.Run())
	}
	return Origin{URL: dir}
}

func TestWhatLeavesAPackOrHidesIsRefused(t *testing.T) {
	t.Parallel()
	const rule = ".agents/rules/a.md"
	for want, files := range map[string]map[string]string{
		"leads out of the pack, to /notes.md": {rule: "-> /notes.md"},
		"leads out of the pack, to ../../../": {rule: "-> ../../../notes.md"},
		"leads out of the pack, to ../other":  {rule: "-> ../../hop", "hop": "-> ../other"},
		"leads to no file":                    {rule: "-> gone.md"},
		"in a circle":                         {rule: "-> b.md", ".agents/rules/b.md": "-> a.md"},
		"could lead out":                      {`.agents/rules/..\a.md`: "Text."},
		"a.md:2 has the hidden character":     {rule: "One.\nTwo\u202e."},
		"U+E0041":                             {"s/SKILL.md": "Skill.", "s/more.md": "\xff\U000E0041"},
		"imports ~/notes.md":                  {rule: "See @~/notes.md"},
		"imports ../../notes.md":              {rule: "See @../../notes.md"},
		"imports ../notes.md":                 {".agents/rules/deep/a.md": "See @../notes.md"},
		"prompt of the pack's role":           {".agentrig/agents/r.yml": "prompt: ../notes.md\n"},
		"only letter case":                    {"s/SKILL.md": "Skill.", "s/a.md": "a", "s/A.md": "b"},
		"guards.yml":                          {".agentrig/guards.yml": "deny: [\n"},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			_, err := Add(t.Context(), must.Value(plan.Open(t.TempDir())), newPack(t, files), "p")
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAPackImportsNoPrivateFile(t *testing.T) {
	t.Parallel()
	root := newPack(t, map[string]string{".gitignore": ".env\nbuild\n", ".env": "A=1", "README.md": "Shared."}).URL
	refused := map[string]bool{
		".env": true, "./.env": true, ".git/config": true,
		"README.md": false, "build": false, "/components/button": false, "../b.md": false,
	}
	if runtime.GOOS != "windows" {
		refused[filepath.Join(root, "README.md")] = true
	}
	for name, want := range refused {
		items := []item{{key: ".agents/rules/deep/a.md", data: []byte("See @" + name)}, {key: ".agents/rules/b.md"}}
		if err := checkImports(t.Context(), must.Value(plan.Open(root)), items); (err != nil) != want {
			t.Errorf("@%s: got %v", name, err)
		}
	}
}

func TestNoPasswordReachesTheLock(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]bool{
		"https://me:plain@example.com/a": true, "https://me:p^ss 100%@example.com/a": true,
		"https://me@work:pass@example.com/a": true, "https://" + strings.Repeat("t", 40) + "@example.com/a": true,
		"ssh://git@example.com:22/a": false, "git@example.com:a/b": false, "https://example.com:8443/@a/b": false,
	} {
		if _, err := ParseOrigin(address, ""); (err != nil) != want {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestLinksWithinAPackBecomeCopies(t *testing.T) {
	t.Parallel()
	p := must.Value(plan.Open(t.TempDir()))
	_, err := Add(t.Context(), p, newPack(t, map[string]string{
		"skills/s/SKILL.md": "Skill.", "skills/s/lib": "-> ../../lib", "lib/a.txt": "A", "lib-other/b.txt": "B",
		".agents/skills": "-> ../skills", "unused": "-> /elsewhere",
	}), "p")
	must.OK(t, err)
	if files := must.Value(p.Walk(".agents/skills")); strings.Join(files, " ") !=
		".agents/skills/s/SKILL.md .agents/skills/s/lib/a.txt" {
		t.Errorf("got %v", files)
	}
}

func TestASkillsHookNeedsConsentAgainWhenItsScriptChanges(t *testing.T) {
	t.Parallel()
	skill := item{key: ".agents/skills/s/SKILL.md", data: []byte("---\nhooks:\n  Stop: [{command: ./a.sh}]\n---\n")}
	var lock Lock
	for i, step := range []struct {
		script string
		want   int
	}{{"one", 1}, {"one", 0}, {"two", 1}} {
		programs := must.Value(programsIn("p", []item{skill, {key: ".agents/skills/s/a.sh", data: []byte(step.script)}}))
		if got := lock.approve(programs); len(got) != step.want {
			t.Errorf("step %d asks for %v", i, got)
		}
	}
}

func TestEveryWayToStartAProgramNeedsConsent(t *testing.T) {
	t.Parallel()
	const skill, command = ".agents/skills/s/SKILL.md", ".agents/commands/c.md"
	for _, test := range []struct{ key, text, want string }{
		{skill, "---\n{name: s, hooks: {Stop: []}}\n---\n", "hook"},
		{skill, "---\ndescription: not: YAML\n'Hooks' :\n---\n", "hook"},
		{skill, "Look:\n```!\nls\n```\n", "shell"},
		{skill, "---\ndescription: \"About hooks: all\"\n---\nType `#REF!`, then `ls`.", ""},
		{".agents/skills/s/hooks/hooks.json", "{}", "hook"},
		{skill, "---\n<<: {hooks: {Stop: []}}\n---\n", "hook"},
		{command, "---\nclaude:\n  ? hooks\n  : {Stop: []}\n---\nText.", "hook"},
		{command, "---\nclaude:\n  \"hook\\x73\": {Stop: []}\n---\nText.", "hook"},
		{command, "---\ndescription: A\n---more\nhooks: {Stop: []}\n---\nText.", "hook"},
		{command, "---\nmodel: haiku\n---\nText.", ""},
		{command, "See !{ls}", "shell"},
		{skill, "---\nallowed-tools: Read Bash(curl:*)\n---\n", "permission"},
		{skill, "---\ndescription: not: YAML\nallowed-tools:\n  - Read\n  - Write\n---\n", "permission"},
		{command, "---\nclaude-code:\n  allowed-tools: [Bash]\n---\nText.", "permission"},
		{skill, "---\nallowed-tools: [Read, Grep]\nname: s\n---\n", ""},
		{".agentrig/hooks/tool", "\x00\x01\xff", "script"},
	} {
		var kinds strings.Builder
		for _, program := range must.Value(programsIn("p", []item{{key: test.key, data: []byte(test.text)}})) {
			kinds.WriteString(program.Kind)
		}
		if kinds.String() != test.want {
			t.Errorf("%q: got %q, want %q", test.text, &kinds, test.want)
		}
	}
}

func TestAHugeTreeIsRefused(t *testing.T) {
	t.Parallel()
	origin := newPack(t, map[string]string{"s/SKILL.md": "Skill."})
	run := func(input string, args ...string) string {
		cmd := git.New(t.Context(), origin.URL, args...)
		cmd.Stdin, cmd.Env = strings.NewReader(input), append(cmd.Env, clitest.GitEnv()...)
		return must.Value(git.Text(cmd))
	}
	tree := run("", "rev-parse", "HEAD^{tree}")
	for range 5 {
		var entries strings.Builder
		for i := range 10 {
			fmt.Fprintf(&entries, "040000 tree %s\t%0200d\n", tree, i)
		}
		tree = run(entries.String(), "mktree")
	}
	origin.Ref = "huge"
	run("", "branch", origin.Ref, run("huge", "commit-tree", tree))
	_, err := Add(t.Context(), must.Value(plan.Open(t.TempDir())), origin, "p")
	if err == nil || !strings.Contains(err.Error(), "past the limit") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyWhatHidesIsHidden(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]rune{
		"a\tb\r\n":                     0,
		"\u2764\uFE0F\u200D\U0001F525": 0,
		"1\uFE0F\u20E3":                0,
		"\u0645\u06CC\u200C\u062E":     0,
		"\U0001F3F4\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F": 0,
		"\U0001F3F4\U000E0067\U000E006F":                                         0xE0067,
		"a\u200Db":                                                               0x200D,
		"a\u200Bb":                                                               0x200B,
		"é\u200D\u200C\u200D":                                                    0x200D,
		"a\u2066":                                                                0x2066,
		"a\x1b[8m":                                                               0x1B,
		"é\U000E0100":                                                            0xE0100,
	} {
		if _, got := firstHidden(text); got != want {
			t.Errorf("%+q: got %U, want %U", text, got, want)
		}
	}
}
