// Package cli is akbench's command line. Each command has one file, which reads
// the flags, calls a package and renders the result.
package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/shared/cliapp"
)

// App returns the command tree.
func App() *cliapp.App {
	return &cliapp.App{
		Name:  "akbench",
		Usage: "measure which coding agent, model or instruction really helps",
		Examples: `akbench init
akbench dataset list
akbench run single invoice-split-001 --agent reference`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "config", Aliases: []string{
				"c",
			}, Usage: "read the configuration from `FILE` (or set AKBENCH_CONFIG)"},
			&cli.StringFlag{Name: "project-root", Usage: "use the project in `DIR` (or set AKBENCH_HOME)"},
			&cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Usage: "log at DEBUG, and show the agent's steps"},
			&cli.BoolFlag{Name: "quiet", Aliases: []string{"q"}, Usage: "print only results and errors"},
		},
		Commands: []*cli.Command{
			initCommand(),
			doctorCommand(),
			group("config", "show and check the configuration",
				configShowCommand(),
				configValidateCommand(),
			),
			group("descriptor", "show and check the descriptors",
				descriptorListCommand(),
				descriptorShowCommand(),
				descriptorValidateCommand(),
			),
			group("category", "show the categories of task",
				categoryListCommand(),
			),
			group("dataset", "show, check and make tasks",
				datasetListCommand(),
				datasetShowCommand(),
				datasetValidateCommand(),
				datasetReviewCommand(),
				datasetPrepareCommand(),
				datasetMineCommand(),
				datasetNewCommand(),
				datasetImportCommand(),
			),
			group("agent", "show the agents, and run one without grading",
				agentListCommand(),
				agentInspectCommand(),
				agentRunCommand(),
			),
			group("runtime", "show and check the model servers",
				runtimeListCommand(),
				runtimeHealthCommand(),
				runtimeModelsCommand(),
				runtimeConfigCommand(),
				runtimeStateCommand(),
			),
			group("evaluate", "grade work that was done elsewhere, or test a judge",
				evaluateTaskCommand(),
				evaluateJudgeCommand(),
			),
			group("run", "run and grade one attempt",
				runSingleCommand(),
			),
			group("experiment", "compare agents, models and plugins over many tasks",
				experimentNewCommand(),
				experimentListCommand(),
				experimentValidateCommand(),
				experimentPlanCommand(),
				experimentRunCommand(),
				experimentResumeCommand(),
				experimentCancelCommand(),
				experimentRegradeCommand(),
				experimentCompareCommand(),
			),
			improveCommand(),
			group("history", "read and check what was recorded",
				historyExperimentsCommand(),
				historyRunsCommand(),
				historyShowCommand(),
				historyMetricsCommand(),
				historyVerifyCommand(),
				historyCopyCommand(),
				historyDeleteCommand(),
			),
			workerCommand(),
			group("plugin", "show what can be added to an agent, and whether it loads",
				pluginListCommand(),
				pluginStatusCommand(),
				pluginVerifyCommand(),
			),
			group("knowledge", "plan memory experiments, and probe what was learned",
				knowledgePlanCommand(),
				knowledgeReadinessCommand(),
			),
			group("metrics", "show what can be measured, and measure runs",
				metricsCatalogCommand(),
				metricsRunCommand(),
			),
			group("report", "write the history as HTML pages",
				reportAllCommand(),
				reportExperimentCommand(),
				reportTaskCommand(),
			),
			group("export", "write results out for others",
				exportExperimentCommand(),
			),
			versionCommand(),
		},
	}
}

func group(name, usage string, commands ...*cli.Command) *cli.Command {
	return &cli.Command{Name: name, Usage: usage, Subcommands: commands}
}
