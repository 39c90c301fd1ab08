package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
)

func agentInspectCommand() *cli.Command {
	return &cli.Command{
		Name:      "inspect",
		Usage:     "show an agent's version, parameters and capabilities, and what it lacks",
		ArgsUsage: "AGENT",
		UsageText: "akbench agent inspect claude-code",
		Flags:     []cli.Flag{cliapp.JSONFlag()},
		Action:    action(runAgentInspect),
	}
}

type agentDetail struct {
	agentSummary
	ProgramVersion string            `json:"program_version"`
	Protocols      []driver.Protocol `json:"protocols"`
	Hosts          []string          `json:"hosts"`
	OpenNetwork    bool              `json:"open_network"`

	Controllable  []string                         `json:"controllable_parameters"`
	Parameters    map[string]descriptor.Parameter  `json:"configuration_schema"`
	Capabilities  map[string]descriptor.Capability `json:"capabilities"`
	Observability descriptor.Observability         `json:"observability"`
	Notes         string                           `json:"notes"`
}

func runAgentInspect(c *cli.Context, e *env) error {
	registry, err := e.registry()
	if err != nil {
		return err
	}
	d, err := registry.Agents.Find(c.Args().First())
	if err != nil {
		return err
	}
	box := host.Unconfined() // it only asks the user's own program for its version
	summary, a := summarizeAgent(e.project, d, box)
	detail := agentDetail{
		agentSummary: summary, OpenNetwork: d.Network == "open",
		Parameters: d.Parameters, Capabilities: d.Capabilities, Observability: d.Observability, Notes: d.Notes,
	}
	for _, name := range slices.Sorted(maps.Keys(d.Parameters)) {
		if d.Parameters[name].Controllable {
			detail.Controllable = append(detail.Controllable, name)
		}
	}
	if summary.Installed {
		detail.Protocols, detail.Hosts = a.Protocols(), a.Hosts()
		if detail.ProgramVersion, err = a.Version(c.Context, box); err != nil {
			detail.Problem, detail.err = output.ProblemOf(err), err
		}
	}
	return cliapp.Render(c, detail, detail.print)
}

func (d agentDetail) print(out *output.Console) {
	out.Printf("%s  %s\n", output.Bold(d.ID+"@"+d.Version), d.Title)
	var facts output.Table
	facts.Add("adapter", d.Adapter)
	facts.Add("status", d.status())
	if d.Problem != nil {
		facts.Add("", d.Problem.Message)
		facts.Add("", output.Dim(d.Problem.Hint))
	}
	hosts := strings.Join(d.Hosts, ", ")
	if d.OpenNetwork {
		hosts = "any"
	}
	for _, row := range [][2]string{
		{"version", d.ProgramVersion}, {"protocols", commaList(d.Protocols)}, {"hosts", hosts}, {"notes", d.Notes},
	} {
		if row[1] != "" {
			facts.Add(row[0], row[1])
		}
	}
	out.Table(&facts)

	if len(d.Parameters) > 0 {
		table := output.NewTable("PARAMETER", "TYPE", "CONTROLLABLE", "DEFAULT", "ALLOWED")
		for _, name := range slices.Sorted(maps.Keys(d.Parameters)) {
			p := d.Parameters[name]
			table.Add(name, p.Type, yesNo(p.Controllable), cmp.Or[any](p.Default, ""), commaList(p.Allowed))
		}
		out.Printf("\n")
		out.Table(table)
	}
	if len(d.Capabilities) > 0 {
		table := output.NewTable("CAPABILITY", "STATUS")
		for _, name := range slices.Sorted(maps.Keys(d.Capabilities)) {
			table.Add(name, d.Capabilities[name])
		}
		out.Printf("\n")
		out.Table(table)
	}
}
