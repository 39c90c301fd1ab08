// Package dashboard gathers the state of a harness, and renders it as one page.
// It only reads: no code of the repository is run.
package dashboard

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit"
	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/lint"
	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/usage"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/results"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript/saved"
)

// DefaultFile is where the page goes, from the root of the repository.
const DefaultFile = ".agentrig/dashboard/dashboard.html"

// A Dashboard is the state of one repository's harness.
type Dashboard struct {
	GeneratedAt         string                 `json:"generatedAt"`
	Repo                string                 `json:"repo"`
	Installed           bool                   `json:"installed"`
	InstallCompleteness *float64               `json:"installCompleteness"`
	QualityProbes       *float64               `json:"qualityProbes"`
	Principles          []audit.PrincipleScore `json:"principles"`
	FailedChecks        []audit.Result         `json:"failedChecks"`
	Findings            lint.Findings          `json:"findings"`
	Roster              []Role                 `json:"roster"`
	Overheads           []lint.Overhead        `json:"loads"`
	Usage               *usage.Report          `json:"usage"`
	Tasks               Tasks                  `json:"tasks"`
	Evals               results.Report         `json:"evals"`
	// Comparison is nil until a variant and the baseline have both run.
	Comparison *results.Comparison `json:"comparison"`
	Limits     map[string]any      `json:"limits"`
	// Warnings names the files that could not be read.
	Warnings []string `json:"warnings"`
}

// A Role is one member of the roster.
type Role struct {
	Role  string `json:"role"`
	Model string `json:"model"`
	Tier  string `json:"tier"`
}

// Gather reads the repository at root and its sessions under home. With withTasks, it asks GitHub.
func Gather(ctx context.Context, root, home string, withTasks bool, now time.Time) (*Dashboard, error) {
	var (
		d     = &Dashboard{GeneratedAt: state.Timestamp(now), Repo: filepath.Base(root), Limits: map[string]any{}}
		group errgroup.Group
	)
	group.Go(func() (err error) {
		d.Usage, err = usage.Measure(ctx, saved.Query{Home: home, Root: root})
		return err
	})
	group.Go(func() error {
		p, err := plan.Open(root)
		if err = cmp.Or(err, d.readEvals(root)); err == nil {
			d.readRoster(p)
		}
		return err
	})
	report, err := audit.Run(ctx, root)
	if err := cmp.Or(err, group.Wait()); err != nil {
		return nil, err
	}
	d.Installed, d.InstallCompleteness, d.QualityProbes = report.Installed, report.HarnessScore, report.QualityScore
	d.Principles, d.FailedChecks = report.ByPrinciple, report.Shortfalls()
	d.Findings, d.Overheads, d.Tasks = report.Findings, report.Overheads, noTasks("skipped by --no-tasks")

	machine, err := report.StateMachine()
	if err != nil && d.Installed {
		d.Warnings = append(d.Warnings, err.Error())
	}
	for name, value := range machine.Limits {
		d.Limits[name] = value.Value()
	}
	if withTasks {
		d.Tasks = fetchTasks(ctx, root, machine)
	}
	return d, ctx.Err()
}

func (d *Dashboard) readEvals(root string) error {
	records, skipped, err := results.Load(root)
	if err != nil {
		return err
	}
	d.Evals, d.Warnings = results.NewReport(records), skipped
	d.Comparison, _ = results.Compare(records, results.Baseline) // often there is nothing to compare
	return nil
}

func (d *Dashboard) readRoster(p *plan.Plan) {
	roles, problems := source.Roles(p)
	for _, role := range roles {
		d.Roster = append(d.Roster, Role{role.Name, role.Model, role.Tier})
	}
	for _, problem := range problems {
		d.Warnings = append(d.Warnings, problem.Err.Error())
	}
}
