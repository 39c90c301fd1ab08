package experiment

import (
	"encoding/json"
	"hash/fnv"
	"math/rand/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// Plan is an experiment resolved against a project. Unless its Findings are
// valid, the rest is incomplete.
type Plan struct {
	File *File
	// Digest identifies the file by its meaning, whatever its comments and layout.
	Digest   string
	Factors  []*Factor
	Variants []*Variant
	// Tasks are those of the Candidates that the filters admit.
	Tasks, Candidates task.Set
	Descriptors       []history.Descriptor
	Findings          Findings
	// Memory is nil unless this is a knowledge_replay experiment.
	Memory *Memory

	project     *project.Project
	screen      *redact.Screen
	registry    *descriptor.Registry
	environment *descriptor.Environment

	variants      map[string]*Variant   // by uid
	tasks         map[string]*task.Task // by uid
	pinned        map[descriptor.Document]bool
	pluginDigests map[*descriptor.Plugin]string
}

// New plans an experiment over a project's tasks.
func New(file *File, proj *project.Project, registry *descriptor.Registry, tasks task.Set) *Plan {
	p := Arms(file, proj, registry)
	p.Candidates = p.candidates(proj, tasks)
	if p.Memory != nil {
		p.selectMemoryTasks(p.Candidates)
	} else {
		p.selectTasks(p.Candidates)
	}
	p.checkTasks()
	p.checkSize()
	return p
}

// Arms is the part of New that needs no tasks. It is enough for a worker, which is given them one by one.
func Arms(file *File, proj *project.Project, registry *descriptor.Registry) *Plan {
	p := &Plan{
		File: file, Digest: descriptor.Digest(file), project: proj, screen: redact.ForEnvironment(), registry: registry,
		variants: map[string]*Variant{}, tasks: map[string]*task.Task{},
		pinned: map[descriptor.Document]bool{}, pluginDigests: map[*descriptor.Plugin]string{},
	}
	// Each step builds on those before it, whose errors it would only echo.
	for _, step := range []func(){p.resolveFactors, p.checkMode, p.resolveVariants, p.checkVariants, p.resolveMemory} {
		if p.Findings.Valid() {
			step()
		}
	}
	p.resolveEnvironment()
	p.checkSettings()
	p.checkCredentials()
	return p
}

// pin notes that the experiment's results depend on a descriptor.
func (p *Plan) pin(kind descriptor.Kind, d descriptor.Document) {
	if p.pinned[d] {
		return
	}
	p.pinned[d] = true
	payload, err := json.Marshal(d)
	p.failed("", "descriptor_invalid", err)
	p.Descriptors = append(p.Descriptors, history.Descriptor{
		Kind: string(kind), UID: d.Head().UID(), Digest: descriptor.Digest(d), Payload: p.screen.Bytes(payload, nil),
	})
}

// Runs returns the number of cells.
func (p *Plan) Runs() int {
	tasks, variants := p.matrix()
	return len(p.learningCells()) + len(tasks)*len(variants)*p.File.Policy.Repetitions
}

// Seed returns the number that decides the order of the cells.
func (p *Plan) Seed() uint64 {
	if seed := p.File.Policy.Seed; seed != nil {
		return uint64(*seed)
	}
	hash := fnv.New32a()
	hash.Write([]byte(p.Digest))
	return uint64(hash.Sum32())
}

// Cells returns the cells in the order in which they are run. Each repetition
// visits the tasks in a random order, and each task its variants in another. So
// drift in a provider falls on all arms alike, and any prefix is a fair, paired sample.
func (p *Plan) Cells() []history.Cell {
	random := rand.New(rand.NewPCG(p.Seed(), 0))
	cells := append(make([]history.Cell, 0, p.Runs()), p.learningCells()...)
	tasks, variants := p.matrix()
	for repetition := 1; repetition <= p.File.Policy.Repetitions; repetition++ {
		for _, t := range random.Perm(len(tasks)) {
			uid := tasks[t].UID()
			for _, v := range random.Perm(len(variants)) {
				cells = append(cells, history.Cell{
					Position: len(cells), TaskUID: uid, VariantUID: variants[v].UID, Repetition: repetition,
				})
			}
		}
	}
	return cells
}

// Task returns the plan's task with this uid, or nil.
func (p *Plan) Task(uid string) *task.Task { return p.tasks[uid] }

// Variant returns the plan's variant with this uid, or nil.
func (p *Plan) Variant(uid string) *Variant { return p.variants[uid] }

// Spec returns what the cell runner needs to run a cell, whose task is t.
func (p *Plan) Spec(c history.Cell, t *task.Task) cell.Spec {
	v, f, grading := p.variants[c.VariantUID], p.File, p.Grading()
	return cell.Spec{
		ExperimentUID: f.UID(), VariantUID: v.UID, ConfigHash: v.ConfigHash, Repetition: c.Repetition,
		Task: t, Agent: v.agent.Descriptor, Parameters: v.AgentConfig, Plugins: v.plugins, Memory: p.part(v, t),
		Mode: v.mode, Runtime: v.runtime, Lifecycle: v.lifecycle, RuntimeEnv: v.RuntimeEnv,
		Timeout: p.timeout(t), Resources: grading.Resources,
		Evaluators: grading.Evaluators, EvaluationTimeout: grading.Timeout, NoBaseline: grading.NoBaseline,
		Caps:    record.Caps{Tokens: f.Policy.MaxRunTokens, CostUSD: f.Policy.MaxRunCost},
		Retries: f.Policy.RetryInfrastructure, KeepWorkspace: !f.Isolation.CleanupWorkspace,
	}
}

// Grading returns how the experiment's runs are graded.
func (p *Plan) Grading() grade.Options {
	f := p.File
	return grade.Options{
		Evaluators: f.Evaluation.Evaluators, NoBaseline: f.Evaluation.Baseline == "none",
		Timeout: descriptor.Seconds(f.Policy.EvaluationTimeoutSeconds), Resources: p.resources(),
	}
}

// Ceiling returns the agents' time, in seconds, if every run took its whole limit.
func (p *Plan) Ceiling() (total float64) {
	for _, v := range p.Variants {
		tasks, repetitions := p.work(v)
		for _, t := range tasks {
			total += float64(repetitions) * p.timeout(t).Seconds()
		}
	}
	return total
}
