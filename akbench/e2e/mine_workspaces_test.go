package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/mine"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// withTool returns a bench whose PATH starts with the folder of a program that scripts/test has installed,
// and the lines that give a script the same.
func withTool(t *testing.T, folder, program string) (b *bench, prelude string) {
	t.Helper()
	clitest.Slow(t, "it runs a real package manager")
	dir := filepath.Dir(clitest.Require(t, filepath.Join(agenttest.ToolsDir(), folder, program)))
	b = emptyBench(t)
	b.env = append(b.env, "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	// For root, Yarn would keep its cache outside HOME.
	const variables = "export PATH=%q:$PATH HOME=%q YARN_CACHE_FOLDER=%[2]q/yarn npm_config_update_notifier=false " +
		"npm_config_fetch_retries=0\n"
	return b, fmt.Sprintf(variables, dir, t.TempDir())
}

func (b *bench) taskOf(o mine.Outcome) *task.Task {
	b.t.Helper()
	t, err := task.Load(b.dir, o.Dir)
	if err != nil {
		b.t.Fatal(err)
	}
	return t
}

// saysWhileMining returns stdout and stderr, whatever the status.
func (b *bench) saysWhileMining(repo string, flags ...string) string {
	out, _ := b.command(append([]string{"dataset", "mine", repo}, flags...)...).CombinedOutput()
	return string(out)
}

// nodeWorkspace is two packages. The tests of app import the built output of lib, and a dependency of the top.
const nodeWorkspace = `mkdir -p package packages/lib packages/app; printf 'node_modules\ndist\n' >.gitignore
echo '{"name": "same", "version": "1.0.0"}' >package/package.json
echo 'module.exports = require("assert").equal' >package/index.js; tar czf same.tgz package; rm -r package
echo '{"private": true, "workspaces": ["packages/*"], "devDependencies": {"same": "file:same.tgz"}}' >package.json
echo '{"name": "lib", "version": "1.0.0", "main": "dist/index.js",
  "scripts": {"build": "mkdir -p dist && cp code.js dist/index.js", "prepare": "npm run build"}}' >packages/lib/package.json
echo '{"name": "app", "version": "1.0.0", "dependencies": {"lib": "1.0.0"}}' >packages/app/package.json
echo 'exports.zero = 0' >packages/lib/code.js
add() {
  echo "exports.$1 = $2" >>packages/lib/code.js
  echo "require('node:test').test('$1', () => require('same')(require('lib').$1, $2))" >packages/app/$1.test.js
  save "Give callers the number $1 as a constant"
}
`

func TestMinedWorkspaceIsInstalledOnceAndBuiltAgain(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "npm")
	b := emptyBench(t)
	var report mine.Report
	b.json(&report, 0, "dataset", "mine", makeRepo(t, nodeWorkspace+`npm install --silent --no-audit --cache ../cache
save start; add one 1; sed -i 's/"private"/"description": "New", &/' package.json; save describe; add two 2`))
	if len(report.Tasks) != 2 {
		t.Fatalf("got %+v", report)
	}
	if diff := cmp.Diff([]string{"npm ci --no-audit --no-fund", "npm run build"},
		b.taskOf(report.Tasks[1]).Commands()); diff != "" {
		t.Error(diff)
	}
	installs := filepath.Join(b.dir, "data", "repositories", "installs", "*", "tree")
	if trees, _ := filepath.Glob(installs); len(trees) != 1 {
		t.Errorf("commits with one lock file were installed as %q", trees)
	}
	if code, _ := filepath.Glob(filepath.Join(installs, "packages", "lib", "[cd]*")); len(code) > 0 {
		t.Errorf("the shared tree holds the code of a commit: %q", code)
	}

	// The agent finds the workspace built from its own commit, and leaves the last build to grading.
	b.shellAgent("solver", `node -e 'process.exit(Object.keys(require("lib")).length - 1)' &&
echo exports.one = 1 >>../lib/code.js`)
	b.run(0, "run", "single", report.Tasks[1].ID, "--agent", "solver")
	b.run(1, "run", "single", report.Tasks[1].ID, "--agent", "noop")
}

