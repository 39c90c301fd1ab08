package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func pluginVerifyCommand() *cli.Command {
	return &cli.Command{
		Name:  "verify",
		Usage: "prove that plugins load, at no cost; exit 1 unless all do",
		Description: "Installs each plugin, starts the agent against a built-in recording endpoint, and looks for the\n" +
			"plugin in the request. That needs no API key. A router's plugin is checked against --config-file.",
		ArgsUsage: "[PLUGIN...]",
		UsageText: "akbench plugin verify repo-instructions --agent claude-code --task my-task\n" +
			"akbench plugin verify recall --config-file effective.json",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "agent", Aliases: []string{"a"}, Usage: "the `AGENT` that must load the plugins"},
			&cli.StringFlag{Name: "task", Usage: "the `TASK` whose workspace and prompt to use (default: the first)"},
			modelFlag(),
			paramFlag(),
			routerEnvFlag(),
			&cli.StringFlag{
				Name: "config-file", Usage: "the router's effective variables, as a flat JSON or YAML `FILE`",
			},
			noSandboxFlag(),
			cliapp.JSONFlag(),
		},
		Action: action(runPluginVerify),
	}
}

type pluginVerification struct {
	pluginSummary
	plugin.Verification
}

func runPluginVerify(c *cli.Context, e *env) error {
	plugins, err := chosenPlugins(c, e)
	if err == nil && !c.Args().Present() {
		plugins, err = plugin.Verifiable(plugins, c.IsSet("agent"), c.IsSet("config-file"))
	}
	if err != nil {
		return err
	}
	result := struct {
		output.Outcome
		Plugins []pluginVerification `json:"plugins"`
	}{}
	var failure error
	for _, d := range plugins {
		var v plugin.Verification
		if d.InRouter() {
			v, err = verifyInRouter(c, d)
		} else {
			v, err = verifyInAgent(c, e, d)
		}
		if err != nil {
			return err
		}
		failure = cmp.Or(failure, v.Err())
		result.Plugins = append(result.Plugins, pluginVerification{summarizePlugin(d), v})
	}
	result.Outcome = output.OutcomeOf(failure)
	return cliapp.Finish(c, result, failure, func(out *output.Console) {
		for _, v := range result.Plugins {
			out.Printf("%s (%s): %s\n", output.Bold(v.ID+"@"+v.Version), v.Type, v.Status)
			if v.RouterState != nil {
				printRouterState(out, v.RouterState)
				continue
			}
			var table output.Table
			addEvidence(&table, v.Installed, v.Loaded, v.Used)
			out.Table(&table)
		}
	})
}

func verifyInRouter(c *cli.Context, d *descriptor.Plugin) (plugin.Verification, error) {
	getenv, err := routerEnv(c)
	var effective map[string]string
	if err == nil && c.IsSet("config-file") {
		effective, err = plugin.ReadEffective(c.String("config-file"))
	}
	return plugin.VerifyInRouter(d, getenv, effective), err
}

func verifyInAgent(c *cli.Context, e *env, d *descriptor.Plugin) (v plugin.Verification, err error) {
	spec, err := dryRunSpec(c, e)
	if err != nil {
		return v, err
	}
	runner, err := e.runner(c)
	if err != nil {
		return v, err
	}
	e.console.Notef("starting %s with %s on %s", spec.Agent.ID, d.ID, spec.Task.ID)
	seen, err := runner.DryRun(c.Context, spec, d)
	return plugin.VerifyInAgent(seen), err
}

func dryRunSpec(c *cli.Context, e *env) (spec cell.Spec, err error) {
	if !c.IsSet("agent") {
		return spec, exitcode.Usage("whether a plugin loads depends on the agent").
			WithHint("name one, as in --agent claude-code")
	}
	if spec.Parameters, err = parameters(c); err != nil {
		return spec, err
	}
	if spec.Agent, err = e.descriptors.Agents.Find(c.String("agent")); err != nil {
		return spec, err
	}
	if c.IsSet("task") {
		spec.Task, err = e.task(c.String("task"))
		return spec, err
	}
	tasks, err := e.tasks()
	if err == nil && len(tasks) == 0 {
		err = exitcode.New("no_task", "the project has no task to start the agent on").
			WithHint(`add the examples with "akbench init"`)
	}
	if err == nil {
		spec.Task = tasks[0]
	}
	return spec, err
}
