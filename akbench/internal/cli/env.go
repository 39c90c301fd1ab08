package cli

import (
	"errors"
	"log/slog"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// env is what one invocation works with. Whatever costs time is opened on first use.
type env struct {
	*projectFiles
	lazyHistory
	machine
	console *output.Console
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
	files := &projectFiles{project: p}
	e := &env{files, lazyHistory{options: historyOptions(p)}, machine{files: files}, cliapp.Console(c)}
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
