//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/rigkit-dev/rigkit/shared/testkit/containertest"
)

const containerTrials = 20

// engineLoop does $2 trials, two at a time, with the two "podman run" that akbench gives each. $1 names their kind.
const engineLoop = `set -e
run=(podman run --rm --interactive --stop-timeout=0 --log-driver=none --memory=8g --memory-swap=8g --pids-limit=4096)
image=` + containertest.Busybox + `
repository() {
  mkdir "$1"
  for line in 'echo solved >answer' 'grep -q solved answer'; do
    "${run[@]}" --network=none --volume="$PWD/$1:/work" --workdir=/work $image sh -c "$line" </dev/null
  done
  rm -r "$1"
}
image() {
  coproc "${run[@]}" --network=none --name="$1" $image sh
  local pid=$COPROC_PID input=${COPROC[1]}
  echo 'echo solved >/answer; echo' >&"$input"
  read -r <&"${COPROC[0]}"
  "${run[@]}" --network="container:$1" --pid="container:$1" $image grep -q solved /proc/1/root/answer </dev/null
  exec {input}>&-
  wait "$pid"
}
half() { for ((i = 0; i < $2 / 2; i++)); do "$1" "trial-$3-$i"; done; }
half "$1" "$2" a & other=$!
half "$1" "$2" b
wait $other
`

// containerTasks holds, for each of engineLoop's kinds, the part of the task that differs.
var containerTasks = []struct{ kind, work, settings string }{
	{"repository", "a repository in an image", `repository: {source: datasets/_sources/tiny}, evaluator: command_evaluator,
  evaluator_inputs: {command_evaluator: {command: grep -q solved answer}}`},
	{"image", "a task that lives in its image", "evaluator: reward_evaluator"},
}

// benchContainers times what akbench adds to the engine's own work.
func benchContainers(l *lab) error {
	if os.Getuid() != 0 {
		l.note("runs in containers", figure{}, "not measured, since the private Podman takes root")
		return nil
	}
	defer containertest.Close()
	binary, buildErr := l.build("akbench")
	engine, engineErr := containertest.Start()
	if err := errors.Join(buildErr, engineErr); err != nil {
		return err
	}
	for _, task := range containerTasks {
		const dir = "datasets/new_feature/task/"
		p, err := l.newProject(binary, task.kind, 0)
		ours := p.call("experiment", "run", "trivial", "--store")
		ours.before, ours.env = p.forget, l.env(engine...)
		loop := command{
			args: []string{"bash", "-c", engineLoop, "-", task.kind, fmt.Sprint(containerTrials)}, dir: ours.dir, env: ours.env,
		}
		if err := errors.Join(err, p.addExperiment("trivial", trialScript, containerTrials),
			p.write(dir+"task.yaml", fmt.Sprintf("{id: task, version: '1', description: Write the answer., task: {category: "+
				"new_feature, difficulty: easy, container: {image: %s}, %s}}", containertest.Busybox, task.settings)),
			p.write(dir+"hidden_tests/test.sh", "#!/bin/sh\ngrep -c solved answer >/logs/verifier/reward.txt\n"),
			prints(ours, ""),
			prints(p.call("history", "experiments", "--json"), fmt.Sprintf(`"passed": %d`, containerTrials))); err != nil {
			return err
		}
		times, err := medians(*surveyRounds, ours, loop)
		if err != nil {
			return err
		}
		l.atMost(fmt.Sprintf("%d stored, graded runs of %s", containerTrials, task.work), duration(times[0]),
			duration(times[1]).of("shell loop"), 1.5)
	}
	return nil
}
