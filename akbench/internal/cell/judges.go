package cell

import (
	"context"
	"fmt"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/blind"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// Judges returns what starts a rubric's judge, as r starts any other agent.
func (r *Runner) Judges() (grade.Judges, error) { return judges{r}, nil }

type judges struct{ *Runner }

func (r judges) spec(j descriptor.Judge) (spec Spec, err error) {
	spec.Task = &task.Task{}
	if j.Model != "" {
		spec.Parameters = map[string]any{"model": j.Model}
	}
	if spec.Agent, err = r.Registry.Agents.Find(j.Agent); err == nil && j.Runtime != "" {
		spec.Runtime, err = r.Registry.Runtimes.Find(j.Runtime)
	}
	return spec, err
}

func (r judges) Check(ctx context.Context, j descriptor.Judge) error {
	spec, err := r.spec(j)
	if err != nil {
		return err
	}
	var p prepared
	defer p.release()
	if err := r.prepareAgent(ctx, spec.withDefaults(), &p); err != nil {
		return err
	}
	if p.agent.Control() {
		return exitcode.New("judge_without_model", "agent %s uses no model", j.Agent).WithHint("name another")
	}
	p.connection, err = r.connect(ctx, spec.withDefaults(), p)
	return err
}

func (r judges) Ask(
	ctx context.Context, j descriptor.Judge, dir, prompt string, limit time.Duration,
) (grade.Answer, error) {
	spec, err := r.spec(j)
	if err != nil {
		return grade.Answer{}, err
	}
	spec.Prompt, spec.Timeout = prompt, limit
	a, err := r.workIn(ctx, spec, dir)
	if err != nil {
		return grade.Answer{}, err
	}
	return grade.Answer{
		Message: string(a.files[record.MessageFile]), Problem: a.run.Error, Observations: a.run.Observations,
		Screen: a.screen(),
	}, ctx.Err()
}

// Variant works from the record, so that a run is hidden alike when it is graded again.
func (r judges) Variant(
	ctx context.Context, start *checkout.Start, run *record.Run,
) (v blind.Variant, screen *redact.Screen, err error) {
	spec := Spec{Task: start.Task, Prompt: start.Task.Prompt(), Parameters: run.AgentParameters}
	if spec.Agent, err = r.Registry.Agents.Find(run.AgentID); err != nil {
		return v, nil, err
	}
	for _, seen := range run.Plugins {
		d, err := r.Registry.Plugins.Find(seen.ID + "@" + seen.Version)
		if err != nil {
			return v, nil, fmt.Errorf("the text of a plugin cannot be kept from the judge: %w", err)
		}
		if !d.InRouter() {
			spec.Plugins = append(spec.Plugins, plugin.Choice{Descriptor: d, Enabled: seen.Enabled})
		}
	}
	p := prepared{start: start}
	if p.agent, err = r.agentFor(spec); err != nil {
		return v, nil, err
	}
	p.arm, err = r.armFor(ctx, spec, p)
	if err != nil {
		return v, nil, err
	}
	v, err = p.layout.Variant()
	v.Names = append(v.Names, run.AgentID, run.RuntimeID, run.VariantUID, run.RequestedModel,
		run.Observations.ObservedModel)
	return v, redact.New(p.secrets(spec)), err
}
