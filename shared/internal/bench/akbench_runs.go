//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	trials      = 200
	trialRounds = 5
	// trialScript gives akbench a file to grade, and promptfoo a line.
	trialScript = "echo solved > answer; echo solved"
)

// benchRuns times what akbench adds to a run, beside promptfoo.
func benchRuns(l *lab) error {
	binary, err := l.build("akbench")
	if err != nil {
		return err
	}
	p, projectErr := l.newProject(binary, "runs", 10)
	peer, peerErr := l.promptfoo()
	if err := errors.Join(projectErr, peerErr, p.addExperiment("trivial", trialScript, trials/10)); err != nil {
		return err
	}
	sandboxed, bare := p.call("experiment", "run", "trivial", "--store"), p.call("experiment", "run", "trivial",
		"--store", "--no-sandbox")
	sandboxed.before, bare.before = p.forget, p.forget
	allPassed := fmt.Sprintf(`"passed": %d`, trials)
	listed := p.call("history", "experiments", "--json")
	if err := errors.Join(prints(bare, ""), prints(listed, allPassed), prints(sandboxed, ""), prints(listed, allPassed),
		prints(peer, "200 passed")); err != nil {
		return err
	}

	times, err := medians(trialRounds, bare, sandboxed, peer)
	if err != nil {
		return err
	}
	l.atMost("200 stored, graded runs, --no-sandbox", duration(times[0]), duration(times[2]).of("promptfoo"), 0.5)
	l.atMost("200 stored, graded runs, sandboxed", duration(times[1]), duration(times[2]).of("promptfoo"), 1)
	ours, oursErr := sandboxed.peakMemory()
	theirs, theirsErr := peer.peakMemory()
	l.atMost("200 stored, graded runs, peak memory", memory(ours), memory(theirs).of("promptfoo"), 0.25)
	return errors.Join(oursErr, theirsErr, l.benchPlan(binary))
}

// promptfoo returns a call that runs the script as 200 exec trials, two at a time.
func (l *lab) promptfoo() (command, error) {
	const config = "prompts: ['trial {{n}}']\nproviders: ['exec: sh trial.sh']\ndefaultTest: {assert: [{type: " +
		"contains, value: solved}]}\ntests:\n"
	var tests strings.Builder
	for i := range trials {
		fmt.Fprintf(&tests, "  - vars: {n: %d}\n", i)
	}
	args := []string{
		filepath.Join(os.Getenv("RIGKIT_TOOLS"), "peers/promptfoo/node_modules/.bin/promptfoo"),
		"eval", "--max-concurrency", "2", "--no-cache", "--no-progress-bar", "--no-table",
	}
	call := command{
		args: args, dir: l.path("peer"), env: l.env("PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1"),
	}
	return call, errors.Join(l.write("peer/promptfooconfig.yaml", config+tests.String()),
		l.write("peer/trial.sh", trialScript))
}

func (l *lab) benchPlan(binary string) error {
	p, err := l.newProject(binary, "plan", 1000)
	plan, list := p.call("experiment", "plan", "large"), p.call("dataset", "list")
	if err := errors.Join(err, p.addExperiment("large", "true", 100), prints(plan, "100000 = 1000 tasks"),
		prints(list, "task-0999")); err != nil {
		return err
	}
	times, err := medians(trialRounds, plan, list)
	if err == nil {
		l.target("experiment plan, 1,000 tasks and 100,000 cells", duration(times[0]), figure{}, "", "under 1 s",
			times[0].Seconds() < 1)
		l.target("dataset list, 1,000 tasks", duration(times[1]), figure{}, "", "under 1 s", times[1].Seconds() < 1)
	}
	return err
}
