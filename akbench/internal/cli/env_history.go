package cli

import (
	"log/slog"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
)

// lazyHistory opens the project's history on first use.
type lazyHistory struct {
	options history.Options
	store   *history.Store
}

// history returns the history, which must exist.
func (h *lazyHistory) history(c *cli.Context) (*history.Store, error) { return h.openHistory(c, false) }

// createHistory returns the history, and makes it if there is none.
func (h *lazyHistory) createHistory(c *cli.Context) (*history.Store, error) {
	return h.openHistory(c, true)
}

func (h *lazyHistory) openHistory(c *cli.Context, create bool) (_ *history.Store, err error) {
	if h.store == nil {
		options := h.options
		options.Create = create
		h.store, err = history.Open(c.Context, options)
	}
	return h.store, err
}

// recall returns the stored experiment that the UID argument names, and its file.
func (h *lazyHistory) recall(c *cli.Context) (*history.Experiment, *experiment.File, error) {
	store, err := h.history(c)
	if err != nil {
		return nil, nil, err
	}
	stored, err := store.Experiments.Get(c.Context, c.Args().First())
	if err != nil {
		return nil, nil, err
	}
	file, err := bind.Recall(stored)
	return stored, file, err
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
