package cli

import (
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
)

// projectFiles reads the project's descriptors and tasks, once each.
type projectFiles struct {
	project     *project.Project
	descriptors *descriptor.Registry
	dataset     task.Set
}

// registry returns the project's descriptors.
func (f *projectFiles) registry() (_ *descriptor.Registry, err error) {
	if f.descriptors == nil {
		if err = f.project.Need(f.project.Paths.Descriptors); err == nil {
			f.descriptors, err = descriptor.Load(f.project.Paths.Descriptors)
		}
	}
	return f.descriptors, err
}

// tasks returns the project's tasks.
func (f *projectFiles) tasks() (_ task.Set, err error) {
	if f.dataset == nil {
		if err = f.project.Need(f.project.Paths.Datasets); err == nil {
			f.dataset, err = task.LoadAll(f.project.Root, f.project.Paths.Datasets)
		}
	}
	return f.dataset, err
}

// task returns the task that ref names.
func (f *projectFiles) task(ref string) (*task.Task, error) {
	if err := f.project.Need(f.project.Paths.Datasets); err != nil {
		return nil, err
	}
	folder, err := task.FindFolder(task.Scan(f.project.Root, f.project.Paths.Datasets), ref)
	if err != nil {
		return nil, err
	}
	return folder.Task, folder.Err
}

// planNamed plans the experiment that a FILE argument names.
func (f *projectFiles) planNamed(ref string) (*bind.Plan, error) {
	if _, err := f.registry(); err != nil {
		return nil, err
	}
	file, err := experiment.Find(f.project.Path(project.ExperimentsDir), ref)
	if err != nil {
		return nil, err
	}
	return f.plan(file)
}

func (f *projectFiles) plan(file *experiment.File) (*bind.Plan, error) {
	registry, err := f.registry()
	if err != nil {
		return nil, err
	}
	tasks, err := f.tasks()
	if err != nil {
		return nil, err
	}
	return bind.New(file, f.project, registry, tasks), nil
}

// experimentPaths returns the files that the arguments name, or all of the project's.
func (f *projectFiles) experimentPaths(args []string) ([]string, error) {
	dir := f.project.Path(project.ExperimentsDir)
	if len(args) > 0 {
		return experiment.PathsNamed(dir, args)
	}
	if err := f.project.Need(dir); err != nil {
		return nil, err
	}
	return experiment.Paths(dir)
}
