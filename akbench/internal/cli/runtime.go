package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
)

func lifecycleFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "lifecycle",
		Usage: "`WHICH` server to use: external, or managed, which akbench starts (default: external if the " +
			"runtime can be)",
	}
}

func runtimeFlags(more ...cli.Flag) []cli.Flag {
	model := &cli.StringFlag{Name: "model", Usage: "the model `NAME` that the runtime should serve"}
	return append(more, model, lifecycleFlag(), cliapp.JSONFlag())
}

// withRuntime runs a command on the runtime that its argument names. A managed
// one is started for the command, and stopped after it.
func withRuntime(run func(*cli.Context, *modelserver.Lease) error) cli.ActionFunc {
	return action(func(c *cli.Context, e *env) error {
		registry, err := e.registry()
		if err != nil {
			return err
		}
		request := modelserver.Request{
			Lifecycle: descriptor.Lifecycle(c.String("lifecycle")), ConfigFile: c.String("config-file"),
			Model: c.String("model"), Declared: registry.Model(c.String("model")),
		}
		if request.Descriptor, err = registry.Runtimes.Find(c.Args().First()); err != nil {
			return err
		}
		if request.Settings, err = settings(c, "expect"); err != nil {
			return err
		}
		pool := modelserver.NewPool(e.project.Root, e.project.Paths.RuntimeInstances)
		defer pool.Close()
		lease, err := pool.Acquire(c.Context, request)
		if err != nil {
			return err
		}
		defer lease.Release()
		return run(c, lease)
	})
}

// runtimeHeader opens the result of each command on one runtime.
type runtimeHeader struct {
	Runtime   string               `json:"runtime"`
	BaseURL   string               `json:"base_url"`
	Lifecycle descriptor.Lifecycle `json:"lifecycle"`
}

func headerOf(lease *modelserver.Lease) runtimeHeader {
	return runtimeHeader{lease.Descriptor.ID, lease.BaseURL(), lease.Lifecycle}
}
