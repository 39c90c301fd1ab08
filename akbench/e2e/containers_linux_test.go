package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/containertest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// newContainerBench returns a project with the tasks of testdata/containers, and the tests' Podman.
func newContainerBench(t *testing.T) *bench {
	t.Helper()
	return newPodmanBench(t, containerTasks())
}

// newPodmanBench returns a project with the files of a txtar archive, and the tests' Podman.
func newPodmanBench(t *testing.T, archive string) *bench {
	t.Helper()
	engine := containertest.Engine(t)
	b := newBench(t, "--no-examples")
	b.env = append(b.env, engine...)
	b.write(archive)
	return b
}

func containerTasks() string {
	return string(must.Value(os.ReadFile("testdata/containers/tasks.txtar")))
}

// attempt runs one task, and demands a state and a verdict.
func (b *bench) attempt(state record.State, verdict record.Verdict, task, agent string, flags ...string) record.Run {
	b.t.Helper()
	run := b.runInImage(verdict, task, agent, flags...)
	if run.State != state {
		b.t.Fatalf("%s on %s: want %s, got %s (%s): %+v", agent, task, state, run.State, run.Error, run.Evaluation)
	}
	return run
}

// runInImage runs one task, and demands a verdict.
func (b *bench) runInImage(verdict record.Verdict, task, agent string, flags ...string) (run record.Run) {
	b.t.Helper()
	status := 1
	if verdict == record.VerdictPassed {
		status = 0
	}
	b.json(&run, status, append([]string{"run", "single", task, "--agent", agent}, flags...)...)
	if run.Verdict() != verdict {
		b.t.Fatalf("%s on %s: want %s, got %s (%s): %+v", agent, task, verdict, run.State, run.Error, run.Evaluation)
	}
	return run
}

// says has a shell script attempt a task, and returns the run and what the script printed.
func (b *bench) says(task, script string, flags ...string) (record.Run, string) {
	b.t.Helper()
	b.shellAgent("speaker", script)
	run := b.attempt(record.Completed, record.VerdictFailed, task, "speaker", flags...)
	return run, strings.Join(strings.Fields(b.artifact(run, record.StdoutFile)), " ")
}

func TestATaskThatLivesInItsImage(t *testing.T) {
	t.Parallel()
	b := newContainerBench(t)
	run := b.attempt(record.Completed, record.VerdictPassed, "served", "reference")
	image := run.Manifest.Environment.Image
	if run.Sandbox != "container" || !regexp.MustCompile(`^sha256:\w{64}$`).MatchString(image.Digest) ||
		image.Others["service/web"] == "" {
		t.Errorf("it ran in %s, with %+v", run.Sandbox, image)
	}
	if again := b.attempt(record.Completed, record.VerdictFailed, "served", "noop"); again.Manifest.Environment.Image.Digest != image.Digest {
		t.Error("the image was built twice") // It holds a random word.
	}

	_, said := b.says("served", `pwd; ls /sys/class/net /tests; cd /sys/fs/cgroup
		cat memory.max memory/memory.limit_in_bytes; cut -d' ' -f1 cpu.max cpu/cpu.cfs_quota_us`)
	if want := "/app /sys/class/net: lo 67108864 50000"; said != want {
		t.Errorf("the agent saw %q, want %q", said, want)
	}
	b.shellAgent("slow", "sleep 600")
	b.attempt(record.Timeout, "", "served", "slow", "--timeout", "1")
	b.shellAgent("hungry", "exec dd if=/dev/zero of=/dev/null bs=96M count=1")
	if run := b.attempt(record.Failed, "", "served", "hungry"); !strings.Contains(run.Error, "memory") {
		t.Errorf("the error is %q", run.Error)
	}
	if stray := must.Value(filepath.Glob(b.dir + "/oom")); len(stray) > 0 {
		t.Error("the engine left a file in the project")
	}

	b.write("-- datasets/new_feature/served/environment/Dockerfile --\nFROM " + containertest.Busybox + "\nWORKDIR /app\n")
	if run := b.attempt(record.Completed, record.VerdictPassed, "served", "reference"); run.Manifest.Environment.Image.Digest == image.Digest {
		t.Error("a changed Dockerfile was not built")
	}
	if problem := b.refusal("dataset", "prepare", "served"); problem.Code != "no_workspace" {
		t.Errorf("got %+v", problem)
	}
}

