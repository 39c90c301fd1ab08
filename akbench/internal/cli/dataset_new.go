package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/draft"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func datasetNewCommand() *cli.Command {
	return &cli.Command{
		Name:      "new",
		Usage:     "make one task from a commit, uncommitted work or a folder",
		ArgsUsage: "ID",
		Description: "The change's tests become the hidden tests, and the rest of it the solution. The test runner is\n" +
			"detected for Go, pytest, node:test, Jest and Vitest. Your files are only read.",
		UsageText: `akbench dataset new retry-limit --commit HEAD --repo ../service
akbench dataset new retry-limit --diff --repo ../service --prompt "Stop retrying after five attempts."
akbench dataset new parser --from stub --solved finished --prompt-file task.md`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "commit", Usage: "start from the parent of `REVISION`, which solves the task"},
			&cli.BoolFlag{Name: "diff", Usage: "start from HEAD; the uncommitted changes solve the task"},
			&cli.StringFlag{Name: "repo", Value: ".", Usage: "with --commit or --diff: the repository in `DIR`"},
			&cli.StringFlag{Name: "from", Usage: "start from a copy of the folder `DIR`"},
			&cli.StringFlag{Name: "solved", Usage: "with --from: the same code, solved, in `DIR`"},
			&cli.StringFlag{Name: "prompt", Usage: "tell the agent `TEXT`", DefaultText: "a commit's message"},
			&cli.StringFlag{Name: "prompt-file", Usage: "read the prompt from `FILE`"},
			&cli.StringFlag{Name: "category", Value: "new_feature", Usage: "file the task under `CATEGORY`"},
			&cli.StringFlag{Name: "difficulty", Value: "medium", Usage: "give the task this `DIFFICULTY`"},
			cliapp.JSONFlag(),
		}, testRunFlags()...),
		Action: action(runDatasetNew),
	}
}

func runDatasetNew(c *cli.Context, e *env) error {
	if err := cmp.Or(checkNewFlags(c), e.gatherTempFiles()); err != nil {
		return err
	}
	options, err := testRunOptions(c)
	if err != nil {
		return err
	}
	prompt := c.String("prompt")
	if c.IsSet("prompt-file") {
		if prompt, err = textfile.Read(c.String("prompt-file"), task.MaxPromptSize); err != nil {
			return err
		}
	}
	origin := draft.Origin{
		Repo: c.String("repo"), Commit: c.String("commit"), From: c.String("from"), Solved: c.String("solved"),
		Without: e.project.OwnPaths(),
	}
	d, err := origin.Draft(c.Context, prompt, options)
	if err != nil {
		return err
	}
	d.Name(c.Args().First())
	d.Category, d.Difficulty = c.String("category"), descriptor.Difficulty(c.String("difficulty"))
	t, err := addTask(c, e, d)
	if err != nil {
		return err
	}
	return cliapp.Render(c, summarizeTask(t), func(out *output.Console) {
		out.Printf("%s %s\n", output.Green("Wrote"), e.project.Rel(t.Dir))
		var table output.Table
		table.Add("  hidden", output.Count(len(d.Hidden), "file"))
		table.Add("  solution", yesNo(t.HasSolution()))
		table.Add("  tests", strings.Join(t.EvaluatorInputs[t.Evaluators[0]].Command, " "))
		for _, command := range t.Commands() {
			table.Add("  setup", command)
		}
		out.Table(&table)
		out.Printf(
			"\nNext: check that %s states all that the tests demand, then run \"akbench dataset validate "+
				"--verify %s\".\n", task.PromptFile, t.ID)
	})
}

func checkNewFlags(c *cli.Context) error {
	origins := slices.DeleteFunc([]string{"commit", "diff", "from"}, func(name string) bool { return !c.IsSet(name) })
	switch {
	case len(origins) != 1:
		return exitcode.Usage("a task has one origin").WithHint("give one of --commit REVISION, --diff and --from DIR")
	case origins[0] != "diff" && c.String(origins[0]) == "":
		return exitcode.Usage("--%s is empty", origins[0]).
			WithHint("give one of --commit REVISION, --diff and --from DIR")
	case c.IsSet("prompt") && c.IsSet("prompt-file"):
		return refuseFlags(c, "--prompt-file", "prompt")
	case origins[0] == "from":
		return refuseFlags(c, "--from", "repo")
	default:
		return refuseFlags(c, "--"+origins[0], "solved")
	}
}
