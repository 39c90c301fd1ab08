package toolchain_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// suiteOf returns the project of the files, the suite of test, and the names of the files.
func suiteOf(files map[string]string, test string) (toolchain.Project, toolchain.Suite, []string) {
	files = maps.Clone(files)
	files[test] = ""
	project := projectOfFiles(files)
	return project, project.Suites([]string{test})[0], slices.Sorted(maps.Keys(files))
}

func TestPackageManagerIsChosenByLockFileAndDeclaration(t *testing.T) {
	const top = `{"workspaces": {"packages": ["./packages/*/"]}`
	for want, files := range map[string]map[string]string{
		". npm ci --no-audit --no-fund ":          {"package.json": "\ufeff" + top + "}\r\n", "package-lock.json": ""},
		". yarn install --frozen-lockfile yarn@1": {"package.json": top + "}", "yarn.lock": ""},
		". bun install --frozen-lockfile bun@1":   {"package.json": top + "}", "bun.lockb": ""},
		". yarn install --immutable @yarnpkg/cli-dist@4.5": {
			"package.json": top + `, "packageManager": "yarn@4.5+sha1.ab"}`, "yarn.lock": "#\n__metadata:\n", "bun.lock": "",
		},
		". pnpm install --frozen-lockfile pnpm@8": {
			"package.json": "{}", "pnpm-workspace.yaml": "packages:\r\n- packages/**\r\n",
			"pnpm-lock.yaml": "lockfileVersion: '6.0'\n",
		},
		". pnpm install --frozen-lockfile pnpm@11.9.0": {
			"package.json": top + "}", "pnpm-workspace.yaml": "packages: [packages/*]", "pnpm-lock.yaml": "lockfileVersion: '9.0'\n",
			".tool-versions": "nodejs 22.18.0\r\npnpm 11.9.0\r\n",
		},
		". pnpm install --frozen-lockfile pnpm@11": {
			"package.json": top + "}", "pnpm-workspace.yaml": "packages: [packages/*]",
			"pnpm-lock.yaml": "lockfileVersion: '9.0'\npatchedDependencies:\n  x@1.0.0: " + strings.Repeat("ab", 32),
		},
		"packages/a " + toolchain.NpmInstall + " ": {
			"package.json": "{}", "pnpm-workspace.yaml": "packages: [packages/*, '!**/a']", "pnpm-lock.yaml": "",
		},
	} {
		files["packages/a/package.json"] = `{"dependencies": {"x": "1"}}`
		project, suite, names := suiteOf(files, "packages/a/a.test.js")
		install := project.InstallOf(suite, names)
		pin, _ := project.PinOf(toolchain.ManagersIn(install.Shared)[0], suite.Dir)
		if got := install.Dir + " " + install.Shared + " " + pin.Package; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRunnerIsReadFromTheClosestTestScript(t *testing.T) {
	for script, want := range map[string]string{
		"tsc && cross-env TZ=UTC vitest --coverage -c a.ts":            ". vitest [TZ=UTC] [-c a.ts]",
		"node --experimental-vm-modules node_modules/jest/bin/jest.js": ". jest [NODE_OPTIONS=--experimental-vm-modules] []",
		"nyc _mocha -r ts-node/register --bail 'test/**'":              ". mocha [] [-r ts-node/register]",
		"tsx --test test/*.ts":                                         ". node [] [--import=tsx]",
		"bun test":                                                     ". bun [] []",
		"xo && ava":                                                    ".  [] []",
		"turbo run test":                                               "a node [] []",
	} {
		_, s, _ := suiteOf(map[string]string{
			"package.json": fmt.Sprintf(`{"workspaces": ["a"], "scripts": {"test": %q}}`, script), "a/package.json": "{}",
		}, "a/a.test.js")
		if got := fmt.Sprintf("%s %s %v %v", s.Dir, s.Runner, s.Env, s.Options); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestEachPackageIsBuiltOnceAndAfterThoseItNeeds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := map[string]string{"package.json": `{"workspaces": ["p*"]}`}
		needs := make([][]int, rapid.IntRange(1, 7).Draw(t, "packages"))
		for i := range needs {
			listed := []string{`"outside": "1"`}
			for j := range i {
				if rapid.Bool().Draw(t, "needs") {
					needs[i], listed = append(needs[i], j), append(listed, fmt.Sprintf(`"n%d": "*"`, j))
				}
			}
			files[fmt.Sprintf("p%d/package.json", i)] = fmt.Sprintf(
				`{"name": "n%d", "exports": {".": ["./dist/a.js"]}, "scripts": {"build": "x"}, "dependencies": {%s}}`,
				i, strings.Join(listed, ","))
		}
		last := len(needs) - 1
		project, suite, names := suiteOf(files, fmt.Sprintf("p%d/a.test.js", last))
		var built []int
		for _, step := range project.Builds(suite, toolchain.BuildOwnPackage, names) {
			built = append(built, int(step.In[1]-'0'))
		}
		for at, i := range built {
			early := slices.ContainsFunc(needs[i], func(j int) bool { return !slices.Contains(built[:at], j) })
			needed := i == last || slices.ContainsFunc(built, func(k int) bool { return slices.Contains(needs[k], i) })
			if early || !needed || slices.Index(built, i) != at {
				t.Fatalf("built %v, given the needs %v", built, needs)
			}
		}
		if !slices.Contains(built, last) {
			t.Fatalf("built only %v", built)
		}
	})
}

func TestBuildsOfAWorkspaceWithoutABuildScript(t *testing.T) {
	const built = `"main": "dist/index.js", "scripts": {"build": "tsc"}}`
	project, suite, names := suiteOf(map[string]string{
		"package.json":          `{"workspaces": ["./app", "./lib"]}`,
		"app/package.json":      `{"name": "app", ` + built,
		"app/test/package.json": `{"type": "commonjs"}`,
		"lib/package.json":      `{"name": "lib", ` + built,
	}, "app/test/a.test.js")
	for scope, want := range map[toolchain.BuildScope]string{
		toolchain.BuildOwnPackage: "[{app npm run build}]",
		toolchain.BuildWorkspace:  "[{app npm run build} {lib npm run build}]",
	} {
		if got := fmt.Sprint(project.Builds(suite, scope, names)); got != want {
			t.Errorf("scope %d builds %s, want %s", scope, got, want)
		}
	}
}

func TestSkeletonChangesOnlyWithTheDependencies(t *testing.T) {
	skeleton := func(name, text string) toolchain.Skeleton {
		files := map[string]string{"package.json": `{"dependencies": {"x": "1"}}`, "pnpm-lock.yaml": "1", name: text}
		return projectOfFiles(files).Skeleton([]string{"pnpm"}, slices.Sorted(maps.Keys(files)))
	}
	first := skeleton("index.js", "the answer")
	if diff := cmp.Diff([]string{"package.json", "pnpm-lock.yaml"}, slices.Sorted(maps.Keys(first.Files))); diff != "" {
		t.Error(diff)
	}
	for _, c := range []struct {
		name, text string
		same       bool
	}{
		{"uv.lock", "2", true},
		{"package.json", `{"version": "2", "scripts": {"prepare": "tsc"}, "dependencies": {"x": "1"}}`, true},
		{"package.json", `{"dependencies": {"x": "2"}}`, false},
		{"pnpm-lock.yaml", "2", false},
		{"patches/x.patch", "", false},
	} {
		if got := skeleton(c.name, c.text); (got.Key == first.Key) != c.same || strings.Contains(got.Files[c.name], "tsc") {
			t.Errorf("with %s as %s, got %+v", c.name, c.text, got)
		}
	}
}

func TestPinsAreFoundAboveThePackage(t *testing.T) {
	project := projectOfFiles(map[string]string{
		".tool-versions": "python 3.12.4\r\nnodejs 22.3.0\r\n", "a/package.json": `{"engines": {"node": ">=18"}}`,
		"a/.nvmrc": "lts/*", "a/go.mod": "module a\ngo 1.22\ntoolchain go1.23.4\n",
		"rust-toolchain.toml": "[toolchain]\nchannel = \"1.80\"", ".java-version": "1.8",
	})
	for _, c := range []struct{ program, want, accepted, refused string }{
		{"node", "node 22.3.0", "22.3.0", "22.3.01"},
		{"python3", "python3 3.12.4", "3.12.4", "3.12.5"},
		{"go", "go 1.23.4 or later", "1.100", "1.23"},
		{"cargo", "cargo 1.80", "1.80.1", "1.8"},
		{"java", "java 8", "8.0", "17.0"},
	} {
		if pin, _ := project.PinOf(c.program, "a"); pin.String() != c.want || !pin.Accepts(c.accepted) ||
			pin.Accepts(c.refused) {
			t.Errorf("got %s, want %+v", pin, c)
		}
	}
}

func FuzzNodeWorkspace(f *testing.F) {
	f.Add(`{"workspaces": ["*"], "bin": "../a.js", "scripts": {"test": "mocha -r"}}`, "packages: [a, '[']")
	f.Fuzz(func(t *testing.T, manifest, workspace string) {
		project, suite, names := suiteOf(map[string]string{
			"package.json": manifest, "a/package.json": manifest, "pnpm-workspace.yaml": workspace,
		}, "a/a.test.js")
		project.InstallOf(suite, names)
		project.Builds(suite, toolchain.BuildOwnPackage, names)
		for name := range project.Skeleton([]string{"npm"}, names).Files {
			if strings.HasPrefix(name, "../") || strings.HasPrefix(name, "/") {
				t.Errorf("%s is outside the project", name)
			}
		}
	})
}
