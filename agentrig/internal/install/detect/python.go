package detect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
)

type pyproject struct {
	Project struct {
		Name        string
		Description string
		Extras      map[string]any `toml:"optional-dependencies"`
	}
	Groups      map[string]any `toml:"dependency-groups"`
	BuildSystem map[string]any `toml:"build-system"`
	Tool        map[string]any
}

var requirementFiles = []string{
	"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt", "requirements-test.txt",
	"test-requirements.txt", "requirements/dev.txt",
}

func pythonStack(r repo) *Stack {
	manifests := append([]string{"pyproject.toml", "setup.py", "setup.cfg", "Pipfile"}, requirementFiles...)
	if !r.hasAny(manifests...) {
		return nil
	}
	var project pyproject
	_ = tomlfile.Unmarshal([]byte(r.text("pyproject.toml")), &project) // what could be read is used
	var mentioned strings.Builder
	for _, name := range append(manifests, "tox.ini") {
		mentioned.WriteString(r.text(name))
	}
	uses := func(tool string, configs ...string) bool {
		return strings.Contains(mentioned.String(), tool) || r.hasAny(configs...)
	}

	stack := &Stack{
		Name: "Python", Description: project.Project.Description, Manifest: "pyproject.toml",
		Setup: []Action{{"actions/setup-python@v5", []string{`python-version: "3.x"`}}},
	}
	run := pythonManager(r, project, stack)
	switch {
	case uses("pytest", "pytest.ini", "conftest.py", "tests/conftest.py"):
		stack.Test = cmp.Or(run, "python -m ") + "pytest"
	case r.Exists("manage.py"):
		stack.Test = run + "python manage.py test"
	case r.Exists("tests") && !r.Exists("tests/__init__.py"):
		stack.Test = run + "python -m unittest discover -s tests"
	case r.hasAny("tests", "test/__init__.py"):
		stack.Test = run + "python -m unittest discover"
	}
	switch {
	case uses("ruff", "ruff.toml", ".ruff.toml"):
		stack.Lint = run + "ruff check ."
	case uses("flake8", ".flake8"):
		stack.Lint = run + "flake8"
	case uses("mypy", "mypy.ini"):
		stack.Lint = run + "mypy ."
	}
	return stack
}

// pythonManager fills in how to install and build, and returns the prefix that runs a tool in the environment.
func pythonManager(r repo, project pyproject, stack *Stack) (run string) {
	extra := developmentSet(project.Project.Extras)
	var manager string
	switch {
	case r.Exists("uv.lock"):
		manager, stack.Install, stack.Setup = "uv", "uv sync", []Action{{Uses: "astral-sh/setup-uv@v6"}}
		if extra != "" {
			stack.Install += " --extra " + extra
		}
	case r.Exists("poetry.lock") || project.Tool["poetry"] != nil:
		manager, stack.Install = "poetry", "poetry install"
		stack.Setup = append(stack.Setup, Action{Uses: "snok/install-poetry@v1"})
	case r.Exists("pdm.lock"):
		manager, stack.Install, stack.Setup = "pdm", "pdm install", []Action{{Uses: "pdm-project/setup-pdm@v4"}}
	case r.Exists("Pipfile"):
		stack.Install = "pip install pipenv && pipenv install --dev"
		return "pipenv run "
	default:
		stack.Install = pipInstall(r, project, extra)
		return ""
	}
	if project.BuildSystem != nil {
		stack.Build = manager + " build"
	}
	return manager + " run "
}

func pipInstall(r repo, project pyproject, extra string) string {
	var args []string
	switch {
	case extra != "":
		args = append(args, `-e ".[`+extra+`]"`)
	case project.Project.Name != "" || r.Exists("setup.py"):
		args = append(args, "-e .")
	}
	upgrade := ""
	if group := developmentSet(project.Groups); group != "" {
		args = append(args, "--group "+group)
		upgrade = "python -m pip install -U pip && " // --group came with pip 25.1
	}
	for _, name := range requirementFiles {
		if r.Exists(name) {
			args = append(args, "-r "+name)
		}
	}
	if args == nil {
		return ""
	}
	return upgrade + "python -m pip install " + strings.Join(args, " ")
}

// developmentSet returns the name of the optional dependencies that tests need.
func developmentSet(sets map[string]any) string {
	names := []string{"test", "tests", "testing", "dev"}
	if at := slices.IndexFunc(names, func(name string) bool { return sets[name] != nil }); at >= 0 {
		return names[at]
	}
	return ""
}
