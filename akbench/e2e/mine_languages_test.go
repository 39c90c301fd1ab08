package e2e

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestMinedMochaTaskKeepsItsScriptsOptionsAndFiles(t *testing.T) {
	t.Parallel()
	b, _ := withTool(t, "runners/node_modules/.bin", "mocha")
	mined := b.mineOne(`mkdir test; echo 'global.same = require("assert").equal' >globals.js
echo '{"scripts": {"test": "ZERO=0 mocha --require ./globals.js --bail test"}}' >package.json
echo 'exports.zero = 0' >calc.js
echo 'describe("calc", () => { it("has zero", () => same(require("../calc").zero, process.env.ZERO)) })' >test/zero.js
echo 'declare const neverRun: number' >test/types.test.ts; echo 'document.title' >browser.test.js
save start; echo 'exports.one = 1' >>calc.js; echo 'declare const one: 1' >>test/types.test.ts
echo 'describe("calc", () => { it("has one", () => same(require("../calc").one, 1)) })' >test/one.js
save 'Give callers the number one as a constant'`)
	b.shellAgent("careless", "echo exports.one = 1 >calc.js")
	b.wantSaying(1, "run single --agent careless "+mined.ID, "no longer do: calc::has zero")
}

func TestAJestTestThatReadsItsArgumentsSpoilsNoSuite(t *testing.T) {
	t.Parallel()
	b, _ := withTool(t, "runners/node_modules/.bin", "jest")
	b.mineOne(`echo '{"scripts": {"test": "jest"}}' >package.json; echo 'exports.zero = 0' >calc.js
echo 'test("takes no flags", () => { if (process.argv.includes("--ci")) process.exit(1) })' >flags.test.js
save start; echo 'exports.one = 1' >>calc.js
echo 'test("has one", () => expect(require("./calc").one).toBe(1))' >one.test.js
save 'Give callers the number one as a constant'`)
}

func TestTheTestsClosestToTheChangeAreMined(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "node")
	emptyBench(t).mineOne(`mkdir app lib; echo {} | tee app/package.json >lib/package.json; echo 'exports.n = 0' >lib/calc.js
save start; echo 'exports.n = 1' >lib/calc.js; echo 'require("node:test").test("app", () => {})' >app/app.test.js
echo 'require("@playwright/test")' >lib/browser.spec.js
echo 'require("node:test").test("n", () => require("assert").ok(require("./calc").n))' >lib/calc.test.js
save 'Raise the stored number to one'`)
}

func TestMinedCargoTaskIsGuardedByItsWorkspace(t *testing.T) {
	t.Parallel()
	clitest.Slow(t, "it compiles Rust")
	clitest.Require(t, "cargo")
	b := emptyBench(t)
	// With another HOME, rustup's shims would find no toolchain.
	sysroot, err := exec.Command("rustc", "--print", "sysroot").Output()
	if err != nil {
		t.Fatal(err)
	}
	b.env = append(b.env, "PATH="+strings.TrimSpace(string(sysroot))+"/bin:"+os.Getenv("PATH"))
	mined := b.mineOne(`mkdir -p calc/src calc/tests shop/src; printf '[workspace]\nmembers = ["calc", "shop"]\n' >Cargo.toml
crate() { printf '[package]\nname = "%s"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n' $1; }
{ crate calc; echo 'test = false'; } >calc/Cargo.toml
{ crate shop; printf '[dependencies]\ncalc = { path = "../calc" }\n'; } >shop/Cargo.toml
echo 'pub const ZERO: u8 = 0;' >calc/src/lib.rs; echo '#[test] fn free() { assert_eq!(calc::ZERO, 0); }' >shop/src/lib.rs
save start; echo 'pub const ONE: u8 = 1;' >>calc/src/lib.rs
echo '#[test] fn one() { assert_eq!(calc::ONE, 1); }' >calc/tests/numbers.rs; save 'Give callers the number one as a constant'`)
	if got := b.taskOf(mined).RequiredTests; !slices.Equal(got, []string{"tests/numbers.rs::one"}) {
		t.Errorf("the required tests are %q", got)
	}
	b.shellAgent("careless", "echo 'pub const ZERO: u8 = 9; pub const ONE: u8 = 1;' >src/lib.rs")
	b.wantSaying(1, "run single --agent careless "+mined.ID, "of the Rust tests in shop no longer do: src/lib.rs::free")
}

