package cli

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/memory"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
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

type gateResult struct {
	Session      string `json:"session"`
	LearningRuns int    `json:"learning_runs"`
	memory.Decision
}

func runKnowledgeReadiness(c *cli.Context, e *env) error {
	find := e.storedSessions
	switch {
	case c.IsSet("session") && c.Args().Present():
		return contradiction("--session", "an experiment")
	case !c.Args().Present():
		find = e.givenSession
	}
	gate, sessions, err := find(c)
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
	result := struct {
		output.Outcome
		Gates []gateResult `json:"gates"`
	}{}
	var failure error
	for _, session := range sessions {
		decision, err := gate.Decide(c.Context, session)
		if err != nil {
			return err
		}
		if !decision.Allowed {
			failure = exitcode.New("replay_blocked", "replay is blocked").WithHint("see the reason that each gate gives")
		}
		result.Gates = append(result.Gates, gateResult{session.ID, len(session.Tasks), decision})
	}
	result.Outcome = output.OutcomeOf(failure)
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

func (e *env) storedSessions(c *cli.Context) (gate memory.Gate, sessions []*memory.Session, err error) {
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
	for _, chain := range plan.Memory.Chains {
		session, err := plan.Learned(c.Context, store, chain)
		if err != nil {
			return gate, nil, err
		}
		sessions = append(sessions, session)
	}
	return plan.Memory.Gate, sessions, nil
}

// givenSession returns the session of --session, or else an empty one.
func (e *env) givenSession(c *cli.Context) (gate memory.Gate, sessions []*memory.Session, err error) {
	gate, session := memory.Gate{Root: e.project.Root}, &memory.Session{}
	if c.IsSet("session") {
		if session, err = memory.ReadSession(c.String("session")); err != nil {
			return gate, nil, err
		}
	}
	if ref := session.Plugin.ID; ref != "" {
		registry, err := e.registry()
		if err != nil {
			return gate, nil, err
		}
		if session.Plugin.Version != "" {
			ref += "@" + session.Plugin.Version
		}
		if gate.Plugin, err = registry.Plugins.Find(ref); err != nil {
			return gate, nil, err
		}
	}
	return gate, []*memory.Session{session}, nil
}
