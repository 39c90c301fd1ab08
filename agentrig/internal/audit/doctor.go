package audit

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/lint"
	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/provider"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/judge"
)

// DoctorOptions are the choices for one run of Doctor.
type DoctorOptions struct {
	Version   string // of this program
	SkipAgent bool
	NoSandbox bool
}

// Health is the state of a harness and of the tools around it.
type Health struct {
	Installed           bool                    `json:"installed"`
	KnowledgeVersion    *string                 `json:"knowledgeVersion"`
	InstallCompleteness *float64                `json:"installCompleteness"`
	QualityProbes       *float64                `json:"qualityProbes"`
	Findings            lint.Findings           `json:"findings"`
	SetupSteps          compile.SetupSteps      `json:"setupSteps"`
	Agent               AgentCheck              `json:"agent"`
	Calibration         judge.CalibrationStatus `json:"calibration"`
	Install             Provenance              `json:"install"`
	Validation          install.Validation      `json:"validation"`

	auditErr error
}

// AgentCheck says whether the provider is ready.
type AgentCheck struct {
	Provider string `json:"provider"`
	// OK is nil if the check was skipped.
	OK     *bool  `json:"ok"`
	Detail string `json:"detail"`

	err error
}

// Doctor checks the repository at root. It spends no tokens.
func Doctor(ctx context.Context, root string, o DoctorOptions) (*Health, error) {
	h := &Health{Agent: AgentCheck{Detail: "not checked"}}
	var slow sync.WaitGroup
	slow.Go(func() { h.Install = provenance(ctx, o.Version) })
	if !o.SkipAgent {
		slow.Go(func() { h.Agent = checkAgent(ctx, root, o.NoSandbox) })
	}
	err := h.examineFiles(ctx, root)
	slow.Wait()
	return h, cmp.Or(ctx.Err(), err)
}

func (h *Health) examineFiles(ctx context.Context, root string) error {
	p, err := plan.Open(root)
	if err != nil {
		return err
	}
	st, err := state.Load(p)
	if err != nil {
		return err
	}
	if h.Installed = st.IsInstalled(); h.Installed {
		h.KnowledgeVersion = &st.KnowledgeVersion
	}
	h.SetupSteps = compile.CheckSetupSteps(p)
	// A broken configuration stops the audit, and the rest is still worth knowing.
	var scores *Report
	if scores, h.auditErr = Run(ctx, root); h.auditErr == nil {
		h.InstallCompleteness, h.QualityProbes, h.Findings = scores.HarnessScore, scores.QualityScore, scores.Findings
		h.Validation = scores.Validation
	} else {
		h.Validation = install.Validate(p)
	}
	h.Calibration, err = evaldir.LoadCalibrationStatus(root)
	return err
}

func checkAgent(ctx context.Context, root string, noSandbox bool) AgentCheck {
	chosen, err := provider.Choose()
	var settings provider.Settings
	if err == nil {
		settings.Box, err = provider.Sandbox(ctx, root, noSandbox)
	}
	var agent *provider.Runner
	if err == nil {
		agent, err = chosen.Start(ctx, "", settings)
	}
	if err != nil {
		return AgentCheck{chosen.Name, new(false), err.Error(), err}
	}
	detail := fmt.Sprintf("version %s starts (sandbox: %s) and has a credential, which was not sent", agent.Version,
		settings.Box.Name())
	if chosen.Notice != "" {
		detail += "; " + chosen.Notice
	}
	return AgentCheck{chosen.Name, new(true), detail, nil}
}

// Err returns the first problem that makes the harness unhealthy. Scores never do.
func (h *Health) Err() error {
	if !h.Installed {
		return exitcode.New("not_installed", "no harness is installed").WithHint(`install one with "agentrig init"`)
	}
	if err := cmp.Or(h.Validation.Err(), h.auditErr, evaldir.CalibrationError(h.Calibration)); err != nil ||
		h.Agent.err == nil {
		return err
	}
	cause := exitcode.Describe(h.Agent.err)
	return exitcode.New(cause.Code, "%w", h.Agent.err).
		WithHint("%s; or leave the provider out with --skip-agent", cause.Hint)
}