// mavenReactor has two modules, and takes its plugins from Debian's packages.
const mavenReactor = `mkdir -p .mvn calc/src/main/java shop/src/test/java
echo '--global-settings=.mvn/settings.xml' >.mvn/maven.config; echo '-XX:TieredStopAtLevel=1' >.mvn/jvm.config
echo '<settings><mirrors><mirror><id>debian</id><mirrorOf>*</mirrorOf><url>file:///usr/share/maven-repo</url></mirror></mirrors></settings>' >.mvn/settings.xml
id() { echo "<groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version>"; }
pom() { echo "<project><modelVersion>4.0.0</modelVersion>$1</project>"; }
plugin() { echo "<plugin>$(id org.apache.maven.plugins maven-$1-plugin $(ls /usr/share/maven-repo/org/apache/maven/plugins/maven-$1-plugin | sort -V | tail -1))</plugin>"; }
pom "$(id g top 1)<packaging>pom</packaging><modules><module>calc</module><module>shop</module></modules>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<build><plugins>$(plugin compiler)$(plugin resources)$(plugin surefire)</plugins></build>" >pom.xml
pom "<parent>$(id g top 1)</parent><artifactId>calc</artifactId>" >calc/pom.xml
pom "<parent>$(id g top 1)</parent><artifactId>shop</artifactId><dependencies><dependency>$(id g calc 1)</dependency>
<dependency>$(id junit junit 4.x)</dependency></dependencies>" >shop/pom.xml
check() { echo "public class $1Test { @org.junit.Test public void holds() { org.junit.Assert.assertEquals($2, Calc.of($2)); } }" >shop/src/test/java/$1Test.java; }
echo 'public class Calc { static int of(int n) { return 0; } }' >calc/src/main/java/Calc.java; check Zero 0; save start
sed -i 's/return 0/return n/' calc/src/main/java/Calc.java; check One 1; save 'Let every number stand for itself'`

func TestMavenTestsSeeAFixInAnotherModule(t *testing.T) {
	t.Parallel()
	clitest.Slow(t, "it starts Maven")
	clitest.Require(t, "mvn")
	// Maven is slow to start, so this leaves out the rounds of mining.
	b := newBench(t, "--no-examples")
	b.run(0, "dataset", "new", "identity", "--commit", "HEAD", "--repo", makeRepo(t, mavenReactor))
	b.wantSaying(0, "run single --agent reference identity", "1 required test passed")
}

// pythonProject locks the system's pytest as a wheel of its own, since the tests reach no index.
const pythonProject = `mkdir -p src/calc tests; echo .venv >.gitignore; echo 'ZERO = 0' >src/calc/__init__.py
/usr/bin/python3 - <<'END'
import os, pytest, zipfile
with zipfile.ZipFile('pytest-7-py3-none-any.whl', 'w') as wheel:
    wheel.writestr('system.pth', os.path.dirname(os.path.dirname(pytest.__file__)))
    wheel.writestr('pytest-7.dist-info/METADATA', 'Metadata-Version: 2.1\nName: pytest\nVersion: 7\n')
    wheel.writestr('pytest-7.dist-info/WHEEL', 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n')
    wheel.writestr('pytest-7.dist-info/RECORD', 'system.pth,,\n')
END
printf '[project]\nname = "calc"\nversion = "1"\nrequires-python = ">=3.9"\n' >pyproject.toml
`

func TestMinePythonProjectByItsLockFile(t *testing.T) {
	t.Parallel()
	for manager, lock := range map[string]string{
		"uv": `printf '[dependency-groups]\ndev = ["pytest"]\n[tool.uv.sources]\npytest = { path = "pytest-7-py3-none-any.whl" }
[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n' >>pyproject.toml; uv lock --offline`,
		"poetry": `printf '[tool.poetry.group.dev.dependencies]\npytest = { path = "pytest-7-py3-none-any.whl" }\n' >>pyproject.toml
poetry lock`,
	} {
		t.Run(manager, func(t *testing.T) {
			t.Parallel()
			clitest.Require(t, "pytest")
			b, prelude := withTool(t, manager+"/bin", manager)
			// The test also shows that the project itself was installed, from the run's own copy.
			mined := b.mineOne(prelude + pythonProject + lock + `
save start; echo 'ONE = 1' >>src/calc/__init__.py
echo 'import calc, importlib.metadata as m
def test_one(): assert calc.ONE == int(m.version("calc"))' >tests/test_one.py; save 'Give callers the number one as a constant'`)
			if got := b.taskOf(mined).Install; len(got) != 1 || !strings.HasPrefix(got[0].Run, manager) {
				t.Errorf("it is installed by %q", got)
			}
		})
	}
}

func TestMineModulesInAndOutOfAGoWorkspace(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "go")
	b := newBench(t, "--no-examples")
	repo := makeRepo(t, `mkdir lib app extra; printf 'go 1.21\nuse ./lib\nuse ./app\n' >go.work
for m in lib app extra; do printf 'module %s\ngo 1.21\n' $m >$m/go.mod; echo "package $m; const N = 0" >$m/n.go; done; save start
sed -i s/0/1/ lib/n.go; echo 'package app; import ("testing"; "lib"); func TestN(*testing.T) { _ = 1 / lib.N }' >app/n_test.go
save 'Raise the library number'
sed -i s/0/1/ extra/n.go; echo 'package extra; import "testing"; func TestN(*testing.T) { _ = 1 / N }' >extra/n_test.go
save 'Raise the extra number'`)
	if out := b.saysWhileMining(repo); !strings.Contains(out, "2 tasks from") || strings.Contains(out, "guard nothing") {
		t.Errorf("got %s", out)
	}
}

func TestMineGoCommitFromBeforeModules(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "go")
	b := newBench(t, "--no-examples")
	mined := b.mineOne(`mkdir app; echo 'package calc; const N = 0' >n.go; save start; sed -i s/0/1/ n.go
echo 'package app; import ("testing"; "example.com/calc"); func TestN(*testing.T) { _ = 1 / calc.N }' >app/n_test.go
save 'Raise the library number'; echo 'module example.com/calc/v2' >go.mod; save modules`)
	b.run(0, "run", "single", mined.ID, "--agent", "reference")
}
