package cli

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/memory"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func knowledgeReadinessCommand() *cli.Command {
	return &cli.Command{
		Name:      "readiness",
		Usage:     "probe what was learned; exit 1 if the gate blocks replay",
		ArgsUsage: "[EXPERIMENT]",
		Description: "EXPERIMENT is a file or an id, whose learning runs are read from the history.\nFor learning " +
			"that was done elsewhere, give --session instead.",
		UsageText: "akbench knowledge readiness configs/experiments/memory.yaml\nakbench knowledge readiness " +
			"--session session.json --json",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "session", Usage: "read the learning session from the JSON `FILE`"},
			allowUnverifiedFlag(),
			noSandboxFlag(),
			cliapp.JSONFlag(),
		},
		Action: action(runKnowledgeReadiness),
	}
}

func runKnowledgeReadiness(c *cli.Context, e *env) error {
	find := storedSessions
	switch {
	case c.IsSet("session") && c.Args().Present():
		return contradiction("--session", "an experiment")
	case !c.Args().Present():
		find = givenSession
	}
	gate, sessions, err := find(c, e)
	if err != nil {
		return err
	}
	gate.AllowUnverified = gate.AllowUnverified || c.Bool("allow-unverified")
	if gate.HasProbe() {
		e.console.Notef("probing the store with %s", gate.Plugin.ID)
		if gate.Sandbox, err = e.sandbox(c); err != nil {
			return err
		}
	}
	decisions, err := gate.DecideAll(c.Context, sessions)
	if err != nil {
		return err
	}
	failure := memory.Blocked(decisions)
	result := struct {
		output.Outcome
		Gates []memory.SessionDecision `json:"gates"`
	}{output.OutcomeOf(failure), decisions}
	return cliapp.Finish(c, result, failure, func(out *output.Console) {
		for _, g := range result.Gates {
			verdict := output.Red("blocked")
			if g.Allowed {
				verdict = output.Green(fmt.Sprintf("allowed (%s)", g.Grade))
			}
			out.Printf("%s  %s: %s\n", verdict, cmp.Or(g.Session, "no experiment or --session given"), g.Reason)
		}
	})
}

func storedSessions(c *cli.Context, e *env) (gate memory.Gate, sessions []*memory.Session, err error) {
	plan, err := e.planNamed(c.Args().First())
	if err == nil && plan.File.Knowledge == nil {
		err = errNoMemoryExperiment()
	} else if err == nil {
		err = plan.Err()
	}
	if err != nil {
		return gate, nil, err
	}
	store, err := e.history(c)
	if err != nil {
		return gate, nil, err
	}
	if err := plan.ChooseRound(c.Context, store, false); err != nil {
		return gate, nil, err
	}
	sessions, err = plan.Sessions(c.Context, store)
	return plan.Memory.Gate, sessions, err
}

// givenSession returns the session of --session, or else an empty one.
func givenSession(c *cli.Context, e *env) (gate memory.Gate, sessions []*memory.Session, err error) {
	gate, session := memory.Gate{Project: e.project}, &memory.Session{}
	if c.IsSet("session") {
		if session, err = memory.ReadSession(c.String("session")); err != nil {
			return gate, nil, err
		}
	}
	if ref := session.PluginRef(); ref != "" {
		registry, err := e.registry()
		if err != nil {
			return gate, nil, err
		}
		if gate.Plugin, err = registry.Plugins.Find(ref); err != nil {
			return gate, nil, err
		}
	}
	return gate, []*memory.Session{session}, nil
}
