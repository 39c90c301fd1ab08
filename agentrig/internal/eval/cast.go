package eval

import (
	"context"
	"fmt"
	"os"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/results"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/provider"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// Wishes are what the user asked of the producer and the judge.
type Wishes struct {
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

// A Cast is the agents of a run.
type Cast struct {
	Box      sandbox.Sandbox
	Producer *provider.Agent
	// Judge is nil when none of another family is at hand. NoJudge then says why.
	Judge   *provider.Agent
	NoJudge string

	producerSource, judgeSource string
	allowSameFamily             bool
}

// String names the agents.
func (c *Cast) String() string {
	if c.Judge == nil {
		return c.Producer.String()
	}
	return c.Producer.String() + ", judged by " + c.Judge.String()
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

func (w Wishes) fromRole(p provider.Provider, role string) choice {
	return choice{p.Spell(w.RoleModels[role]), role + ".yml"}
}

func (w Wishes) producer() choice {
	return choose(choice{w.ProducerModel, "--producer-model"}, fromVariable("AGENTRIG_PRODUCER_MODEL"),
		choice{w.Model, "--model"}, w.fromRole(w.Provider, "developer"))
}

// judge also reports whether the user named the judge for this run.
func (w Wishes) judge() (p provider.Provider, c choice, named bool, err error) {
	p = w.Provider
	if w.JudgeProvider != "" {
		p, err = provider.Lookup(w.JudgeProvider)
	}
	asked := choose(choice{w.JudgeModel, "--judge-model"}, fromVariable("AGENTRIG_JUDGE_MODEL"))
	return p, choose(asked, w.fromRole(p, "reviewer")), w.JudgeProvider != "" || asked.model != "", err
}

// StartProducer returns the producer alone.
func (w Wishes) StartProducer(ctx context.Context) (*provider.Agent, error) {
	return w.Provider.Start(ctx, w.producer().model, w.Settings)
}

// StartJudge returns the judge alone.
func (w Wishes) StartJudge(ctx context.Context) (*provider.Agent, error) {
	p, c, _, err := w.judge()
	if err != nil {
		return nil, err
	}
	return p.Start(ctx, c.model, w.Settings)
}

// Cast chooses the producer and the judge, and checks that their families differ.
func (w Wishes) Cast(ctx context.Context, needsJudge bool) (*Cast, error) {
	judgeProvider, judge, named, err := w.judge()
	if err != nil {
		return nil, err
	}
	producer := w.producer()
	c := &Cast{
		Box: w.Settings.Box, producerSource: producer.source, judgeSource: judge.source,
		allowSameFamily: w.AllowSameFamily,
	}
	if clash := familyClash(w.Provider.Family(producer.model), judgeProvider.Family(judge.model)); clash != "" &&
		!w.AllowSameFamily {
		const remedy = "name a judge of another family with --judge-provider or --judge-model, or pass " +
			"--allow-same-family"
		if named {
			return nil, exitcode.New("same_family", "%s", clash).WithHint(remedy)
		}
		if needsJudge {
			c.NoJudge = fmt.Sprintf("the judged axes stay unobserved, since %s; %s", clash, remedy)
		}
	}
	if c.Producer, err = w.StartProducer(ctx); err != nil || c.NoJudge != "" || !needsJudge {
		return c, err
	}
	c.Judge, err = w.StartJudge(ctx)
	return c, err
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

// record returns the part of a result that describes the cast.
func (c *Cast) record() results.Record {
	r := results.Record{
		ProducerFamily: results.Name(c.Producer.Family(c.Producer.Model)), AllowSameFamily: c.allowSameFamily,
	}
	r.ProducerProvider, r.ProducerModel = results.Name(c.Producer.Name), results.Name(c.Producer.Model)
	if c.Judge != nil {
		r.Judge, r.JudgeModel, r.JudgeFamily = results.Name(c.Judge.Label()), results.Name(c.Judge.Model), results.Name(
			c.Judge.Family(c.Judge.Model))
	}
	return r
}