func TestMineUsesTheWorkspacesOwnPackageManager(t *testing.T) {
	t.Parallel()
	for manager, files := range map[string]string{
		"pnpm": `printf 'packages: [packages/*]\nlinkWorkspacePackages: true\n' >pnpm-workspace.yaml; `,
		"yarn": "",
		"bun":  "",
	} {
		t.Run(manager, func(t *testing.T) {
			t.Parallel()
			b, prelude := withTool(t, "managers/node_modules/.bin", manager)
			mined := b.mineOne(prelude + nodeWorkspace + files + "CI=false " + manager + " install --ignore-scripts; save start; add one 1")
			if diff := cmp.Diff([]string{manager + " install --frozen-lockfile", manager + " run build"},
				b.taskOf(mined).Commands()); diff != "" {
				t.Error(diff)
			}
		})
		t.Run(manager+" with an outdated lock file", func(t *testing.T) {
			t.Parallel()
			b, prelude := withTool(t, "managers/node_modules/.bin", manager)
			b.mineOne(prelude + `printf 'node_modules\n' >.gitignore; mkdir package
for name in old new; do echo "{\"name\": \"$name\", \"version\": \"1.0.0\"}" >package/package.json; tar czf $name.tgz package; done
rm -r package; echo '{"dependencies": {"old": "file:./old.tgz"}}' >package.json; CI=false ` + manager + ` install
sed -i 's,}},\, "new": "file:./new.tgz"}},' package.json; echo 'exports.n = 0' >calc.js; save start; echo 'exports.n = 1' >calc.js
echo 'require("new/package.json"); require("node:test").test("n", () => require("assert").ok(require("./calc").n))' >calc.test.js
save 'Raise the stored number to one'`)
		})
	}
}

func TestFetchedPackageManagerMustHaveThePinnedHash(t *testing.T) {
	t.Parallel()
	clitest.Slow(t, "it runs npm")
	clitest.Require(t, "npm")
	packages := makeRepo(t, `mkdir package; echo '#!/bin/sh' >package/pnpm; chmod +x package/pnpm
echo '{"name": "pnpm", "version": "99.0.0", "bin": "pnpm"}' >package/package.json; tar czf pnpm.tgz package`)
	archive, err := os.ReadFile(filepath.Join(packages, "pnpm.tgz"))
	if err != nil {
		t.Fatal(err)
	}
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/pnpm.tgz" {
			_, _ = w.Write(archive)
			return
		}
		fmt.Fprintf(w, `{"name": "pnpm", "versions": {"99.0.0":
			{"name": "pnpm", "version": "99.0.0", "dist": {"tarball": "http://%s/pnpm.tgz"}}}}`, r.Host)
	}))
	defer registry.Close()
	b := emptyBench(t)
	b.env = append(b.env, "npm_config_registry="+registry.URL)
	var report mine.Report
	b.json(&report, 0, "dataset", "mine", makeRepo(t, fmt.Sprintf(`step() {
  echo "{\"packageManager\": \"pnpm@99.0.0+sha256.$2\", \"workspaces\": [\"a\"]}" >package.json; save pin
  echo "exports.n = $1" >calc.js
  echo "require('node:test').test('n', () => require('assert').equal(require('./calc').n, $1))" >calc.test.js
  save "Raise the stored number to $1"
}
step 1 %x; step 2 abcd`, sha256.Sum256(archive))))
	if len(report.Tasks) != 1 || len(report.Rejected) != 1 ||
		!strings.Contains(report.Rejected[0].Detail, "pnpm@99.0.0 does not have the hash") {
		t.Errorf("got %+v", report)
	}
}

func TestMineUsesThePinnedNode(t *testing.T) {
	t.Parallel()
	node, home := clitest.Require(t, "node"), t.TempDir()
	bin := filepath.Join(home, ".nvm", "versions", "node", "v99.1.0", "bin")
	script := "#!/bin/sh\n[ \"$1\" = --version ] && echo v99.1.0 || PINNED=1 exec " + node + ` "$@"`
	if err := os.MkdirAll(bin, 0o755); err != nil || os.WriteFile(filepath.Join(bin, "node"), []byte(script), 0o755) != nil {
		t.Fatal("cannot install the other Node", err)
	}
	repo := makeRepo(t, `printf '\357\273\277v99\r\n' >.nvmrc; echo 'exports.n = 0' >calc.js; save start
git tag v0; echo 'exports.n = 1' >calc.js
echo 'require("node:test").test("n", () => require("assert").equal(require("./calc").n, process.env.PINNED))' >calc.test.js
save 'Raise the number by one'`)
	if out := emptyBench(t).saysWhileMining(repo); !strings.Contains(out,
		".nvmrc asks for node 99, which is not installed") {
		t.Errorf("without that version, got %s", out)
	}
	b := emptyBench(t)
	b.env = append(b.env, "HOME="+home)
	b.run(0, "dataset", "mine", repo)

	b = emptyBench(t)
	b.env = append(b.env, "HOME="+home)
	out := b.saysWhileMining(makeRepo(t, `git pull -q `+repo+` v0; echo 98 >.nvmrc; save older; git fetch -q `+repo+`
git cherry-pick FETCH_HEAD`))
	if !strings.Contains(out, "so 99.1.0 is used") {
		t.Errorf("with only a later version, got %s", out)
	}
}

