//go:build unix

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// releasedCommit is the release that mining is compared with.
const releasedCommit = "f6b494d"

var releasedAkbench = flag.String("released", "", "compare mining with this `PROGRAM`, and do not build "+releasedCommit)

// minedTasks is how many commits of each repository give a task.
const minedTasks = 6

// npmHistory has 6,000 files in 30 dependencies, which it keeps as archives so that no registry is needed.
const npmHistory = `mkdir -p archives package/lib test; echo node_modules >.gitignore
for f in $(seq 199); do seq -f "exports.value%g = 'about as long as a line of code'" 60 >package/lib/part$f.js; done
for d in $(seq 30); do
  echo "{\"name\": \"dep$d\", \"version\": \"1.0.0\"}" >package/package.json; tar czf archives/dep$d.tgz package
done
rm -r package; echo '{"name": "shop"}' >package.json; npm install --silent --no-audit ./archives/*.tgz; rm -r node_modules
echo 'exports.price0 = 0' >shop.js; save start
for i in $(seq "$TASKS"); do
  echo "exports.price$i = $i" >>shop.js
  echo "require('dep$i/lib/part1'); require('node:test').test('price $i', () =>
    require('assert').equal(require('../shop').price$i, $i))" >test/price$i.test.js
  save "Add the stored price number $i to the shop's table"
done`

// goHistory has ten packages with tests.
const goHistory = `printf 'module shop\ngo 1.22\n' >go.mod
add() {
  mkdir -p area$1; echo "package area; func Price$2() int { return $2 }" >area$1/price$2.go
  echo "package area; import \"testing\"; func TestPrice$2(t *testing.T) { if Price$2() != $2 { t.Fail() } }" \
    >area$1/price$2_test.go
}
for p in $(seq 10); do add $p 0; done; save start
for i in $(seq "$TASKS"); do add $i $i; save "Add the stored price number $i to the shop's table"; done`

// benchMining times "dataset mine" into a new project, beside the released akbench.
func benchMining(l *lab) error {
	ours, oursErr := l.build("akbench")
	released, releasedErr := l.releasedAkbench()
	if err := errors.Join(oursErr, releasedErr, l.makeHistory("npm", npmHistory), l.makeHistory("go", goHistory)); err != nil {
		return err
	}
	times, err := l.timeMining("npm", []string{ours, released})
	if err != nil {
		return err
	}
	l.faster(fmt.Sprintf("%d tasks from an npm repository", minedTasks), duration(times[0]),
		duration(times[1]).of("released"), 3)

	cache, err := command{args: []string{"go", "env", "GOCACHE"}}.output()
	// As in a task, the standard library is compiled and the module is not.
	suite := command{
		args: []string{"sh", "-c", `for f in */price0*.go; do echo "// $$" >>$f; done; go test -count=1 -vet=off ./...`},
		dir:  l.path("go"), env: l.env("GOCACHE=" + strings.TrimSpace(cache)),
	}
	// The first search fills the cache that both releases keep between projects.
	if err := errors.Join(err, prints(suite, "ok"), prints(l.mining(ours, "go", "--limit", "1"), "1 task")); err != nil {
		return err
	}
	if times, err = l.timeMining("go", []string{ours, released}, suite); err != nil {
		return err
	}
	allowed := duration(times[1] + minedTasks*times[2])
	l.atMost(fmt.Sprintf("%d tasks from a Go repository", minedTasks), duration(times[0]),
		allowed.of(fmt.Sprintf("released (%s) and %d whole suites", duration(times[1]).text, minedTasks)), 1)
	return nil
}

// timeMining returns the time of each program, and then that of each other command.
func (l *lab) timeMining(repo string, programs []string, others ...command) ([]time.Duration, error) {
	var calls []command
	for _, program := range programs {
		calls = append(calls, l.mining(program, repo))
	}
	times, err := medians(*surveyRounds, append(calls, others...)...)
	for _, call := range calls {
		if tasks, _ := filepath.Glob(filepath.Join(call.dir, "datasets/*/*/task.yaml")); len(tasks) != minedTasks {
			err = errors.Join(err, fmt.Errorf("%s made %d tasks of %s", call.args[0], len(tasks), repo))
		}
	}
	return times, err
}

func (l *lab) mining(program, repo string, flags ...string) command {
	dir := l.path("projects", manifest.Name(program)[:8])
	return command{
		args: append([]string{program, "dataset", "mine", l.path(repo)}, flags...), dir: dir,
		env:    l.env("AKBENCH_CACHE_DIR="+filepath.Join(clitest.Root(), ".cache", "akbench"), "PATH="+withoutPeersNode()),
		before: func() error { return errors.Join(workspace.Remove(dir), os.MkdirAll(dir, 0o777)) },
	}
}

// withoutPeersNode returns PATH without the Node that scripts/bench fetches for the peers. That build takes over
// twice as long to start, and so would be most of what is measured.
func withoutPeersNode() string {
	return strings.Replace(os.Getenv("PATH"), filepath.Join(agenttest.ToolsDir(), "node", "bin")+":", "", 1)
}

// makeHistory runs a script in a new repository, where "save MESSAGE" commits everything.
func (l *lab) makeHistory(name, script string) error {
	const start = `git init -q "$0"; cd "$0"; save() { git add -A; git commit -qm "$1"; }` + "\n"
	return prints(command{
		args: []string{"sh", "-ec", start + script, l.path(name)}, env: l.env("TASKS=" + strconv.Itoa(minedTasks)),
	}, "")
}

func (l *lab) releasedAkbench() (string, error) {
	if *releasedAkbench != "" {
		return filepath.Abs(*releasedAkbench)
	}
	if err := workspace.Export(context.Background(), clitest.Root(), releasedCommit, l.path("released")); err != nil {
		return "", err
	}
	program := l.path("bin", "released", "akbench")
	return program, prints(command{args: []string{"go", "build", "-o", program, "./akbench"}, dir: l.path("released")}, "")
}
