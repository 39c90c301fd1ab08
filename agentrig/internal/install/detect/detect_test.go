package detect

import (
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
)

func repoWith(t *testing.T, files map[string]string) *plan.Plan {
	t.Helper()
	p, err := plan.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := p.WriteText(plan.Change{Path: name}, text); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func TestCommands(t *testing.T) {
	const scripts = `"scripts": {"build": "b", "test": "t", "lint": "l"}`
	for want, files := range map[string]map[string]string{
		"go mod download | go build ./... | go test ./... | golangci-lint run": {"go.mod": "", ".golangci.yml": ""},
		"go mod download | go build ./a/... | go test ./a/... | go vet ./a/...": {
			"go.work": "use (\n\t./a // one\n)\n", "a/go.mod": "",
		},
		"npm ci | npm run build | npm test | npm run lint": {
			"package.json": "{" + scripts + "}", "package-lock.json": "",
		},
		"yarn install | yarn build | yarn test | yarn lint": {
			"package.json": `{"packageManager": "yarn@4", ` + scripts + "}",
		},
		"bun install | bun run build | bun run test | bun run lint": {
			"package.json": "{" + scripts + "}", "bun.lock": "",
		},
		"npm install |  |  | ": {"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`},
		"uv sync | uv build | uv run pytest | uv run ruff check .": {
			"pyproject.toml": "[build-system]\na=1\n[tool.ruff]\n[tool.pytest]", "uv.lock": "",
		},
		"poetry install |  | poetry run pytest | ": {
			"pyproject.toml": "[tool.poetry]\na=1", "conftest.py": "",
		},
		`python -m pip install -e ".[dev]" |  | python -m pytest | flake8`: {
			"pyproject.toml": "[project.optional-dependencies]\ndev = ['pytest', 'flake8']",
		},
		"python -m pip install -r requirements.txt |  | python -m unittest discover -s tests | ": {
			"requirements.txt": "", "tests/test_a.py": "",
		},
		"cargo fetch | cargo build --workspace | cargo test --workspace | cargo clippy --workspace": {
			"Cargo.toml": "[workspace]\nmembers = ['a']",
		},
		"./mvnw -B dependency:resolve | ./mvnw -B package -DskipTests | ./mvnw -B test | ": {
			"pom.xml": "", "mvnw": "",
		},
		"gradle dependencies | gradle assemble | gradle test | gradle check -x test": {
			"build.gradle.kts": "",
		},
		"go mod download | go build ./... | make test | make lint": {
			"go.mod": "", "Makefile": "build := x\n.PHONY: build\ninstall:\nfmt lint test: dep\n\tbuild: x\n",
		},
		" | make all | make check | ": {
			"Makefile": "all:\ncheck:\n",
		},
		" |  | just test | just lint": {
			"justfile": "build target:\n@test *args:\nlint fix='no':\n",
		},
		"task deps | task build |  | ": {
			"Taskfile.yml": "tasks:\n  deps: {}\n  build: {}\n",
		},
		"go mod download; npm install | go build ./... | go test ./... | go vet ./...": {
			"go.mod": "", "package.json": "not json",
		},
	} {
		p := repoWith(t, files)
		commands := CommandsOf(p, Stacks(p))
		var got []string
		for _, list := range [][]string{commands.Install, commands.Build, commands.Test, commands.Lint} {
			got = append(got, strings.Join(list, "; "))
		}
		if strings.Join(got, " | ") != want {
			t.Errorf("got  %s\nwant %s", strings.Join(got, " | "), want)
		}
	}
}

func TestSummaryPassesOverBadgesAndTitles(t *testing.T) {
	readme := "<p align=center>\nA logo of some kind\n</p>\n\n# Tea\n[![ci](a.svg)](b) and more badges here\n\n" +
		"**Tea** brews [good](x.md)\ntea quickly:\n\nMore words follow here.\n"
	if got := Summary(t.Context(), repoWith(t, map[string]string{"README.md": readme}),
		nil); got != "Tea brews good tea quickly." {
		t.Errorf("got %q", got)
	}
}
