//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

const (
	compileRounds  = 7
	readRounds     = 50
	unrelatedFiles = 100_000
)

// compileBench times agentrig's deterministic commands. Each repository is a folder of the lab.
type compileBench struct {
	*lab
	binary string
}

func benchAgentrig(l *lab) error {
	binary, err := l.build("agentrig")
	if err != nil {
		return err
	}
	b := compileBench{l, binary}
	for _, part := range []func() error{
		func() error { return b.besideRulesync(20, 30, 30) },
		func() error { return b.besideRulesync(1000, 10, 30) },
		b.unrelated,
		b.audit,
		b.guardHook,
		b.growth,
	} {
		if err := part(); err != nil {
			return err
		}
	}
	return nil
}

func (b compileBench) call(repo string, args ...string) command {
	return command{args: append([]string{b.binary}, args...), dir: b.path(repo), env: b.env()}
}

func ruleBody(i int) string {
	return fmt.Sprintf("# Area %d\n\n", i) +
		strings.Repeat(fmt.Sprintf("- Keep the handlers of area %d small, and test each error path.\n", i), 12)
}

// repoWithRules writes the sources of n scoped rules for Claude Code, Copilot and Cursor.
func (b compileBench) repoWithRules(repo string, n int) error {
	errs := []error{
		b.write(repo+"/AGENTS.md", "# Project\n\nRun the tests before you finish.\n"),
		b.write(repo+"/.agentrig/config.yml", "targets: [claude-code, copilot, cursor]\n"),
	}
	for i := range n {
		header := fmt.Sprintf("---\ndescription: Area %d\nglobs: [\"src/area%d/**/*.ts\", \"test/area%d/**\"]\n---\n",
			i, i, i)
		errs = append(errs, b.write(fmt.Sprintf("%s/.agents/rules/area-%d.md", repo, i), header+ruleBody(i)))
	}
	return errors.Join(errs...)
}

// peerWithRules writes the same for rulesync, and returns its run.
func (b compileBench) peerWithRules(repo string, n int) (command, error) {
	errs := []error{b.write(repo+"/.rulesync/rules/overview.md",
		"---\nroot: true\ntargets: [\"*\"]\n---\n# Project\n\nRun the tests before you finish.\n")}
	for i := range n {
		header := fmt.Sprintf(
			"---\ntargets: [\"*\"]\ndescription: Area %d\nglobs: [\"src/area%d/**/*.ts\", \"test/area%d/**\"]\n---\n",
			i, i, i)
		errs = append(errs, b.write(fmt.Sprintf("%s/.rulesync/rules/area-%d.md", repo, i), header+ruleBody(i)))
	}
	program := filepath.Join(agenttest.ToolsDir(), "peers", "rulesync", "node_modules", ".bin", "rulesync")
	args := []string{program, "generate", "--targets", "claudecode,copilot,cursor", "--features", "rules"}
	return command{args: args, dir: b.path(repo), env: b.env()}, errors.Join(errs...)
}

// fromScratch makes each run of c a first one. The outputs are moved aside and not deleted,
// because ext4 is slow to create files for some seconds after many were deleted.
func (b compileBench) fromScratch(c command) command {
	c.before = func() error {
		aside, err := os.MkdirTemp(b.dir, "aside")
		for _, name := range []string{".claude", ".cursor", ".github", "CLAUDE.md", ".agentrig/state.json", ".agentrig/records"} {
			if moveErr := os.Rename(filepath.Join(c.dir, name),
				filepath.Join(aside, filepath.Base(name))); !os.IsNotExist(moveErr) {
				err = errors.Join(err, moveErr)
			}
		}
		return err
	}
	return c
}

// wroteRules checks that a run really left n rules for each of the three agents.
func wroteRules(c command, n int) error {
	for _, pattern := range []string{
		".claude/rules/area-*.md", ".github/instructions/area-*.md", ".cursor/rules/area-*.mdc",
	} {
		if files, _ := filepath.Glob(filepath.Join(c.dir, pattern)); len(files) != n {
			return fmt.Errorf("%s wrote %d of %d files %s", c.args[0], len(files), n, pattern)
		}
	}
	return nil
}

func (b compileBench) besideRulesync(n int, firstFactor, againFactor float64) error {
	repo := fmt.Sprint("ours-", n)
	peer, err := b.peerWithRules(fmt.Sprint("peer-", n), n)
	if err = errors.Join(err, b.repoWithRules(repo, n)); err != nil {
		return err
	}
	ours, peerCheck := b.call(repo, "compile"), peer
	peerCheck.args = append(append([]string{}, peer.args...), "--check")
	for _, row := range []struct {
		work       string
		ours, peer command
		factor     float64
	}{
		{"first compile", b.fromScratch(ours), b.fromScratch(peer), firstFactor},
		{"compile, no change", ours, peer, againFactor},
		{"compile --check", b.call(repo, "compile", "--check"), peerCheck, againFactor},
	} {
		times, err := medians(compileRounds, row.ours, row.peer)
		if err = errors.Join(err, wroteRules(ours, n), wroteRules(peer, n)); err != nil {
			return err
		}
		b.faster(fmt.Sprintf("%s, %d rules", row.work, n), duration(times[0]),
			duration(times[1]).of("rulesync"), row.factor)
	}
	return nil
}

// install makes a git repository with the harness and 20 rules.
func (b compileBench) install(repo string) error {
	if err := errors.Join(b.repoWithRules(repo, 20), exec.Command("git", "init", "-q", b.path(repo)).Run()); err != nil {
		return err
	}
	_, err := b.call(repo, "init", "--skip-agent").output()
	return err
}

func (b compileBench) unrelated() error {
	if err := errors.Join(b.install("small"), b.install("large")); err != nil {
		return err
	}
	for i := range unrelatedFiles {
		if err := b.write(fmt.Sprintf("large/src/m%d/p%d/f%d.ts", i/2000, i/100, i), ""); err != nil {
			return err
		}
	}
	times, err := medians(readRounds, b.call("large", "compile"), b.call("small", "compile"))
	if err != nil {
		return err
	}
	b.atMost("compile among 100,000 files in 1,000 folders", duration(times[0]), duration(times[1]).of("without them"), 2)
	return nil
}

// growth compares 10,000 rules with the 1,000 of besideRulesync.
func (b compileBench) growth() error {
	if err := b.repoWithRules("ours-10000", 10_000); err != nil {
		return err
	}
	huge := b.call("ours-10000", "compile")
	peak, err := huge.peakMemory()
	if err != nil {
		return err
	}
	b.note("first compile, 10,000 rules", memory(peak), "peak memory")
	times, err := medians(compileRounds, huge, b.call("ours-1000", "compile"))
	if err != nil {
		return err
	}
	b.atMost("compile, no change, 10,000 rules", duration(times[0]), duration(times[1]).of("for 1,000"), linearGrowth)
	return nil
}
