package toolchain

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
		Extras      map[string][]any `toml:"optional-dependencies"`
	}
	Groups      map[string][]any `toml:"dependency-groups"`
	BuildSystem map[string]any   `toml:"build-system"`
	Tool        map[string]any
}

var requirementFiles = []string{
	"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt", "requirements-test.txt",
	"test-requirements.txt", "requirements/dev.txt",
}

var (
	pythonManifests = []string{"pyproject.toml", "setup.py"}
	pythonSigns     = append([]string{"setup.cfg", "Pipfile"}, requirementFiles...)
	// testSets are the usual names of the optional dependencies that tests need.
	testSets = []string{"test", "tests", "testing"}
)

// pyproject returns as much of pyproject.toml as can be read. pip explains a broken one better.
func (p Project) pyproject() (project pyproject) {
	_ = tomlfile.Unmarshal([]byte(p.Read("pyproject.toml")), &project)
	return project
}

// TestRequirements returns the arguments with which any version of pip installs
// the project and what its tests need, or nil if it declares nothing.
func (p Project) TestRequirements() []string {
	project := p.pyproject()
	var args []string
	if extra := firstSet(project.Project.Extras, testSets...); extra != "" {
		args = []string{"-e", ".[" + extra + "]"}
	} else if project.Project.Name != "" || project.Tool["poetry"] != nil || p.Has("setup.py") {
		args = []string{"-e", "."}
	}
	for _, name := range testSets {
		for _, entry := range project.Groups[name] {
			if requirement, ok := entry.(string); ok {
				args = append(args, requirement)
			}
		}
	}
	return append(args, p.requirementArgs()...)
}

func (p Project) requirementArgs() (args []string) {
	for _, name := range requirementFiles {
		if p.Has(name) {
			args = append(args, "-r", name)
		}
	}
	return args
}

func pythonStack(p Project) *Stack {
	project := p.pyproject()
	var declared strings.Builder
	for _, name := range slices.Concat(pythonManifests, pythonSigns, []string{"tox.ini"}) {
		declared.WriteString(p.Read(name))
	}
	uses := func(tool string, configs ...string) bool {
		return strings.Contains(declared.String(), tool) || p.hasAny(configs...)
	}

	stack := &Stack{
		Name: "Python", Description: project.Project.Description, Manifest: "pyproject.toml",
		Setup: []Action{{"actions/setup-python@v5", []string{`python-version: "3.x"`}}},
	}
	run := pythonManager(p, project, stack)
	switch {
	case uses("pytest", "pytest.ini", "conftest.py", "tests/conftest.py"):
		stack.Test = cmp.Or(run, "python -m ") + "pytest"
	case p.Has("manage.py"):
		stack.Test = run + "python manage.py test"
	case p.Has("tests") && !p.Has("tests/__init__.py"):
		stack.Test = run + "python -m unittest discover -s tests"
	case p.hasAny("tests", "test/__init__.py"):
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
func pythonManager(p Project, project pyproject, stack *Stack) (run string) {
	extra := developmentSet(project.Project.Extras)
	var manager string
	switch {
	case p.Has("uv.lock"):
		manager, stack.Install, stack.Setup = "uv", "uv sync", []Action{{Uses: "astral-sh/setup-uv@v6"}}
		if extra != "" {
			stack.Install += " --extra " + extra
		}
	case p.Has("poetry.lock") || project.Tool["poetry"] != nil:
		manager, stack.Install = "poetry", "poetry install"
		stack.Setup = append(stack.Setup, Action{Uses: "snok/install-poetry@v1"})
	case p.Has("pdm.lock"):
		manager, stack.Install, stack.Setup = "pdm", "pdm install", []Action{{Uses: "pdm-project/setup-pdm@v4"}}
	case p.Has("Pipfile"):
		stack.Install = "pip install pipenv && pipenv install --dev"
		return "pipenv run "
	default:
		stack.Install = pipInstall(p, project, extra)
		return ""
	}
	if project.BuildSystem != nil {
		stack.Build = manager + " build"
	}
	return manager + " run "
}

func pipInstall(p Project, project pyproject, extra string) string {
	var args []string
	switch {
	case extra != "":
		args = append(args, `-e ".[`+extra+`]"`)
	case project.Project.Name != "" || p.Has("setup.py"):
		args = append(args, "-e .")
	}
	upgrade := ""
	if group := developmentSet(project.Groups); group != "" {
		args = append(args, "--group "+group)
		upgrade = "python -m pip install -U pip && " // --group came with pip 25.1
	}
	if args = append(args, p.requirementArgs()...); args == nil {
		return ""
	}
	return upgrade + "python -m pip install " + strings.Join(args, " ")
}

// developmentSet returns the name of the optional dependencies that work on the project needs.
func developmentSet(sets map[string][]any) string {
	return cmp.Or(firstSet(sets, testSets...), firstSet(sets, "dev"))
}

func firstSet(sets map[string][]any, names ...string) string {
	if at := slices.IndexFunc(names, func(name string) bool { return sets[name] != nil }); at >= 0 {
		return names[at]
	}
	return ""
}
