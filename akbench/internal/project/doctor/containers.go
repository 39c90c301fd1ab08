package doctor

import (
	"os"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
)

func hasContainer(f task.Folder) bool { return f.Task != nil && f.Task.Container != nil }

func allInContainers(folders []task.Folder) bool {
	return len(folders) > 0 && !slices.ContainsFunc(folders, func(f task.Folder) bool { return !hasContainer(f) })
}

// checkEngine leaves the engine alone unless the project or the user names a use for one.
func checkEngine(p *project.Project, registry *descriptor.Registry, folders []task.Folder) []Check {
	const name = "container engine"
	used := slices.ContainsFunc(folders, hasContainer) ||
		slices.ContainsFunc(registry.Environments.All(), func(d *descriptor.Environment) bool { return d.InContainer() })
	if !used && os.Getenv(container.EngineVariable) == "" {
		return nil
	}
	engine, err := containers.NewLibrary(p.Paths.Repositories).Describe()
	if err != nil {
		return []Check{bad(name, Warning, err)}
	}
	return []Check{good(name, "%s answers", engine)}
}
