package compile

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// What Copilot's cloud agent demands of its setup workflow.
const (
	setupJob        = "copilot-setup-steps"
	maxSetupMinutes = 59
)

var setupJobKeys = []string{"runs-on", "permissions", "services", "snapshot", "timeout-minutes", "steps"}

// SetupSteps is the verdict on Copilot's setup workflow.
type SetupSteps struct {
	Present  bool     `json:"present"`
	OK       bool     `json:"ok"`
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`
}

// CheckSetupSteps validates Copilot's setup workflow. A missing one is fine.
func CheckSetupSteps(p *plan.Plan) SetupSteps {
	steps := SetupSteps{Present: p.Exists(target.CopilotWorkflow)}
	if steps.Present {
		steps.check(p)
	}
	steps.OK = len(steps.Errors) == 0
	return steps
}

func (s *SetupSteps) check(p *plan.Plan) {
	text, err := p.Text(target.CopilotWorkflow)
	var workflow *yamlfile.Node
	if err == nil {
		workflow, err = yamlfile.ParseOne(target.CopilotWorkflow, text)
	}
	if err != nil {
		s.Errors = append(s.Errors, err.Error())
		return
	}
	job := workflow.Exact("jobs", setupJob)
	if job == nil {
		s.Errors = append(s.Errors, fmt.Sprintf("%s: there is no job named %s", target.CopilotWorkflow, setupJob))
		return
	}
	if job.Exact("runs-on") == nil {
		s.Errors = append(s.Errors, job.Errorf("the job has no runs-on").Error())
	}
	if timeout := job.Exact("timeout-minutes"); timeout != nil {
		if minutes, err := strconv.Atoi(timeout.Text); err == nil && minutes > maxSetupMinutes {
			s.Errors = append(s.Errors, timeout.Errorf("timeout-minutes may be %d at most", maxSetupMinutes).Error())
		}
	}
	if job.Exact("steps") == nil {
		s.Warnings = append(s.Warnings, job.Errorf("the job has no steps").Error())
	}
	for _, key := range job.Keys() {
		if !slices.Contains(setupJobKeys, key.Text) {
			s.Warnings = append(s.Warnings, key.Errorf("Copilot ignores the key %q", key.Text).Error())
		}
	}
}
