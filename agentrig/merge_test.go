//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// team is a repository in which people work on branches. Each edit has a line of its own, far from the
// others, and each new source a name of its own, so the sources never conflict.
type team struct {
	*testing.T
	random *rand.Rand
	dir    string
	// unedited holds the lines that nobody has changed yet, as FILE:WORD.
	unedited []string
	added    int
}

func TestBranchesMergeWhenTheirSourcesDo(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			people := newTeam(t, seed)
			for round := range 3 {
				people.workAndMerge(round)
			}
			people.wantOwnershipKept()
		})
	}
}

func newTeam(t *testing.T, seed uint64) *team {
	people := &team{T: t, random: rand.New(rand.NewPCG(seed, seed))}
	files := map[string]string{
		"AGENTS.md":                 "# Shop\n",
		".agents/rules/scoped.md":   "---\nglobs: [\"*.go\"]\n---\n",
		".agents/rules/m.md":        "---\nglobs: [\"*.m\"]\n---\nM.\n",
		".agents/skills/s/SKILL.md": "---\nname: s\ndescription: d\n---\n",
		// Git compares a long record in several pieces.
		".agents/skills/s/" + strings.Repeat("long-", 30) + ".md": "",
	}
	if seed%2 == 0 {
		files[".agents/rules/always.md"] = "" // without it, branches add the block
	}
	for name := range files {
		for i := 0; i < 6 && name != ".agents/rules/m.md"; i++ {
			files[name] += fmt.Sprintf("\nword%d.\n\nText %d between.\n", i, i)
			people.unedited = append(people.unedited, fmt.Sprintf("%s:word%d", name, i))
		}
	}
	slices.Sort(people.unedited)
	files[".mcp.json"] = `{"mcpServers": {"db": {` + "\n" + `"command": "word0",` + "\n\n\n" +
		`"args": ["-x"],` + "\n\n\n" +
		`"env": {"MODE": "word1"}}}}` + "\n"
	people.unedited = append(people.unedited, ".mcp.json:word0", ".mcp.json:word1")
	people.dir = newRepo(t, files)
	people.git("checkout", "-qb", "trunk")
	mustRun(t, people.dir, "compile")
	people.commit(true)
	return people
}

func (p *team) tryGit(args ...string) (string, error) {
	identity := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}
	return git.Text(git.New(p.Context(), p.dir, append(identity, args...)...))
}

func (p *team) git(args ...string) string {
	p.Helper()
	out, err := p.tryGit(args...)
	if err != nil {
		p.Fatalf("git %s: %v", args, err)
	}
	return out
}

// commit commits all files, or else the tracked ones alone, as "git commit -a" does.
func (p *team) commit(all bool) {
	if all {
		p.git("add", "-A")
	}
	p.git("commit", "-qam", "work", "--allow-empty")
	p.git("clean", "-fdq")
}

func (p *team) replace(name, old, text string) {
	file := filepath.Join(p.dir, name)
	must.OK(p, os.WriteFile(file, []byte(strings.Replace(string(must.Value(os.ReadFile(file))), old, text, 1)), 0o666))
}

// work makes and compiles one change, and reports whether it added a source.
func (p *team) work() (added bool) {
	defer mustRun(p.T, p.dir, "compile")
	if p.random.IntN(3) > 0 {
		at := p.random.IntN(len(p.unedited))
		name, word, _ := strings.Cut(p.unedited[at], ":")
		p.unedited = slices.Delete(p.unedited, at, at+1)
		p.Logf("edit %s of %s", word, name)
		p.replace(name, word, "edited")
		return false
	}
	p.added++
	name := fmt.Sprintf(".agents/rules/%c%d.md", "az"[p.random.IntN(2)], p.added)
	header := []string{"", "---\nglobs: [\"*.c\"]\n---\n"}[p.random.IntN(2)]
	p.Logf("add %s %q", name, header)
	must.OK(p, appendTo(filepath.Join(p.dir, name), fmt.Sprintf("%sRule %d.\n", header, p.added)))
	return true
}

func (p *team) workAndMerge(round int) {
	branches := []string{fmt.Sprint("left", round), fmt.Sprint("right", round)}
	adders := 0
	for _, branch := range branches {
		p.git("checkout", "-qb", branch, "trunk")
		adds := false
		for range 1 + p.random.IntN(2) {
			added := p.work()
			p.commit(added || p.random.IntN(4) > 0)
			adds = adds || added
		}
		if adds {
			adders++
		}
	}
	p.git("checkout", "-q", "trunk")
	for _, branch := range branches {
		style := []string{"--no-commit", "--squash"}[p.random.IntN(2)]
		if _, err := p.tryGit("merge", "-q", style, branch); err != nil {
			unmerged := p.git("diff", "--name-only", "--diff-filter=U")
			if adders < 2 || unmerged == "" || strings.Contains(unmerged, ".agentrig") {
				p.Fatalf("merging %s: %v\n%s", branch, err, unmerged)
			}
			mustRun(p.T, p.dir, "compile")
		}
		p.commit(true)
	}
	mustRun(p.T, p.dir, "compile", "--check")
	if log := mustRun(p.T, p.dir, "compile"); strings.Count(log, "\n") != 1 || p.git("status", "--porcelain") != "" {
		p.Fatalf("a compile after the merge had something to do or say:\n%s", log)
	}
	for name, text := range contents(p.T, p.dir) {
		if strings.Contains(text, "<<<<<<<") {
			p.Fatalf("%s still has a conflict", name)
		}
	}
}

// wantOwnershipKept demands that the merged files are told from edited ones as well as any others.
func (p *team) wantOwnershipKept() {
	for _, name := range []string{"CLAUDE.md", ".cursor/rules/scoped.mdc", ".claude/skills/s/SKILL.md"} {
		must.OK(p, appendTo(filepath.Join(p.dir, name), "\nBy hand.\n"))
		p.commit(true)
		if log, err := agentrig(p.T, p.dir, "compile").CombinedOutput(); err == nil ||
			!strings.Contains(contents(p.T, p.dir)[name], "By hand.") {
			p.Fatalf("the edit to %s was not respected:\n%s", name, log)
		}
		p.git("reset", "-q", "--hard", "HEAD~")
	}
	p.replace("AGENTS.md", "- `.agents/rules/m.md`: `*.m`\n", "")
	if log, err := agentrig(p.T, p.dir, "compile").CombinedOutput(); err == nil {
		p.Fatalf("a line that was deleted from the index is no edit:\n%s", log)
	}
	p.git("reset", "-q", "--hard")
	p.git("clean", "-fdq")
	// The sources change in a commit of their own, as they do in a web editor.
	p.replace("AGENTS.md", "# Shop", "# Store")
	p.replace(".agents/rules/scoped.md", "*.go", "*.rs")
	must.OK(p, os.RemoveAll(filepath.Join(p.dir, ".agents/skills")))
	must.OK(p, os.Remove(filepath.Join(p.dir, ".agents/rules/m.md")))
	p.commit(true)
	p.replace(".mcp.json", "-x", "-y")
	mustRun(p.T, p.dir, "compile")
	if files := contents(p.T, p.dir); files[".claude/skills/s/SKILL.md"]+files[".cursor/rules/m.mdc"] != "" {
		p.Error("an output has outlived its source")
	}
}
