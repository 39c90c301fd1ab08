// Package bind ties an experiment's design to a project, to the history and to the
// runner of cells: it finds the agents, plugins and tasks that the file names.
package bind

import (
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// Plan is a design bound to a project. Unless its Findings are valid, the rest is incomplete.
type Plan struct {
	*experiment.Design
	*catalog
	Variants []*Variant
	// Admitted holds those of the Candidates that the filters admit. Tasks are all of those, or the file's sample.
	Tasks, Admitted, Candidates task.Set
	// Memory is nil unless this is a knowledge_replay experiment.
	Memory *Memory
	// Previous is the round before, when the plan starts a new one.
	Previous *history.Experiment

	environment *descriptor.Environment
	checks      []descriptor.Check
	variants    map[string]*Variant   // by uid
	tasks       map[string]*task.Task // by uid
}

// New plans an experiment over a project's tasks.
func New(file *experiment.File, proj *project.Project, registry *descriptor.Registry, tasks task.Set) *Plan {
	p := WithoutTasks(file, proj, registry)
	selector := &taskSelector{Design: p.Design, catalog: p.catalog, Memory: p.Memory}
	if p.Candidates = selector.candidates(tasks); p.Memory != nil {
		selector.selectMemoryTasks(p.Candidates)
	} else {
		selector.selectTasks(p.Candidates)
	}
	selector.checkTasks()
	p.Tasks, p.Admitted, p.tasks = selector.Tasks, selector.Tasks, map[string]*task.Task{}
	for _, t := range p.Admitted {
		p.tasks[t.UID()] = t
	}
	if n := file.Dataset.Sample; n > 0 && p.Memory == nil {
		p.Tasks = experiment.Draw(p.Admitted, n, p.Seed())
	}
	p.Failed("", "descriptor_invalid", p.pinErr)
	p.CheckSize(p.Matrix(), len(p.Tasks), len(p.Variants))
	return p
}

// WithoutTasks is the part of New that needs no tasks. It is enough for a worker, which is given them one by one.
func WithoutTasks(file *experiment.File, proj *project.Project, registry *descriptor.Registry) *Plan {
	c := &catalog{
		project: proj, registry: registry, screen: redact.ForEnvironment(), pinned: map[descriptor.Document]bool{},
		locations: map[*descriptor.Plugin]plugin.Location{},
	}
	design := experiment.NewDesign(file, func(id string) (experiment.Dimension, error) { return c.dimension(file, id) })
	b := &memoryBuilder{variantBuilder: &variantBuilder{
		Design: design, catalog: c, variants: map[string]*Variant{}, pluginDigests: map[*descriptor.Plugin]string{},
	}}
	// Each step builds on those before it, whose errors it would only echo.
	for _, step := range []func(){b.checkMode, b.resolveVariants, b.resolveVersions, b.checkVariants, b.resolveMemory} {
		if design.Findings.Valid() {
			step()
		}
	}
	p := &Plan{Design: design, catalog: c, Variants: b.Variants, variants: b.variants, Memory: b.Memory}
	p.resolveEnvironment()
	p.resolveChecks()
	p.checkSettings()
	p.CheckDecision()
	p.checkCredentials()
	return p
}

// Task returns the plan's task with this uid, or nil.
func (p *Plan) Task(uid string) *task.Task { return p.tasks[uid] }

// Variant returns the plan's variant with this uid, or nil.
func (p *Plan) Variant(uid string) *Variant { return p.variants[uid] }