func TestARepositorysTaskIsSetUpSolvedAndGradedInItsImage(t *testing.T) {
	t.Parallel()
	b := newContainerBench(t)
	b.shellAgent("copier", `cp made answer`)
	run := b.attempt(record.Completed, record.VerdictPassed, "boxed", "copier")
	if diff := b.artifact(run, record.DiffFile); !strings.Contains(diff, "+in the image") {
		t.Errorf("the diff is %s", diff)
	}
	if _, said := b.says("boxed", "ls "+b.dir+"/datasets; ls /sys/class/net"); said != "lo" {
		t.Errorf("the agent saw %q", said)
	}
	if said := b.run(0, "dataset", "validate", "--verify", "boxed", "plain"); strings.Count(said, "passes solved") != 2 {
		t.Error(said)
	}
}

func TestWhatKeepsAContainerFromRunningIsNoAgentsFailure(t *testing.T) {
	t.Parallel()
	b := newContainerBench(t)
	const dir = "-- datasets/new_feature/served/environment/"
	want := func(code, text, task, agent string) {
		t.Helper()
		if p := b.refusal("run", "single", task, "--agent", agent); p.Code != code || !strings.Contains(p.Message, text) {
			t.Errorf("want %s with %q, got %+v", code, text, p)
		}
	}
	agenttest.Claude.Require(t)
	b.useModel(agenttest.Steps(agenttest.Say("Done.")))
	b.env = append(b.env, containertest.Engine(t)...)
	want("agent_unfit_for_image", "which the image lacks", "served", "claude-code")

	b.write(dir + "compose.yaml --\nservices: {web: {image: " + containertest.Busybox +
		", command: 'false', healthcheck: {test: 'false'}}}")
	if run := b.attempt(record.InfrastructureError, "", "served", "noop"); !strings.Contains(run.Error, "web has exited") {
		t.Errorf("the error is %q", run.Error)
	}
	for _, setting := range []string{
		"privileged: true", "network_mode: host", "volumes: ['./data:/data']", "volumes: ['./engine.sock:/engine.sock']",
		"cap_add: [SYS_ADMIN]", "pid: host", "use_api_socket: true",
	} {
		b.write(dir + "compose.yaml --\nservices: {main: {" + setting + "}}")
		if said := b.run(1, "dataset", "validate", "served"); !strings.Contains(said, "is refused") {
			t.Errorf("%s: %s", setting, said)
		}
	}
	b.write(dir + "compose.yaml --\nservices: {main: {privileged: true}}")
	if p := b.refusal("run", "single", "served", "--agent", "noop"); !strings.Contains(p.Message, "privileged is refused") {
		t.Errorf("got %+v", p)
	}
	b.write(dir + "compose.yaml --\nservices: {web: {image: 'absent:1'}}")
	want("image_unavailable", "absent:1", "served", "noop")
	b.write(dir + "Dockerfile --\nFROM " + containertest.Busybox + "\nRUN echo no luck; exit 9")
	want("image_unavailable", "no luck", "served", "noop")

	b.wantSaying(0, "doctor", "podman")
	b.env = append(b.env, "RIGKIT_CONTAINER_ENGINE=no-such-engine")
	want("no_container_engine", "no-such-engine is not installed", "plain", "noop")
	b.wantSaying(1, "doctor --strict", "there is no container engine")
}

// containersOf lists the containers and volumes that have the labels.
func containersOf(t *testing.T, owners []string) (left []string) {
	t.Helper()
	for _, owner := range owners {
		filter := "--filter=label=dev.rigkit.owner=" + owner
		left = append(left, strings.Fields(containertest.Podman(t, "ps", "--all", "--quiet", filter)+" "+
			containertest.Podman(t, "volume", "ls", "--quiet", filter))...)
	}
	return left
}

