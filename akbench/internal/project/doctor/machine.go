package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func checkSandbox(box sandbox.Sandbox, err error) Check {
	if err != nil {
		return bad("sandbox", Fail, err)
	}
	return good("sandbox", "%s confines a probe", box.Name())
}

func checkDisk(p *project.Project) Check {
	dir := p.Paths.Data
	for !fspath.Exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	free, err := workspace.FreeBytes(dir)
	switch {
	case err != nil:
		return bad("disk", Warning, err)
	case free/textfile.MiB < p.Doctor.MinFreeDiskMB:
		return Check{"disk", Warning, "only " + textfile.Size(free) + " free", "free some space, or move paths.data_dir"}
	}
	return good("disk", "%s free", textfile.Size(free))
}

func checkTools(config project.Doctor, folders []task.Folder) (checks []Check) {
	missing := map[string]Check{}
	needed := map[string]int{}
	for _, folder := range folders {
		if folder.Task != nil && folder.Task.Container == nil {
			for _, tool := range folder.Task.Tools {
				needed[tool]++
			}
		}
	}
	for _, tool := range config.OptionalTools {
		missing[tool] = Check{Status: Info, Detail: "not on the PATH; it is optional"}
	}
	for tool, tasks := range needed {
		missing[tool] = Check{Status: Warning, Detail: fmt.Sprintf("not on the PATH, so %s cannot run",
			output.Count(tasks, "task")), Hint: "install it"}
	}
	for _, tool := range config.RequiredTools {
		missing[tool] = Check{Status: Fail, Detail: "not on the PATH", Hint: "install it"}
	}
	for _, tool := range slices.Sorted(maps.Keys(missing)) {
		check := missing[tool]
		if path, err := exec.LookPath(tool); err == nil {
			check = good("", "%s", path)
		}
		check.Name = "tool " + tool
		checks = append(checks, check)
	}
	return checks
}

// checkAgents looks for each agent's program and credential. Nobody has them all.
func checkAgents(p *project.Project, registry *descriptor.Registry) (checks []Check) {
	for _, d := range registry.Agents.All() {
		name := "agent " + d.ID
		a, err := agents.New(p, d, nil)
		switch {
		case err != nil:
			checks = append(checks, bad(name, Warning, err))
		case len(a.Protocols()) > 0: // it starts a program
			check := good(name, "installed, with what it needs to reach its model")
			if err := cmp.Or(a.Installed(host.Unconfined()), a.MissingCredential()); err != nil {
				check = bad(name, Info, err)
			}
			checks = append(checks, check)
		}
	}
	return checks
}

// pythonBenchPackages are in the configuration of every project that the Python AK-Bench made.
var pythonBenchPackages = []string{"pydantic", "typer", "sqlalchemy", "alembic", "jinja2", "yaml"}

func checkPackages(ctx context.Context, packages []string) (checks []Check) {
	const find = "import importlib.util, sys; sys.exit(importlib.util.find_spec(sys.argv[1]) is None)"
	for _, name := range packages {
		check := good("package "+name, "python3 finds it")
		switch {
		// -I keeps the current folder's modules from being run.
		case exec.CommandContext(ctx, "python3", "-I", "-c", find, name).Run() == nil:
		case slices.Contains(pythonBenchPackages, name):
			check.Status, check.Detail = Info, "not installed; only the Python AK-Bench needs it"
		default:
			check.Status, check.Detail, check.Hint = Fail, "python3 cannot find it", "install it, or remove it from "+
				"doctor.required_packages"
		}
		checks = append(checks, check)
	}
	return checks
}
