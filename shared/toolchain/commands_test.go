package toolchain

import (
	"strings"
	"testing"
)

func projectOf(files map[string]string) Project {
	return Project{
		Has: func(name string) bool {
			for file := range files {
				if strings.HasPrefix(file+"/", name+"/") {
					return true
				}
			}
			return false
		},
		Read: func(name string) string { return files[name] },
	}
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
		p := projectOf(files)
		commands := p.Commands(p.Stacks())
		var got []string
		for _, list := range [][]string{commands.Install, commands.Build, commands.Test, commands.Lint} {
			got = append(got, strings.Join(list, "; "))
		}
		if strings.Join(got, " | ") != want {
			t.Errorf("got  %s\nwant %s", strings.Join(got, " | "), want)
		}
	}
}
