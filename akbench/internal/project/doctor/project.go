package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/output"
)

const initHint = `run "akbench init"`

func checkConfig(p *project.Project) Check {
	switch {
	case !p.Found:
		return Check{"config", Fail, p.Root + " is not in an akbench project", initHint +
			", or name a project with --project-root"}
	case p.ConfigFile == "":
		return Check{"config", Info, "there is no file, so the defaults apply", ""}
	}
	return good("config", "%s", p.Rel(p.ConfigFile))
}

func checkFolders(p *project.Project) Check {
	for _, dir := range []string{
		p.Paths.Data, p.Paths.Artifacts, p.Paths.Workspaces, p.Paths.Repositories, p.Paths.Reports,
	} {
		if !fspath.Exists(dir) {
			return Check{"directories", Warning, "there is no folder " + p.Rel(dir), initHint}
		}
		probe, err := os.CreateTemp(dir, ".doctor-")
		if err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
		if err != nil {
			return bad("directories", Fail, err)
		}
	}
	return good("directories", "writable")
}

func checkDescriptors(files []descriptor.File) Check {
	count := 0
	for _, file := range files {
		if file.Err != nil {
			return Check{"descriptors", Fail, file.Err.Error(), `see all problems with "akbench descriptor validate"`}
		}
		count += len(file.Documents)
	}
	if count == 0 {
		return Check{"descriptors", Fail, "there are none", initHint}
	}
	return good("descriptors", "%d valid", count)
}

func checkTasks(folders []task.Folder, registry *descriptor.Registry) Check {
	invalid := 0
	for _, folder := range folders {
		if len(folder.Problems(registry)) > 0 {
			invalid++
		}
	}
	switch {
	case len(folders) == 0:
		return Check{"tasks", Info, "there are none", `add the examples with "akbench init"`}
	case invalid > 0:
		return Check{"tasks", Warning, fmt.Sprintf("%d of %s invalid", invalid,
			output.Count(len(folders), "task")), `see why with "akbench dataset validate"`}
	}
	return good("tasks", "%d valid", len(folders))
}

func checkHistory(ctx context.Context, options history.Options) []Check {
	store, err := history.Open(ctx, options)
	if err != nil {
		return []Check{bad("database", Fail, err)}
	}
	defer store.Close() //nolint:errcheck // it was only read
	status, err := store.Check(ctx)
	if err != nil {
		return []Check{bad("database", Fail, err)}
	}
	checks := []Check{good("database", "%s", store.Location()), good("schema", "version %d", status.SchemaVersion)}
	if status.Backend == history.PostgreSQL {
		checks = append(checks, checkQueue(ctx, store)...)
	}
	return checks
}
