package cli

import (
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/provider"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// An activity shows what an agent is doing: every step under --verbose, and otherwise a progress line.
type activity struct {
	console  *output.Console
	verbose  bool
	progress *output.Progress

	mu          sync.Mutex // several agents may be at work
	done, total int
	task        string
	refusals    sync.Map // the addresses that have been warned of
}

func newActivity(c *cli.Context) *activity {
	console := cliapp.Console(c)
	return &activity{console: console, verbose: c.Bool("verbose"), progress: console.Progress()}
}

func (a *activity) begin(done, total int, task string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.done, a.total, a.task = done, total, task
	a.progress.Update(done, total, task)
}

func (a *activity) step(line string) {
	if a.verbose {
		a.console.Notef("  %s", line)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.progress.Update(a.done, a.total, a.task)
}

func (a *activity) refused(address string) {
	if _, warned := a.refusals.LoadOrStore(address, true); !warned {
		a.console.Warnf("an agent was refused %s; if it needs that host, pass --allow-host", output.CleanLine(address))
	}
}

func (a *activity) end() { a.progress.Done() }

// agentSettings chooses the provider and proves the sandbox.
func agentSettings(c *cli.Context, root string, doing *activity) (provider.Provider, provider.Settings, error) {
	settings := provider.Settings{
		Timeout: time.Duration(c.Float64("timeout") * float64(time.Minute)), OnStep: doing.step, OnRefused: doing.refused,
	}
	chosen, err := provider.Choose()
	if err != nil {
		return chosen, settings, err
	}
	if settings.AllowedHosts, err = provider.ParseHosts(c.StringSlice("allow-host")); err != nil {
		return chosen, settings, err
	}
	if chosen.Notice != "" {
		doing.console.Notef("%s", chosen.Notice)
	}
	settings.Box, err = provider.Sandbox(c.Context, root, c.Bool("no-sandbox"))
	return chosen, settings, err
}
