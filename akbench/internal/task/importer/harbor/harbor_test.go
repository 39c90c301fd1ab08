package harbor

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
)

// texts holds files by name. One that starts with "-> " is a link, and an empty one is left out.
type texts map[string]string

func write(t testing.TB, files texts) string {
	t.Helper()
	all := texts{
		"task.toml": "\n", "instruction.md": "Do it.\n", "environment/Dockerfile": "FROM base\n",
		"tests/test.sh": "#!/bin/sh\n", "solution/solve.sh": "#!/bin/sh\n",
	}
	maps.Copy(all, files)
	dir := filepath.Join(t.TempDir(), "a task")
	for name, text := range all {
		if text == "" {
			continue
		}
		name = filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(name), 0o777)
		if target, isLink := strings.CutPrefix(text, "-> "); isLink && err == nil {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(text), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// convert also returns the folder that the draft filled.
func convert(t *testing.T, files texts, options Options) (d task.Draft, notes []string, made string, err error) {
	t.Helper()
	if d, notes, err = Convert(t.Context(), write(t, files), options); err == nil {
		made = t.TempDir()
		err = d.Fill(made)
	}
	return d, notes, made, err
}

func mustConvert(t *testing.T, files texts) (task.Draft, []string, string) {
	t.Helper()
	d, notes, made, err := convert(t, files, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return d, notes, made
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSettingsCarryOver(t *testing.T) {
	d, notes, _ := mustConvert(t, texts{
		"instruction.md": "<!-- a Canary string -->\n# CANARY too\n\n# Title\n\n# canary stays\n",
		"task.toml": `
novelty = 1
[task]
name = "org/one"
[metadata]
difficulty = "Hard"
anything = {goes = true}
[agent]
timeout_sec = 90
user = 1000
network_mode = "no-network"
[verifier]
timeout_sec = 30.5
env = {KEY = "${KEY}", MODE = "${MODE:-fast}", PATH = "/a:${PATH}"}
[environment]
cpus = 0.5
memory = "1.5g"
network_mode = "allowlist"
allowed_hosts = ["PyPI.org.", "10.0.0.0/8"]
mcp_servers = [{name = "desk", transport = "streamable-http", url = "http://desk:1/mcp"}]
`,
	})
	same(t, []string{"org__one", "hard", "# Title\n\n# canary stays"}, []string{d.ID, string(d.Difficulty), d.Statement})
	same(t, &task.Container{
		Dockerfile: "environment/Dockerfile", User: "1000", CPUs: 0.5, MemoryMB: 1536, Network: task.NoNetwork,
		MCPServers: map[string]descriptor.MCPServer{"desk": {Type: "http", URL: "http://desk:1/mcp"}},
	}, d.Container)
	same(t, &task.Verifier{
		Tests: []string{"tests"}, TimeoutSeconds: 30.5, Network: task.HostsNetwork, Hosts: []string{"pypi.org"},
		Env: map[string]string{"KEY": "${KEY}", "MODE": "${MODE:-fast}", "PATH": "/a:${PATH}"},
	}, d.Verifier)
	all := strings.Join(notes, "\n")
	for _, want := range []string{"novelty", "range of addresses", "variable KEY"} {
		if !strings.Contains(all, want) || len(notes) != 3 {
			t.Errorf("want three notes, one on %s:\n%s", want, all)
		}
	}
}

func TestAPrebuiltImageWinsUnlessBuildIsAsked(t *testing.T) {
	files := texts{"task.toml": "[environment]\ndocker_image = 'made'\nallow_internet = false\n"}
	d, _, _ := mustConvert(t, files)
	same(t, []string{"made", "", "none"}, []string{d.Container.Image, d.Container.Dockerfile, string(d.Verifier.Network)})
	d, _, _, err := convert(t, files, Options{Build: true})
	if err != nil || d.Container.Image != "" || d.Container.Dockerfile == "" {
		t.Errorf("got %+v, %v", d.Container, err)
	}

	files["environment/Dockerfile"], files["environment/data.csv"] = "", "1\n"
	d, _, _ = mustConvert(t, files)
	if len(d.Steps) != 1 || d.Steps[0].Files != "environment" || d.Steps[0].Solution == nil {
		t.Errorf("files that build nothing should go to the working folder: %+v", d.Steps)
	}
}

func TestStepsInheritAndOverride(t *testing.T) {
	d, _, made := mustConvert(t, texts{
		"instruction.md": "", "steps/a/instruction.md": "# canary\nFirst.\n", "steps/b/instruction.md": "Second.\n",
		"steps/b/tests/Dockerfile": "FROM judge\n", "steps/a/workdir/setup.sh": "#!/bin/sh\r\ntrue\r\n",
		"task.toml": `
multi_step_reward_strategy = "final"
artifacts = ["/app/out"]
[verifier]
env = {A = "task", B = "task"}
[[steps]]
name = "a"
min_reward = 1
verifier.env = {B = "step"}
[[steps]]
name = "b"
min_reward = {style = 0.5}
artifacts = [{source = "/data", service = "db", exclude = ["*.tmp"]}]
verifier.environment = {network_mode = "no-network"}
`,
	})
	a, b := d.Steps[0], d.Steps[1]
	same(t, map[string]string{"A": "task", "B": "step"}, a.Verifier.Env)
	same(t, []map[string]float64{{"reward": 1}, {"style": 0.5}}, []map[string]float64{a.MinReward, b.MinReward})
	same(t, &task.Verifier{
		Env: map[string]string{"A": "task", "B": "task"}, Network: task.NoNetwork,
		Container: &task.Container{Dockerfile: "steps/b/tests/Dockerfile", Network: task.NoNetwork},
		Artifacts: []task.Artifact{{Path: "/app/out"}, {Path: "/data", Service: "db", Exclude: []string{"*.tmp"}}},
	}, b.Verifier)
	same(t, "solution/solve.sh", b.Solution.Script)
	same(t, task.FinalStep, d.EvaluatorInputs[evaluatorID].Reward.Steps)
	for name, want := range map[string]string{a.Prompt: "First.\n", a.Files + "/setup.sh": "#!/bin/sh\ntrue\n"} {
		got, _ := os.ReadFile(filepath.Join(made, name))
		same(t, want, string(got))
	}
}

func TestSkillsAreFoundByWhatTheDockerfileCopies(t *testing.T) {
	for _, c := range []struct{ config, instruction, want string }{
		{"\n", "COPY skills /root/.claude/skills", "environment/skills"},
		{"\n", "copy --chown=a skill[s] /tmp/staged/", "environment/skills"},
		{"\n", `COPY ["skills/one", "/opt/one"]`, "environment/skills"},
		{"\n", "COPY lore /lore", ""},
		{"environment.skills_dir = '/lore'\n", "COPY lore/ /lore/", "environment/lore"},
	} {
		d, _, _ := mustConvert(t, texts{
			"task.toml": c.config, "environment/Dockerfile": "FROM base\n" + c.instruction + "\n",
			"environment/skills/one/SKILL.md": "x", "environment/lore/two/SKILL.md": "x",
		})
		same(t, c.want, d.Container.Skills)
	}
}

func TestHarborsPlumbingLeavesTheComposeFile(t *testing.T) {
	_, _, made := mustConvert(t, texts{"environment/docker-compose.yaml": `
services:
  main:
    build: {context: "${CONTEXT_DIR}"}
    image: ${MAIN_IMAGE_NAME}
    environment: ["TEST_DIR=${TEST_DIR}"]
    volumes: ["${HOST_VERIFIER_LOGS_PATH}:${ENV_VERIFIER_LOGS_PATH}"]
    deploy: {resources: {limits: {cpus: "${CPUS}"}}}
  db: {image: store}
`})
	got, _ := os.ReadFile(filepath.Join(made, "environment", "docker-compose.yaml"))
	same(t, `{"services":{"db":{"image":"store"},"main":{"environment":["TEST_DIR=/tests"],"volumes":[]}}}`,
		strings.Join(strings.Fields(string(got)), ""))
}

func TestWhatCannotBeHonouredIsRefusedByName(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 12345\n"
	for want, files := range map[string]texts{
		"needs a GPU":               {"task.toml": "environment.gpus = 1"},
		"only Linux":                {"task.toml": "environment.os = 'Windows'"},
		"for Windows":               {"tests/test.sh": "", "tests/test.bat": "rem"},
		"recorded conversation":     {"trajectory.json": "{}"},
		"BenchFlow":                 {"task.toml": "", "task.md": "---"},
		"task.toml:2":               {"task.toml": "\nagent.timeout_sec = 'long'"},
		"network_mode is":           {"task.toml": "verifier.network_mode = 'some'"},
		"not like 4G":               {"task.toml": "environment.memory = 'NaNG'"},
		"cannot name a step":        {"task.toml": "[[steps]]\nname = '../../x'"},
		"instruction.md is empty":   {"instruction.md": "# canary\n"},
		"tests/test.sh is missing":  {"tests/test.sh": ""},
		"neither a docker_image":    {"environment/Dockerfile": ""},
		"docker-compose.yaml:1":     {"environment/docker-compose.yaml": "services: {main: {privileged: true}}"},
		"the mount of /srv":         {"environment/docker-compose.yaml": "services: {main: {volumes: ['/srv:/srv']}}"},
		"network_mode: host":        {"environment/docker-compose.yaml": "services: {main: {network_mode: host}}"},
		"Git LFS":                   {"environment/data.bin": pointer},
		"environment/key leads out": {"environment/key": "-> " + secret},
		"environment/t leads out":   {"environment/t": "-> ../tests"},
		"environment/z leads out":   {"environment/a/up": "-> ..", "environment/z": "-> a/up/../tests"},
		"tests is a link":           {"tests/test.sh": "", "tests": "-> " + filepath.Dir(secret)},
		"instruction.md":            {"instruction.md": "-> " + secret},
	} {
		if _, _, _, err := convert(t, files, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestAHugeTaskIsRefusedUnread(t *testing.T) {
	dir := write(t, texts{"environment/huge": "x"})
	if err := os.Truncate(filepath.Join(dir, "environment", "huge"), maxTaskSize); err != nil {
		t.Skip("no sparse files here:", err)
	}
	if _, _, err := Convert(t.Context(), dir, Options{}); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func TestTasksAreFoundAtAnyDepth(t *testing.T) {
	top := write(t, texts{
		"task.toml": "", "instruction.md": "", "README": "x", "NOTES": "-> README", "chosen": "-> set/deep/one",
		"set/deep/one/task.toml": "\n", "set/deep/one/tests/inner/task.toml": "\n", ".git/two/task.toml": "\n",
		"set/half/instruction.md": "x", "set/half/environment/Dockerfile": "x",
	})
	dirs, err := Find(top)
	for i := range dirs {
		dirs[i] = filepath.ToSlash(strings.TrimPrefix(dirs[i], top))
	}
	if want := []string{"/chosen", "/set/deep/one", "/set/half"}; err != nil || !slices.Equal(dirs, want) {
		t.Errorf("got %v, %v", dirs, err)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add("artifacts = [{source = '/a'}]\nenvironment.memory = '1G'\n[[steps]]\nname = 'a'\nmin_reward = {a = 1}\n",
		"services: {main: {build: '${CONTEXT_DIR}', volumes: [1]}}")
	f.Fuzz(func(t *testing.T, config, compose string) {
		if strings.HasPrefix(config, "-> ") || strings.HasPrefix(compose, "-> ") {
			t.Skip("a link")
		}
		d, _, err := Convert(t.Context(), write(t, texts{
			"task.toml": config, "environment/docker-compose.yaml": compose, "steps/a/instruction.md": "x",
		}), Options{})
		if err == nil && (d.Statement == "" || !d.InImage()) {
			t.Errorf("accepted %+v", d)
		}
	})
}
