package cli

import (
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func taskFileFlag() cli.Flag {
	return &cli.StringFlag{Name: "task-file", Aliases: []string{"t"}, Usage: "take the prompt from `FILE`"}
}

func agentLimitFlag() cli.Flag {
	return &cli.Float64Flag{Name: "timeout", Usage: "stop the agent after `SECONDS` (default: the task's limit, or 1800)"}
}

// readAttemptFlags fills in the parameters, the time limit and the prompt of one attempt.
func readAttemptFlags(c *cli.Context, spec *cell.Spec) (err error) {
	if spec.Parameters, err = parameters(c); err != nil {
		return err
	}
	if spec.Timeout, err = timeLimit(c, "timeout"); err != nil {
		return err
	}
	spec.Prompt, err = promptFile(c)
	return err
}

// promptFile returns the text of --task-file, or "" if the flag is absent.
func promptFile(c *cli.Context) (string, error) {
	if !c.IsSet("task-file") {
		return "", nil
	}
	text, err := textfile.Read(c.String("task-file"), task.MaxPromptSize)
	if text = strings.TrimSpace(text); err == nil && text == "" {
		err = exitcode.Usage("%s is empty", c.String("task-file")).WithHint("write the prompt in it")
	}
	return text, err
}

// meterFlags choose how the agent of one run reaches its model.
func meterFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name: "runtime", Aliases: []string{"r"}, Usage: "reach the model through the meter, at `RUNTIME`",
		},
		&cli.StringFlag{Name: "mode", Aliases: []string{
			"m",
		}, Usage: "`MODE`: direct, runtime or router (default: follows --runtime)"},
		lifecycleFlag(),
		&cli.Int64Flag{Name: "max-tokens", Usage: "end the run once it has used `N` tokens; needs --runtime"},
		&cli.Float64Flag{
			Name: "max-cost", Usage: "end the run once it has cost `USD`; needs --runtime and the model's prices",
		},
	}
}

// chooseAgent fills in the agent that ref names, and what meterFlags say.
func chooseAgent(c *cli.Context, e *env, spec *cell.Spec, ref string) error {
	spec.Mode, spec.Lifecycle = descriptor.Mode(c.String("mode")), descriptor.Lifecycle(c.String("lifecycle"))
	spec.Caps = record.Caps{Tokens: c.Int64("max-tokens"), CostUSD: c.Float64("max-cost")}
	switch {
	case c.IsSet("mode") && !slices.Contains(spec.Mode.Choices(), string(spec.Mode)):
		return exitcode.Unknown("mode", string(spec.Mode), spec.Mode.Choices()).WithStatus(exitcode.WrongUsage)
	case c.IsSet("max-tokens") && spec.Caps.Tokens <= 0,
		c.IsSet("max-cost") && !(spec.Caps.CostUSD > 0 && spec.Caps.CostUSD < math.MaxInt32):
		return exitcode.Usage("a cap must be a number above 0").WithHint("leave the flag out for no cap")
	}
	registry, err := e.registry()
	if err == nil {
		spec.Agent, err = registry.Agents.Find(ref)
	}
	if err == nil && c.IsSet("runtime") {
		spec.Runtime, err = registry.Runtimes.Find(c.String("runtime"))
	}
	return err
}

// followSteps shows an agent's steps: each under --verbose, and otherwise the latest
// as progress, until stop is called.
func followSteps(c *cli.Context, e *env, onStep *func(transcript.Step)) (stop func()) {
	if c.Bool("verbose") {
		*onStep = func(step transcript.Step) { e.console.Notef("  %s", output.CleanLine(step.String())) }
		return func() {}
	}
	progress, steps := e.console.Progress(), 0
	*onStep = func(step transcript.Step) {
		steps++
		progress.Update(steps, 0, step.String())
	}
	return progress.Done
}
