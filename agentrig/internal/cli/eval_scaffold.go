package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func evalScaffold(c *cli.Context, root string) error {
	count := c.Int("scaffold-count")
	if count < 1 {
		return exitcode.Usage("--scaffold-count must be 1 or more").WithHint("leave it out for the default")
	}
	result, err := draft(c, root, count)
	if err != nil {
		return err
	}
	if err := result.Save(c.Context, root); err != nil {
		return err
	}
	var failure error
	if len(result.Invalid) > 0 || len(result.Validated) < count {
		failure = exitcode.New("invalid_drafts", "kept %d of the %d asked for, and threw away %d",
			len(result.Validated), count, len(result.Invalid)).
			WithHint(`run "agentrig eval --scaffold" again for more`)
	}
	return cliapp.Finish(c, struct {
		output.Outcome
		*eval.Drafts
	}{output.OutcomeOf(failure), result}, failure, func(out *output.Console) {
		for _, invalid := range result.Invalid {
			out.Printf("%s %s: %s\n", output.Red("thrown away"), invalid.ID, invalid.Reason)
		}
		for _, id := range result.Validated {
			out.Printf("%s %s/%s\n", output.Green("kept"), evaldir.Scenarios, id)
		}
		if len(result.Validated) > 0 {
			out.Printf("Read them, then run \"agentrig eval --compare\".\n")
		}
	})
}

func draft(c *cli.Context, root string, count int) (*eval.Drafts, error) {
	r, err := evaldir.LoadRubric(root)
	if err != nil {
		return nil, err
	}
	doing := newActivity(c)
	defer doing.end()
	options, err := agentOptions(c, root, doing)
	if err != nil {
		return nil, err
	}
	agent, err := options.StartProducer(c.Context)
	if err != nil {
		return nil, err
	}
	doing.console.Notef("drafting %s with %s", output.Count(count, "scenario"), agent)
	doing.begin(0, 0, "drafting")
	return eval.Drafter{Root: root, Rubric: r, Agent: agent, Box: options.Settings.Box}.Draft(c.Context, count)
}
