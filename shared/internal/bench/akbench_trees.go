//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"time"
)

const (
	smallTree, largeTree = 500, 50_000 // files
	treeRuns             = 40
	treeGrowth           = 3
	treeScript           = "echo solved >answer; echo new >src/0/new"
)

// benchTrees times a trivial run on a large repository, beside one on a small one.
func benchTrees(l *lab) error {
	binary, err := l.build("akbench")
	if err != nil {
		return err
	}
	works := []string{"run single", "each of 40 runs of an experiment", "the same, with git status"}
	var calls []command
	var first time.Duration
	for _, files := range []int{largeTree, smallTree} {
		p, err := l.newTreeProject(binary, files)
		if err != nil {
			return err
		}
		single := p.call("run", "single", "tree", "--agent", "edit")
		prepared, err := single.time()
		if err != nil {
			return err
		}
		first, calls = max(first, prepared), append(calls, single)
		for _, id := range []string{"edit", "status"} {
			run := p.call("experiment", "run", id, "--store")
			run.before = p.forget
			listed := p.call("history", "experiments", "--json")
			if err := errors.Join(prints(run, ""), prints(listed, fmt.Sprintf(`"passed": %d`, treeRuns))); err != nil {
				return err
			}
			calls = append(calls, run)
		}
	}
	times, err := medians(trialRounds, calls...)
	if err != nil {
		return err
	}
	for i, work := range works {
		large, small := times[i], times[len(works)+i]
		if i > 0 {
			large, small = large/treeRuns, small/treeRuns
		}
		l.atMost("50,000 files: "+work, duration(large), duration(small).of("at 500"), treeGrowth)
	}
	l.note("50,000 files: the first run, which prepares the task", duration(first), "")
	return nil
}

// newTreeProject makes a project whose one task is a git repository. A tenth of its files are committed, and its
// setup installs the rest.
func (l *lab) newTreeProject(binary string, files int) (project, error) {
	p, err := l.newProject(binary, fmt.Sprint("tree-", files), 0)
	errs := []error{err, p.write("source/answer", "none\n")}
	for i := range files / 10 {
		errs = append(errs, p.write(fmt.Sprintf("source/src/%d/%d.txt", i/25, i), fmt.Sprintln("file", i)))
	}
	commit := command{
		args: []string{"sh", "-ec", "git init -q; git add -A; git commit -qm start"},
		dir:  l.path(p.name, "source"), env: l.env(),
	}
	return p, errors.Join(append(errs, prints(commit, ""), os.RemoveAll(l.path(p.name, "datasets/_sources")),
		p.write("datasets/new_feature/tree/task.yaml", fmt.Sprintf(`id: tree
version: "1"
description: Write the answer.
task:
  category: new_feature
  difficulty: easy
  repository: {source: source}
  setup: ['for i in $(seq %d); do mkdir -p deps/$i; seq 25 | split -l 1 - deps/$i/; done']
  evaluator: command_evaluator
  evaluator_inputs: {command_evaluator: {command: grep -q solved answer}}
`, files*9/10/25)),
		p.addExperiment("edit", treeScript, treeRuns),
		p.addExperiment("status", treeScript+"; git status", treeRuns))...)
}