func TestTwoInstallsOfYarnTakeTurns(t *testing.T) {
	t.Parallel()
	b := yarnBench(t, `mkdir "$YARN_CACHE_FOLDER" && sleep 1 && rmdir "$YARN_CACHE_FOLDER"`)
	var report mine.Report
	b.json(&report, 0, "dataset", "mine", makeRepo(t, `echo '{"dependencies": {"x": "1"}}' >package.json
for n in 1 2; do
  echo "# $n" >yarn.lock; save lock; echo "exports.n = $n" >calc.js
  echo "require('node:test').test('n', () => require('assert').equal(require('./calc').n, $n))" >calc.test.js
  save "Raise the stored number to $n"
done`))
	if len(report.Tasks) != 2 {
		t.Errorf("got %+v", report)
	}
}

// yarnBench has a stand-in for Yarn, whose install runs a script.
func yarnBench(t *testing.T, script string) *bench {
	t.Helper()
	clitest.Require(t, "node")
	b := emptyBench(t)
	b.write("-- bin/yarn --\n#!/bin/sh\n[ \"$1\" != --version ] || exec echo 1.22.22\n" + script)
	must.OK(t, os.Chmod(filepath.Join(b.dir, "bin", "yarn"), 0o755))
	b.env = append(b.env, "PATH="+filepath.Join(b.dir, "bin")+":"+os.Getenv("PATH"))
	return b
}

// uselessCommits each have their own lock file, and a test that passes before them too.
const uselessCommits = `echo '{"dependencies": {"x": "1"}}' >package.json
for n in 1 2 3 4 5 6; do
  echo "# $n" >yarn.lock; save lock; echo "exports.n = $n" >calc.js
  echo "require('node:test').test('n$n', () => {})" >calc.test.js; save "Raise the stored number to $n"
done`

func TestInstallsThatGaveNoTaskDoNotPileUp(t *testing.T) {
	t.Parallel()
	b := yarnBench(t, `mkdir -p "$YARN_CACHE_FOLDER"; cd "$YARN_CACHE_FOLDER"; ls ../../../installs | wc -l >>counts`)
	b.env = append(b.env, "GOMAXPROCS=1")
	b.run(1, "dataset", "mine", makeRepo(t, uselessCommits), "--no-sandbox")
	counts := must.Value(filepath.Glob(b.dir + "/data/repositories/packages/*/yarn/counts"))
	if got := strings.Fields(string(must.Value(os.ReadFile(counts[0])))); strings.Join(got, "") != "012222" {
		t.Errorf("the installs found %v earlier ones", got)
	}
}

func TestAPackageThatTheRegistryLacksIsAskedForOnce(t *testing.T) {
	t.Parallel()
	b := yarnBench(t, `mkdir -p "$YARN_CACHE_FOLDER"; echo >>"$YARN_CACHE_FOLDER/tries"; seq 200
echo 'error Error: https://registry.invalid/gone.tgz: Request failed "404 Not Found"'; exit 1`)
	said := b.saysWhileMining(makeRepo(t, uselessCommits), "--since", "HEAD~1")
	_, first, _ := strings.Cut(said, "first rejected")
	if first, _, _ = strings.Cut(first, "\n"); !strings.Contains(first, "404 Not Found") {
		t.Errorf("the first rejection lacks the error:\n%s", said)
	}
	tries := must.Value(filepath.Glob(b.dir + "/data/repositories/packages/*/yarn/tries"))
	if n := len(must.Value(os.ReadFile(tries[0]))); n != 1 {
		t.Errorf("it was asked for %d times", n)
	}
}

func TestUnreadableCommitCostsOnlyItself(t *testing.T) {
	t.Parallel()
	repo := makeRepo(t, `mkdir tests; echo 'sh tests/t && echo "<testcase name=\"t\"/>"' >run; echo false >tests/t; save start
step() { echo $1 >code; echo "grep -q $1 code" >tests/t; save "Count upwards until step$1"; }
lose() { rm -f .git/objects/$(git rev-parse $1 | sed 's,..,&/,'); }
for n in 1 2 3 4 5 6 7; do step $n; done; lose HEAD~1:code; lose HEAD~4:tests`)
	var report mine.Report
	emptyBench(t).json(&report, 0, mineArgs(repo)...)
	if len(report.Tasks) != 3 || report.Rejections[mine.Unreadable] != 4 {
		t.Errorf("got %+v", report)
	}
}

func TestMineStopsWithTheErrorThatAllCandidatesShare(t *testing.T) {
	t.Parallel()
	repo := makeRepo(t, `mkdir tests; echo 'echo "cannot reach the database on port $$" >&2; exit 1' >run; save start
for n in $(seq 12); do echo $n | tee code >tests/t; save "Count upwards until step$n"; done`)
	b := emptyBench(t)
	b.env = append(b.env, "GOMAXPROCS=1")
	out := b.saysWhileMining(repo, shellTests...)
	for _, want := range []string{
		"is the first rejected as solution_fails", "0 tasks from 5 commits", "cannot reach the database", "--setup",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("want %q in:\n%s", want, out)
		}
	}
}
