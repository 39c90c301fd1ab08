package audit

import (
	"os/exec"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/guard/hook"
	"github.com/rigkit-dev/rigkit/agentrig/internal/guard/native"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
)

// GuardStatus is how far a guard holds.
type GuardStatus string

// The statuses. Partly means by the agent's own rules alone, which another spelling escapes.
const (
	Enforced    GuardStatus = "enforced"
	Partly      GuardStatus = "partly"
	NotEnforced GuardStatus = "not enforced"
)

// GuardMeans is what enforces a guard.
type GuardMeans string

// The means.
const (
	ByHook       GuardMeans = "hook"
	ByNativeRule GuardMeans = "native rule"
	ByIgnoreFile GuardMeans = "ignore file"
)

// Enforcement is how the guards stand in one agent.
type Enforcement struct {
	Agent  string        `json:"agent"`
	Name   string        `json:"name"`
	Guards []GuardReport `json:"guards"`
	// Trust is what the user must do first, if anything.
	Trust string   `json:"trust"`
	Notes []string `json:"notes"`
}

// GuardReport is how one guard or hook stands.
type GuardReport struct {
	Guard  string       `json:"guard"`
	Status GuardStatus  `json:"status"`
	By     []GuardMeans `json:"by"`
	// Limit says why it falls short, if it does.
	Limit string `json:"limit"`
}

// Summary names the means and the limit.
func (g GuardReport) Summary() string {
	var parts []string
	for _, means := range g.By {
		parts = append(parts, string(means))
	}
	return strings.Trim(strings.Join(parts, ", ")+"; "+g.Limit, "; ")
}

const notCompiled = `run "agentrig compile"`

// SurveyGuards says which guards hold in each agent, going by its files as they are.
// Without guards there is nothing to report.
func SurveyGuards(p *plan.Plan, agents []*target.Target) ([]Enforcement, error) {
	guards, err := source.LoadGuards(p)
	if err != nil || guards.IsEmpty() {
		return nil, err
	}
	compiled, _ := guard.LoadCompiled(p.Root()) // the hook enforces nothing that it cannot read
	var reports []Enforcement
	for _, a := range agents {
		reports = append(reports, guardSurvey{p, a, compiled}.report(guards))
	}
	return reports, nil
}

type guardSurvey struct {
	p        *plan.Plan
	agent    *target.Target
	compiled guard.Compiled
}

func (s guardSurvey) report(guards guard.Set) Enforcement {
	report := Enforcement{Agent: s.agent.ID, Name: s.agent.Name}
	for _, deny := range guards.Deny {
		isCompiled := slices.ContainsFunc(s.compiled.Deny, func(d guard.Deny) bool { return d.String() == deny.String() })
		g := s.byHook(deny.String(), guard.BeforeTool, isCompiled)
		if s.hasNativeRule(deny) {
			g.By = append(g.By, ByNativeRule)
		}
		if s.holds(s.agent.Deny.IgnoreFile, native.IgnoreLines([]guard.Deny{deny})) {
			g.By = append(g.By, ByIgnoreFile)
		}
		if g.Status == NotEnforced && len(g.By) > 0 {
			g.Status = Partly
		}
		report.Guards = append(report.Guards, g)
	}
	for _, h := range guards.Hooks {
		isCompiled := slices.ContainsFunc(s.compiled.Hooks, func(c guard.CompiledHook) bool { return c.Same(h) })
		report.Guards = append(report.Guards, s.byHook(h.String(), h.Event, isCompiled))
	}
	if s.agent.HookFile() != "" {
		report.Trust = s.agent.Hooks.Work.Trust
	}
	if s.agent.Client == nil {
		report.Notes = append(report.Notes, "This follows its documentation, and was not tried with the real program.")
	} else if limit := s.agent.Hooks.Work.Limit; limit != "" {
		report.Notes = append(report.Notes, limit)
	}
	return report
}

func (s guardSurvey) byHook(name string, event guard.Event, isCompiled bool) GuardReport {
	if obstacle := s.obstacle(event, isCompiled); obstacle != "" {
		return GuardReport{Guard: name, Status: NotEnforced, Limit: obstacle}
	}
	g := GuardReport{Guard: name, Status: Enforced, By: []GuardMeans{ByHook}}
	switch event {
	case guard.SessionStart:
		g.Limit = s.agent.Hooks.Work.StartLimit
	case guard.Stop:
		g.Limit = s.agent.Hooks.Work.StopLimit
	default:
	}
	return g
}

// obstacle says why the hook would not act at an event, or is empty.
func (s guardSurvey) obstacle(event guard.Event, isCompiled bool) string {
	file := s.agent.HookFile()
	switch {
	case file == "":
		return "agentrig knows no hook for this agent"
	case !isCompiled, s.agent.Hooks.Plugin && !s.pluginHas(file, event):
		return notCompiled
	case !s.agent.Hooks.Plugin:
		if obstacle := s.obstacleIn(file, event); obstacle != "" {
			return obstacle
		}
	}
	if _, err := exec.LookPath(hook.Tool); err != nil {
		return "the hook needs agentrig on PATH"
	}
	return ""
}

func (s guardSurvey) pluginHas(file string, event guard.Event) bool {
	text, _ := s.p.Text(file) // what cannot be read does not run
	_, list, _ := strings.Cut(text, "const events = ")
	list, _, _ = strings.Cut(list, "\n")
	return strings.Contains(list, string(event))
}

func (s guardSurvey) obstacleIn(file string, event guard.Event) string {
	doc, err := target.ReadSettings(s.p, file)
	if err != nil {
		return file + " cannot be read"
	}
	hooks := settings.HooksIn(s.agent.Hooks, doc)
	var disabled bool
	_, _ = doc.Get([]string{"disableAllHooks"}, &disabled) // any other value disables nothing
	switch {
	case !slices.ContainsFunc(hooks.Hooks(hook.EventName(s.agent.Agent, event)),
		func(h settings.Hook) bool { return hook.IsOurs(h.Handler) }):
		return notCompiled + " with this agent among the targets"
	case hooks.Rejected() != "":
		return file + " is ignored, because it has " + hooks.Rejected()
	case disabled:
		return file + " sets disableAllHooks"
	}
	return ""
}

func (s guardSurvey) hasNativeRule(deny guard.Deny) bool {
	form, one := s.agent.Deny, []guard.Deny{deny}
	if file := s.agent.DenyFile(); file != "" {
		return s.holds(file, native.Rules(form, one))
	}
	if s.agent.DenySettings(s.p) == "" {
		return false
	}
	doc, err := target.ReadSettings(s.p, s.agent.DenySettings(s.p))
	if err != nil {
		return false
	}
	respelled := native.Lists(form, native.ReadSettings(form, doc, nil).Deny)
	found := false
	for i, list := range native.Lists(form, one) {
		for _, name := range list.Names {
			if !(*target.Setting)(&list.Setting).Has(doc, name) && !slices.Contains(respelled[i].Names, name) {
				return false
			}
			found = true
		}
	}
	return found
}

// holds reports whether there are passages, and a file has them all.
func (s guardSurvey) holds(file string, passages []string) bool {
	if file == "" || len(passages) == 0 {
		return false
	}
	text, _ := s.p.Text(file) // what cannot be read holds nothing
	return !slices.ContainsFunc(passages, func(passage string) bool {
		return !strings.Contains("\n"+text, "\n"+strings.TrimSuffix(passage, "\n")+"\n")
	})
}
