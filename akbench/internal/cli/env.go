package cli

import (
	"errors"
	"log/slog"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// env is what one invocation works with. Whatever costs time is opened on first use.
type env struct {
	project *project.Project
	console *output.Console

	descriptors *descriptor.Registry
	dataset     task.Set
	store       *history.Store
	cells       *cell.Runner
	temp        *workspace.Scratch
}

// action gives a command its env, and closes that afterwards.
func action(run func(*cli.Context, *env) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		e, err := newEnv(c)
		if err != nil {
			return err
		}
		err = run(c, e)
		if e.cells != nil {
			err = errors.Join(err, e.cells.Close())
		}
		if e.store != nil {
			err = errors.Join(e.store.Explain(err), e.store.Close())
		}
		if e.temp != nil {
			err = errors.Join(err, e.temp.Close())
		}
		return err
	}
}

func newEnv(c *cli.Context) (*env, error) {
	if c.Bool("verbose") && c.Bool("quiet") {
		return nil, contradiction("--verbose", "--quiet")
	}
	p, err := project.Open(project.Options{
		Root:         c.String("project-root"),
		ConfigFile:   c.String("config"),
		IgnoreConfig: c.Bool("force-config"),
	})
	if err != nil {
		return nil, err
	}
	e := &env{project: p, console: cliapp.Console(c)}
	logging := p.Logging
	if c.Bool("verbose") {
		logging.Level = "DEBUG"
	} else if c.Bool("quiet") {
		logging.Level, e.console.Quiet = "ERROR", true
	}
	slog.SetDefault(logging.Logger(e.console))
	slog.Debug("opened the project", "root", p.Root, "config", p.ConfigFile)
	return e, nil
}

// gatherTempFiles puts the temporary files to come where they do not outlast even kill -9 for long.
func (e *env) gatherTempFiles() (err error) {
	if e.temp == nil {
		e.temp, err = workspace.ScratchForTempFiles("akbench")
	}
	return err
}

// need explains a missing folder of the project.
func (e *env) need(dir string) error {
	_, err := os.Stat(dir)
	switch {
	case err == nil:
		return nil
	case e.project.Found:
		return exitcode.New("no_project", "the project has no folder %s", dir).WithHint(`create it with "akbench init"`)
	default:
		return exitcode.New("no_project", "%s is not in an akbench project", e.project.Root).
			WithHint(`create one here with "akbench init", or name one with --project-root`)
	}
}

// registry returns the project's descriptors.
func (e *env) registry() (_ *descriptor.Registry, err error) {
	if e.descriptors == nil {
		if err = e.need(e.project.Paths.Descriptors); err == nil {
			e.descriptors, err = descriptor.Load(e.project.Paths.Descriptors)
		}
	}
	return e.descriptors, err
}

// tasks returns the project's tasks.
func (e *env) tasks() (_ task.Set, err error) {
	if e.dataset == nil {
		if err = e.need(e.project.Paths.Datasets); err == nil {
			e.dataset, err = task.LoadAll(e.project.Root, e.project.Paths.Datasets)
		}
	}
	return e.dataset, err
}

// task returns the task that ref names.
func (e *env) task(ref string) (*task.Task, error) {
	if err := e.need(e.project.Paths.Datasets); err != nil {
		return nil, err
	}
	folder, err := task.FindFolder(task.Scan(e.project.Root, e.project.Paths.Datasets), ref)
	if err != nil {
		return nil, err
	}
	return folder.Task, folder.Err
}

// runner returns the runner of cells, in the sandbox that the flags ask for.
func (e *env) runner(c *cli.Context) (*cell.Runner, error) {
	if e.cells != nil {
		return e.cells, nil
	}
	registry, err := e.registry()
	if err != nil {
		return nil, err
	}
	box, err := e.sandbox(c)
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname() // a run does without
	e.cells, err = cell.NewRunner(cell.Options{Project: e.project, Registry: registry, Sandbox: box, Worker: host})
	return e.cells, err
}

// history returns the history, which must exist.
func (e *env) history(c *cli.Context) (*history.Store, error) { return e.openHistory(c, false) }

// createHistory returns the history, and makes it if there is none.
func (e *env) createHistory(c *cli.Context) (*history.Store, error) { return e.openHistory(c, true) }

func (e *env) openHistory(c *cli.Context, create bool) (_ *history.Store, err error) {
	if e.store == nil {
		options := historyOptions(e.project)
		options.Create = create
		e.store, err = history.Open(c.Context, options)
	}
	return e.store, err
}

func historyOptions(p *project.Project) history.Options {
	options := history.Options{
		URL: p.DatabaseURL(), Root: p.Root, ArtifactsDir: p.Paths.Artifacts, Timeout: p.DatabaseTimeout(),
	}
	if p.Database.Echo {
		options.Echo = slog.Default()
	}
	return options
}
