package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/project/bundled"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/draft"
)

// addTask writes a task, unless the project's descriptors rule it out.
func addTask(c *cli.Context, e *env, d task.Draft) (*task.Task, error) {
	if err := ensureProject(c, e); err != nil {
		return nil, err
	}
	registry, err := e.registry()
	if err != nil {
		return nil, err
	}
	return d.WriteValid(e.project, registry)
}

// ensureProject makes the root a project if it is none yet, without the examples.
func ensureProject(c *cli.Context, e *env) error {
	if e.project.Need(e.project.Paths.Descriptors) == nil {
		return nil
	}
	e.console.Notef("creating a project in %s", e.project.Root)
	if _, err := installBundled(e, bundled.Options{NoExamples: true}); err != nil {
		return err
	}
	_, err := e.createHistory(c)
	return err
}

func testRunFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name: "test-command", DefaultText: "detected",
			Usage: "run the tests with `COMMAND`; {report} is the JUnit XML that it writes, and {tests} the " +
				"hidden test files",
		},
		&cli.StringSliceFlag{
			Name: "setup", DefaultText: "detected", Usage: "install the dependencies with `COMMAND` (repeatable)",
		},
	}
}

func testRunOptions(c *cli.Context) (draft.Options, error) {
	options := draft.Options{TestCommand: c.String("test-command")}
	if c.IsSet("setup") {
		options.Setup = append([]string{},
			slices.DeleteFunc(c.StringSlice("setup"), func(command string) bool { return command == "" })...)
	}
	return options, options.Check()
}
