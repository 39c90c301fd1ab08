package loading

import (
	"fmt"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// Size is what the repository puts into every prompt of one agent, before and after a plan.
type Size struct {
	Agent  string `json:"agent"`
	Name   string `json:"name"`
	Before int    `json:"beforeBytes"`
	After  int    `json:"afterBytes"`
	// Budget is the most that the configuration allows, if it says.
	Budget *int `json:"budgetBytes"`
}

// Sizes measures each agent that a plan compiles for. The plan must not have been applied yet.
func Sizes(p *plan.Plan) ([]Size, error) {
	unchanged, err := plan.Open(p.Root())
	if err != nil {
		return nil, err
	}
	return measure(p, NewSurvey(unchanged), func(source.Config) bool { return true })
}

// CheckBudget fails if an agent's prompts would be larger than the configuration allows.
func CheckBudget(p *plan.Plan) error {
	sizes, err := measure(p, nil, func(config source.Config) bool { return config.Budget != nil })
	if err != nil {
		return err
	}
	var over []string
	for _, size := range sizes {
		if size.IsOver() {
			over = append(over, fmt.Sprintf("%s loads %s on every prompt, %s past its budget", size.Agent,
				textfile.Size(int64(size.After)), textfile.Size(int64(size.After-*size.Budget))))
		}
	}
	if len(over) == 0 {
		return nil
	}
	return exitcode.New("over_budget", "%s", strings.Join(over, "; ")).
		WithHint(`"agentrig explain" shows where the bytes are; give a rule globs or targets, or raise budget in %s`,
			source.ConfigFile)
}

// IsOver reports whether the agent ends up past its budget.
func (s Size) IsOver() bool { return s.Budget != nil && s.After > *s.Budget }

func measure(p *plan.Plan, before *Survey, wanted func(source.Config) bool) ([]Size, error) {
	config, err := source.LoadConfig(p)
	if err != nil || p.IsPersonal() || !wanted(config) {
		return nil, err
	}
	agents, err := target.Configured(p, config.Targets)
	if err != nil {
		return nil, err
	}
	sizes := make([]Size, len(agents))
	for i, agent := range agents {
		sizes[i] = Size{Agent: agent.ID, Name: agent.Name, Budget: config.BudgetOf(agent.ID)}
	}
	var group sync.WaitGroup
	if before != nil { // it has a plan of its own
		group.Go(func() {
			for i, agent := range agents {
				sizes[i].Before = before.shared(agent)
			}
		})
	}
	after := NewSurvey(p)
	for i, agent := range agents {
		sizes[i].After = after.shared(agent)
	}
	group.Wait()
	return sizes, nil
}

// shared returns the bytes of every prompt that are the same for the whole team.
func (s *Survey) shared(agent *target.Target) int {
	context := s.For(agent, "")
	return context.AlwaysBytes - context.PersonalBytes
}