// startWaiting starts a run whose agent waits, and returns the label of its containers once they are all there.
func (b *bench) startWaiting() (*process, []string) {
	b.t.Helper()
	locks := func() []string {
		return must.Value(filepath.Glob(filepath.Join(b.dir, "data/repositories/containers/*.owner")))
	}
	before := strings.Join(locks(), " ")
	p := b.start("run", "single", "served", "--agent", "waiter", "--verbose")
	p.awaitSaying(b.t, "executing")
	var owners []string
	for _, lock := range locks() {
		if owner, _, _ := strings.Cut(filepath.Base(lock), "."); !strings.Contains(before, owner) {
			owners = append(owners, owner)
		}
	}
	if made := containersOf(b.t, owners); len(made) != 3 {
		b.t.Fatalf("want two containers and a volume, got %v", made)
	}
	return p, owners
}

func TestNoContainerOutlivesItsRunAndNoOtherIsTouched(t *testing.T) {
	t.Parallel()
	b := newContainerBench(t)
	b.shellAgent("waiter", "sleep 600")
	foreign := containertest.Podman(t, "create", "--label=dev.rigkit.owner=rigkit-of-another-project", containertest.Busybox, "true")
	defer containertest.Podman(t, "rm", foreign) // It fails if that is gone.

	interrupted, first := b.startWaiting()
	killed, second := b.startWaiting()
	killed.kill()
	b.attempt(record.Completed, record.VerdictPassed, "plain", "reference")
	if left := containersOf(t, second); len(left) > 0 {
		t.Errorf("the next run left %v", left)
	}
	await(t, "the killed run's podman to end", func() bool {
		return !slices.ContainsFunc(must.Value(filepath.Glob("/proc/[0-9]*/cmdline")), func(file string) bool {
			line, _ := os.ReadFile(file) // The process may be gone.
			return strings.Contains(string(line), second[0])
		})
	})
	if alive := containersOf(t, first); len(alive) != 3 {
		t.Errorf("of the run under way, only %v is left", alive)
	}
	interrupted.signal(t, syscall.SIGINT)
	interrupted.wantExit(t, 130, "")
	if left := containersOf(t, first); len(left) > 0 {
		t.Errorf("Ctrl-C left %v", left)
	}
}

const inContainers = `-- image/Dockerfile --
FROM ` + containertest.Busybox + `
ENV WHERE=box
-- descriptors/environments/box.yaml --
{id: box, version: "1", environment: {sandbox: docker, dockerfile: image/Dockerfile, tools: [sh]}}
-- configs/experiments/trial.yaml --
id: trial
version: "1"
experiment:
  agent: {id: noop}
  environment: {id: box}
  dataset: {filters: {task_ids: [plain, open]}}
  factors: {dimensions: [{id: agent, values: [noop, script]}], baseline: {agent: noop}}
  execution_policy: {concurrency: 2, timeout_seconds: 600}
`

func TestAnExperimentRunsInItsEnvironmentsImageHereAndOnWorkers(t *testing.T) {
	onEachBackend(t, func(t *testing.T, variable func(testing.TB) string) {
		b := newContainerBench(t)
		b.env = append(b.env, variable(t))
		b.write(inContainers)
		b.shellAgent("script", `echo "${WHERE:-42}" >answer`)
		if strings.HasSuffix(t.Name(), "sqlite") {
			b.run(0, "experiment", "run", "trial", "--store")
		} else {
			b.elsewhere(containertest.Engine(t)...).start("worker")
			b.run(0, "experiment", "run", "trial", "--store", "--distributed")
		}
		results := b.results()
		for cell, run := range results {
			if run.Sandbox != "container" || (*run.Verdict == record.VerdictPassed) != (run.AgentID == "script") {
				t.Errorf("%s: %+v", cell, run)
			}
		}
		if len(results) != 4 {
			t.Errorf("there are %d results", len(results))
		}
		said := b.run(0, "experiment", "regrade", "trial", "--all")
		if !strings.Contains(said, "state of a container") {
			t.Error(said)
		}
	})
}
