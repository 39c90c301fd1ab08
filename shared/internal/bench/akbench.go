//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// project is an akbench project in the scratch folder.
type project struct {
	*lab
	binary, name string
}

// newProject makes a project with tasks that pass once a file named answer holds "solved".
func (l *lab) newProject(binary, name string, tasks int) (project, error) {
	p := project{l, binary, name}
	errs := []error{p.write("datasets/_sources/tiny/answer", "none\n")}
	_, err := p.call("init", "--no-examples").output()
	for i := range tasks {
		errs = append(errs, p.write(fmt.Sprintf("datasets/new_feature/task-%04d/task.yaml", i), fmt.Sprintf(`id: task-%04d
version: "1"
description: Write the answer.
task:
  category: new_feature
  difficulty: easy
  repository: {source: datasets/_sources/tiny}
  evaluator: command_evaluator
  evaluator_inputs: {command_evaluator: {command: grep -q solved answer}}
`, i)))
	}
	return p, errors.Join(append(errs, err)...)
}

func (p project) write(name, content string) error {
	return p.lab.write(filepath.Join(p.name, name), content)
}

func (p project) call(args ...string) command {
	return command{args: append([]string{p.binary}, args...), dir: p.path(p.name), env: p.env()}
}

// addExperiment adds an experiment whose one agent is a shell command.
func (p project) addExperiment(id, script string, repetitions int) error {
	return errors.Join(
		p.write("descriptors/agents/"+id+".yaml",
			fmt.Sprintf("{id: %s, version: '1', agent: {adapter: command, command: [sh, -c, %q]}}", id, script)),
		p.write("configs/experiments/"+id+".yaml", fmt.Sprintf(
			"{id: %[1]s, version: '1', experiment: {agent: {id: %[1]s}, execution_policy: {repetitions: %d, "+
				"concurrency: 2, timeout_seconds: 60}}}", id, repetitions)),
	)
}

// forget empties the history, and leaves the prepared tasks.
func (p project) forget() error {
	for _, name := range []string{"data/akbench.sqlite", "data/artifacts", "reports"} {
		if err := os.RemoveAll(p.path(p.name, name)); err != nil {
			return err
		}
	}
	_, err := p.call("init", "--no-examples").output()
	return err
}
