package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/improve"
)

func experimentResumeCommand() *cli.Command {
	return &cli.Command{
		Name:      "resume",
		Usage:     "run the cells of a stored experiment that have no result",
		ArgsUsage: "UID",
		Description: "Uses the file as it was stored, and keeps the budget, --distributed and --no-sandbox that it " +
			"last ran with.\n" +
			"Refuses if the tasks or descriptors have changed.",
		UsageText: `akbench experiment resume controls@1.0.0
akbench experiment resume controls --max-cost 50`,
		Flags:  dispatchFlags(),
		Action: action(runExperimentResume),
	}
}

func runExperimentResume(c *cli.Context, e *env) error {
	stored, file, err := e.recall(c)
	if err != nil {
		return err
	}
	if err := cmp.Or(improve.CheckResumable(e.project, stored.UID), inherit(c, "distributed", stored.Order != ""),
		checkDispatchFlags(c)); err != nil {
		return err
	}
	plan, err := e.plan(file)
	if err != nil {
		return err
	}
	if stored.Unsandboxed && !c.IsSet("no-sandbox") {
		e.console.Warnf("%s was started with --no-sandbox, and goes on without one", stored.UID)
	}
	if err := cmp.Or(inherit(c, "no-sandbox", stored.Unsandboxed), plan.Err(), e.gatherTempFiles()); err != nil {
		return err
	}
	return dispatchPlan(c, e, plan, false)
}

// inherit switches a flag on if it was on before, and is not given now.
func inherit(c *cli.Context, flag string, was bool) error {
	if !was || c.IsSet(flag) {
		return nil
	}
	return c.Set(flag, "true")
}
