package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/task/draft"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/importer"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/importer/harbor"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func datasetImportCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "make tasks from a public task set",
		ArgsUsage: "FORMAT SOURCE",
		Description: "FORMAT is harbor, for a task in Harbor's format or a folder of them; polyglot, for a checkout of\n" +
			"Aider-AI/polyglot-benchmark; or swe-bench, for a JSONL or JSON file of instances.\n" +
			"Nothing from the source is executed. Exits 1 if any task is refused.",
		UsageText: `akbench dataset import harbor ../skillsbench/tasks
akbench dataset import polyglot ../polyglot-benchmark --language go
akbench dataset import swe-bench instances.jsonl --repo ../flask --test-command "python -m pytest"`,
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "build", Usage: "harbor: build each task's Dockerfile, even if it names a prebuilt image"},
			&cli.BoolFlag{Name: "image", Usage: "swe-bench: run each instance in its own container image, with no clone"},
			&cli.StringSliceFlag{Name: "language", Usage: "polyglot: only this `LANGUAGE` (repeatable)"},
			&cli.StringSliceFlag{
				Name: "repo", Usage: "swe-bench: a local clone, in `DIR`, of the instances' repository (repeatable)",
			},
			cliapp.JSONFlag(),
		}, testRunFlags()...),
		Action: action(runDatasetImport),
	}
}

func runDatasetImport(c *cli.Context, e *env) error {
	if err := e.gatherTempFiles(); err != nil {
		return err
	}
	switch format := c.Args().First(); strings.ToLower(format) {
	case "harbor":
		if err := refuseFlags(c, format, "repo", "test-command", "setup", "language", "image"); err != nil {
			return err
		}
		items, err := importer.Harbor(c.Args().Get(1), harbor.Options{Build: c.Bool("build")})
		if err != nil {
			return err
		}
		return importItems(c, e, items)
	case "polyglot":
		if err := refuseFlags(c, format, "repo", "test-command", "setup", "build", "image"); err != nil {
			return err
		}
		items, err := importer.Polyglot(c.Context, c.Args().Get(1), c.StringSlice("language"))
		if err != nil {
			return err
		}
		return importItems(c, e, items)
	case "swe-bench":
		return importSWEBench(c, e)
	default:
		return exitcode.Unknown("format", format, []string{"harbor", "polyglot", "swe-bench"}).
			WithStatus(exitcode.WrongUsage)
	}
}

func importSWEBench(c *cli.Context, e *env) (err error) {
	if err := refuseFlags(c, "swe-bench", "language", "build"); err != nil {
		return err
	}
	set := importer.SWEBench{File: c.Args().Get(1), InImage: c.Bool("image")}
	if set.InImage {
		if err := refuseFlags(c, "--image", "repo", "test-command", "setup"); err != nil {
			return err
		}
	} else if !c.IsSet("repo") {
		return exitcode.Usage("instances hold no code").
			WithHint("name a local clone of their repository with --repo, or use their images with --image")
	}
	if set.Options, err = testRunOptions(c); err != nil {
		return err
	}
	for _, dir := range c.StringSlice("repo") {
		clone, err := draft.OpenRepo(c.Context, dir)
		if err != nil {
			return err
		}
		defer clone.Close()
		set.Clones = append(set.Clones, clone)
	}
	items, err := set.Items()
	if err != nil {
		return err
	}
	return importItems(c, e, items)
}

func importItems(c *cli.Context, e *env, items []importer.Item) error {
	if err := ensureProject(c, e); err != nil {
		return err
	}
	progress := e.console.Progress()
	result, err := importer.Import(c.Context, e.project, items, progress.Update)
	progress.Done()
	if err != nil {
		return err
	}
	failure := result.Err()
	document := struct {
		output.Outcome
		*importer.Result
	}{output.OutcomeOf(failure), result}
	return cliapp.Finish(c, document, failure, func(out *output.Console) {
		for _, r := range result.Refused {
			out.Printf("%s %s: %s\n        %s\n", output.Red("refused"), output.CleanLine(r.Name), r.Message,
				output.Dim(r.Hint))
		}
		for _, note := range result.Notes {
			tasks := strings.Join(note.Tasks, ", ")
			if len(note.Tasks) > 5 {
				tasks = output.Count(len(note.Tasks), "task")
			}
			out.Printf("%s %s: %s\n", output.Yellow("note   "), tasks, note.Message)
		}
		out.Printf("Imported %s; %d already present, %d refused.\n", output.Count(len(result.Imported), "task"),
			len(result.Present), len(result.Refused))
		if len(result.Imported) > 0 {
			out.Printf("Next: \"akbench dataset validate --verify\" proves which of them are sound.\n")
		}
	})
}
