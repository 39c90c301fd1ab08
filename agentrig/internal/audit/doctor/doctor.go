// Package doctor checks the health of a harness and of the tools around it. It spends no tokens.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit"
	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/lint"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/judge"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/provider"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source/validate"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Options are the choices for one examination.
type Options struct {
	Version   string // of this program
	SkipAgent bool
	NoSandbox bool
}

// A Report is the health of one repository.
type Report struct {
	Installed           bool                    `json:"installed"`
	KnowledgeVersion    *string                 `json:"knowledgeVersion"`
	InstallCompleteness *float64                `json:"installCompleteness"`
	QualityProbes       *float64                `json:"qualityProbes"`
	Findings            lint.Findings           `json:"findings"`
	SetupSteps          validate.SetupSteps     `json:"setupSteps"`
	Agent               Agent                   `json:"agent"`
	Calibration         judge.CalibrationStatus `json:"calibration"`
	Install             Install                 `json:"install"`
	Validation          validate.Report         `json:"validation"`

	auditErr error
}

// Agent says whether the provider is ready.
type Agent struct {
	Provider string `json:"provider"`
	// OK is nil if the check was skipped.
	OK     *bool  `json:"ok"`
	Detail string `json:"detail"`

	err error
}

// Examine checks the repository at root.
func Examine(ctx context.Context, root string, o Options) (*Report, error) {
	r := &Report{Agent: Agent{Detail: "not checked"}}
	var slow sync.WaitGroup
	slow.Go(func() { r.Install = provenance(ctx, o.Version) })
	if !o.SkipAgent {
		slow.Go(func() { r.Agent = checkAgent(ctx, root, o.NoSandbox) })
	}
	err := r.examineFiles(ctx, root)
	slow.Wait()
	return r, cmp.Or(ctx.Err(), err)
}

func (r *Report) examineFiles(ctx context.Context, root string) error {
	p, err := plan.Open(root)
	if err != nil {
		return err
	}
	st, err := state.Load(p)
	if err != nil {
		return err
	}
	if r.Installed = st.IsInstalled(); r.Installed {
		r.KnowledgeVersion = &st.KnowledgeVersion
	}
	r.SetupSteps = validate.CheckSetupSteps(p)
	// A broken configuration stops the audit, and the rest is still worth knowing.
	var scores *audit.Report
	if scores, r.auditErr = audit.Run(ctx, root); r.auditErr == nil {
		r.InstallCompleteness, r.QualityProbes, r.Findings = scores.HarnessScore, scores.QualityScore, scores.Findings
		r.Validation = scores.Validation
	} else {
		r.Validation = validate.Check(p)
	}
	r.Calibration, err = evaldir.LoadCalibrationStatus(root)
	return err
}

func checkAgent(ctx context.Context, root string, noSandbox bool) Agent {
	chosen, err := provider.Choose()
	var settings provider.Settings
	if err == nil {
		settings.Box, err = provider.Sandbox(ctx, root, noSandbox)
	}
	var agent *provider.Agent
	if err == nil {
		agent, err = chosen.Start(ctx, "", settings)
	}
	if err != nil {
		return Agent{chosen.Name, new(false), err.Error(), err}
	}
	detail := fmt.Sprintf("version %s starts (sandbox: %s) and has a credential, which was not sent", agent.Version,
		settings.Box.Kind())
	if chosen.Notice != "" {
		detail += "; " + chosen.Notice
	}
	return Agent{chosen.Name, new(true), detail, nil}
}

// Err returns the first problem that makes the harness unhealthy. Scores never do.
func (r *Report) Err() error {
	if !r.Installed {
		return exitcode.New("not_installed", "no harness is installed").WithHint(`install one with "agentrig init"`)
	}
	if err := cmp.Or(r.Validation.Err(), r.auditErr, evaldir.CalibrationError(r.Calibration)); err != nil ||
		r.Agent.err == nil {
		return err
	}
	cause := exitcode.Describe(r.Agent.err)
	return exitcode.New(cause.Code, "%w", r.Agent.err).
		WithHint("%s; or leave the provider out with --skip-agent", cause.Hint)
}
