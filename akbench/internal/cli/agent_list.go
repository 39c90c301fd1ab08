package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
)

func agentListCommand() *cli.Command {
	return &cli.Command{
		Name:      "list",
		Usage:     "list the agents, and whether each is installed and has a credential",
		UsageText: "akbench agent list",
		Flags:     []cli.Flag{cliapp.JSONFlag()},
		Action:    action(runAgentList),
	}
}

type agentSummary struct {
	ID        string `json:"id"`
	Version   string `json:"version"`
	Title     string `json:"title"`
	Adapter   string `json:"adapter"`
	Control   bool   `json:"control"`
	Installed bool   `json:"installed"`
	// Problem is what keeps the agent from running in direct mode.
	Problem *output.Problem `json:"problem"`

	err error
}

// summarizeAgent starts no program. The agent is nil if its descriptor is at fault.
func summarizeAgent(p *project.Project, d *descriptor.Agent, box sandbox.Sandbox) (agentSummary, *agents.Instance) {
	summary := agentSummary{ID: d.ID, Version: d.Version, Title: d.Title, Adapter: string(d.Adapter)}
	a, err := agents.New(p, d, nil)
	if err != nil {
		summary.Problem, summary.err = output.ProblemOf(err), err
		return summary, nil
	}
	summary.Control = a.Control()
	if err = a.Installed(box); err == nil {
		summary.Installed, err = true, a.MissingCredential()
	}
	if err != nil {
		summary.Problem, summary.err = output.ProblemOf(err), err
	}
	return summary, a
}

func (s agentSummary) status() output.Styled {
	switch {
	case s.Control && s.Problem == nil:
		return output.Dim("control")
	case s.Adapter == string(descriptor.HTTPAdapter):
		return output.Dim("service")
	case s.Problem == nil:
		return output.Green("ready")
	case errors.Is(s.err, driver.ErrNoCredential):
		return output.Yellow("no credential")
	case errors.Is(s.err, driver.ErrNotInstalled):
		return output.Yellow("not installed")
	default:
		return output.Red("invalid")
	}
}

func runAgentList(c *cli.Context, e *env) error {
	registry, err := e.registry()
	if err != nil {
		return err
	}
	var result struct {
		Agents []agentSummary `json:"agents"`
	}
	box := host.Unconfined()
	for _, d := range registry.Agents.All() {
		summary, _ := summarizeAgent(e.project, d, box)
		result.Agents = append(result.Agents, summary)
	}
	return cliapp.Render(c, result, func(out *output.Console) {
		table := output.NewTable("AGENT", "VERSION", "ADAPTER", "STATUS", "TITLE")
		for _, a := range result.Agents {
			table.Add(a.ID, a.Version, a.Adapter, a.status(), a.Title)
		}
		out.Table(table)
		out.Notef(`"akbench agent inspect AGENT" shows its parameters, and what it lacks`)
	})
}
