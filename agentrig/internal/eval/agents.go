package eval

import (
	"context"
	"fmt"
	"os"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/provider"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/results"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// AgentOptions are what the user asked of the producer and the judge.
type AgentOptions struct {
	Provider        provider.Provider
	ProducerModel   string
	Model           string // the general --model
	JudgeProvider   string
	JudgeModel      string
	AllowSameFamily bool
	// RoleModels holds the model of each role in .agentrig/agents.
	RoleModels map[string]string
	Settings   provider.Settings
}

// RoleModels returns the model of each role of the repository at root.
func RoleModels(root string) (map[string]string, error) {
	p, err := plan.Open(root)
	if err != nil {
		return nil, err
	}
	install.Complete(p) // for the roles that init left out
	roles, problems := source.Roles(p)
	if len(problems) > 0 {
		return nil, problems[0].Err
	}
	models := map[string]string{}
	for _, role := range roles {
		models[role.Name] = role.Model
	}
	return models, nil
}

// Agents are the producer and the judge of a run.
type Agents struct {
	Box      sandbox.Sandbox
	Producer *provider.Runner
	// Judge is nil when none of another family is at hand. NoJudge then says why.
	Judge   *provider.Runner
	NoJudge string

	producerSource, judgeSource string
	allowSameFamily             bool
}

// String names the agents.
func (a *Agents) String() string {
	if a.Judge == nil {
		return a.Producer.String()
	}
	return a.Producer.String() + ", judged by " + a.Judge.String()
}

// A choice is a model, and where it was named.
type choice struct{ model, source string }

const providerDefault = "provider default"

func choose(candidates ...choice) choice {
	for _, c := range candidates {
		if c.model != "" {
			return c
		}
	}
	return choice{source: providerDefault}
}

func fromVariable(name string) choice { return choice{os.Getenv(name), name} }

func (o AgentOptions) fromRole(p provider.Provider, role string) choice {
	return choice{p.Spell(o.RoleModels[role]), role + ".yml"}
}

func (o AgentOptions) producer() choice {
	return choose(choice{o.ProducerModel, "--producer-model"}, fromVariable("AGENTRIG_PRODUCER_MODEL"),
		choice{o.Model, "--model"}, o.fromRole(o.Provider, "developer"))
}

// judge also reports whether the user named the judge for this run.
func (o AgentOptions) judge() (p provider.Provider, c choice, named bool, err error) {
	p = o.Provider
	if o.JudgeProvider != "" {
		p, err = provider.Lookup(o.JudgeProvider)
	}
	asked := choose(choice{o.JudgeModel, "--judge-model"}, fromVariable("AGENTRIG_JUDGE_MODEL"))
	return p, choose(asked, o.fromRole(p, "reviewer")), o.JudgeProvider != "" || asked.model != "", err
}

// StartProducer returns the producer alone.
func (o AgentOptions) StartProducer(ctx context.Context) (*provider.Runner, error) {
	return o.Provider.Start(ctx, o.producer().model, o.Settings)
}

// StartJudge returns the judge alone.
func (o AgentOptions) StartJudge(ctx context.Context) (*provider.Runner, error) {
	p, c, _, err := o.judge()
	if err != nil {
		return nil, err
	}
	return p.Start(ctx, c.model, o.Settings)
}

// Start chooses the producer and the judge, and checks that their families differ.
func (o AgentOptions) Start(ctx context.Context, needsJudge bool) (*Agents, error) {
	judgeProvider, judge, named, err := o.judge()
	if err != nil {
		return nil, err
	}
	producer := o.producer()
	a := &Agents{
		Box: o.Settings.Box, producerSource: producer.source, judgeSource: judge.source,
		allowSameFamily: o.AllowSameFamily,
	}
	if clash := familyClash(o.Provider.Family(producer.model), judgeProvider.Family(judge.model)); clash != "" &&
		!o.AllowSameFamily {
		const remedy = "name a judge of another family with --judge-provider or --judge-model, or pass " +
			"--allow-same-family"
		if named {
			return nil, exitcode.New("same_family", "%s", clash).WithHint(remedy)
		}
		if needsJudge {
			a.NoJudge = fmt.Sprintf("the judged axes stay unobserved, since %s; %s", clash, remedy)
		}
	}
	if a.Producer, err = o.StartProducer(ctx); err != nil || a.NoJudge != "" || !needsJudge {
		return a, err
	}
	a.Judge, err = o.StartJudge(ctx)
	return a, err
}

func familyClash(producer, judge string) string {
	switch {
	case producer == "":
		return "the producer's model family is unknown without --producer-model"
	case judge == "":
		return "the judge's model family is unknown"
	case producer == judge:
		return "the producer and the judge are both of the family " + judge
	}
	return ""
}

// record returns the part of a result that describes the agents.
func (a *Agents) record() results.Record {
	r := results.Record{
		ProducerFamily: results.Name(a.Producer.Family(a.Producer.Model)), AllowSameFamily: a.allowSameFamily,
	}
	r.ProducerProvider, r.ProducerModel = results.Name(a.Producer.Name), results.Name(a.Producer.Model)
	if a.Judge != nil {
		r.Judge, r.JudgeModel, r.JudgeFamily = results.Name(a.Judge.Label()), results.Name(a.Judge.Model), results.Name(
			a.Judge.Family(a.Judge.Model))
	}
	return r
}
