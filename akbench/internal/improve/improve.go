// Package improve looks for a better version of a plugin, and tests it once on tasks that had no say in
// the search. It screens the parts, proposes candidates, chooses one and tests it, each as an ordinary experiment.
package improve

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/scaffold"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/report"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// MaxProposals is the most edits to ask for. Each one makes the choice dearer, and less sure.
const MaxProposals = 10

// Question is what an attempt is about. A command that asks the same one of the same files goes on with that attempt.
type Question struct {
	// Agent and Proposer are AGENT or AGENT:MODEL.
	Agent, Proposer string
	Proposals       int
	// ProposerRuntime is a runtime's id, "direct", or empty for the agent's.
	Runtime, ProposerRuntime string
	Filters                  experiment.Filters
	// Pin and Groups are as in [scaffold.Ablation], and Checks as in [scaffold.Request].
	Pin, Checks []string
	Groups      int
	// Margin is in points.
	Margin         float64
	Seed           int
	TimeoutSeconds float64
}

// Request is a question, and how to go about it.
type Request struct {
	// Plugin is TYPE:PATH.
	Plugin string
	Question
	MaxCost float64
	// RunCost, unless 0, replaces the estimate of what a run costs.
	RunCost     float64
	Concurrency int
	// Distributed hands the experiments to workers. The proposer still runs here.
	Distributed bool
	// Again starts a new attempt where the last one has ended.
	Again bool
}

// Bench is the project that an attempt works in.
type Bench struct {
	Project  *project.Project
	Registry *descriptor.Registry
	Tasks    task.Set
	// Store may be nil until [Improver.Run].
	Store *history.Store
}

// Machine is how an attempt runs, and who follows it.
type Machine struct {
	// Runner is called only for work on this machine.
	Runner      func() (*cell.Runner, error)
	Unsandboxed bool
	// Grading is as in [dispatch.Options].
	Grading  func() (*checkout.Store, *grade.Grader, error)
	Site     *report.Site
	Observer Observer
}

// Observer follows an attempt.
type Observer interface {
	// Note gets each step and finding, as a line for people.
	Note(format string, args ...any)
	// Follow returns the observer of one experiment, and what to call when that has ended.
	Follow(*bind.Plan) (_ dispatch.Observer, done func())
}

// Improver carries one attempt as far as it can.
type Improver struct {
	Request
	Bench
	Attempt *Attempt
	// Resumed says that an earlier command began the attempt.
	Resumed bool
	// Unfinished names the last attempt, if this is a new one and that has not ended.
	Unfinished string

	Machine
	attempts attempts
	source   *source
	// whole is the ablation on all tasks, which declares the parts for every step.
	whole *scaffold.Draft
	// proposer is nil without one.
	proposer *cell.Spec
}

// Lock must be held from before [New] until [Improver.Run] has returned. It returns what releases it.
func Lock(proj *project.Project) (release func(), _ error) {
	lock, err := attemptsOf(proj).lock()
	if err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil // the end of the process releases it too
}

func attemptsOf(proj *project.Project) attempts {
	return attempts(filepath.Join(proj.Paths.Data, folderName))
}

// New finds the attempt that the request goes on with, or plans a new one. It writes nothing and spends nothing.
func New(ctx context.Context, request Request, bench Bench) (*Improver, error) {
	im := &Improver{Request: request, Bench: bench, attempts: attemptsOf(bench.Project)}
	kind, path, _ := strings.Cut(im.Plugin, ":")
	if path == "" || kind == descriptor.MemoryPlugin {
		return nil, exitcode.Usage("%s names no files to improve", im.Plugin).
			WithHint("give TYPE:PATH, where TYPE is instructions, skills, mcp, agentrig or rigmode")
	}
	whole, err := im.compose(ctx, scaffold.Request{
		Filters: im.Filters, Ablate: im.ablation(), Concurrency: im.Concurrency, TimeoutSeconds: im.TimeoutSeconds,
	})
	if err != nil {
		return nil, err
	}
	im.whole = whole
	if im.source, err = readSource(im.Project, kind, whole.Parts()); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkPriced(whole.Plan), im.findProposer(ctx)); err != nil {
		return nil, err
	}
	if len(whole.Plan.Variants) < 2 && im.proposer == nil {
		return nil, exitcode.New("nothing_to_improve", "%s has fewer than two parts that could be removed", im.Plugin).
			WithHint("add --proposer AGENT, or give the file headings")
	}
	key, err := im.key()
	if err != nil {
		return nil, err
	}
	earlier, err := im.begun(ctx)
	if err != nil {
		return nil, err
	}
	for _, a := range earlier {
		if a.Key == key {
			im.Attempt = a
		}
	}
	if im.Resumed = im.Attempt != nil && (im.Attempt.Conclusion == nil || !im.Again); im.Resumed {
		return im, nil
	}
	if n := len(earlier); n > 0 && earlier[n-1].Conclusion == nil {
		im.Unfinished = earlier[n-1].Name()
	}
	im.Attempt = &Attempt{
		Version: attemptVersion, Key: key, Plugin: im.Plugin, Agent: im.Agent, Concurrency: im.Concurrency,
		TimeoutSeconds: whole.TimeoutSeconds,
	}
	if im.Attempt.Number, err = nextNumber(ctx, earlier, im.Store); err != nil {
		return nil, err
	}
	im.Attempt.Plan, err = im.plan(ctx, whole.Plan)
	return im, err
}

// begun returns the attempts so far, but for one that failed before its first run. That is planned anew.
func (im *Improver) begun(ctx context.Context) ([]*Attempt, error) {
	all, err := im.attempts.list()
	if err != nil || len(all) == 0 || all[len(all)-1].SpentUSD() > 0 || all[len(all)-1].Plan.Screen.Done {
		return all, err
	}
	var stored bool
	if im.Store != nil {
		stored, err = im.Store.Experiments.Has(ctx, all[len(all)-1].Plan.Screen.Experiment)
	}
	if !stored {
		all = all[:len(all)-1]
	}
	return all, err
}

func (im *Improver) ablation() scaffold.Ablation {
	return scaffold.Ablation{Plugin: im.Plugin, Pin: im.Pin, Groups: im.Groups, OrWhole: true}
}

// compose plans an experiment, by default of the request's agent. None stops early: each step needs all its runs.
func (im *Improver) compose(ctx context.Context, r scaffold.Request) (*scaffold.Draft, error) {
	if r.Agents == nil {
		r.Agents, r.Runtime, r.Checks = []string{im.Agent}, im.Runtime, im.Checks
	}
	r.Margin, r.Full, r.AllTasks = &im.Margin, true, true
	return scaffold.Compose(ctx, r, im.Project, im.Registry, im.Tasks)
}

func checkPriced(plan *bind.Plan) error {
	if why := plan.CostUnknown(plan.Variants[0]); why != "" {
		return exitcode.New("cost_unknown", "--max-cost cannot be kept: %s",
			strings.Replace(why, plan.Variants[0].Label, plan.Variants[0].Agent, 1)).
			WithHint("give AGENT:MODEL, for a model that has prices; a command also needs --runtime")
	}
	return nil
}

func (im *Improver) key() (string, error) {
	type pieceKey struct {
		Kind, Path, Patch string
		// Safety is by the ids of the parts, which the candidates name.
		Safety map[string]bool
	}
	var pieces []pieceKey
	for _, p := range im.source.pieces() {
		key := pieceKey{p.kind, im.Project.Rel(p.top), manifest.Bytes(changes(nil, p.Files).Patch()), map[string]bool{}}
		for _, part := range p.parts {
			key.Safety[part.ID] = part.Safety
		}
		pieces = append(pieces, key)
	}
	return manifest.Document([]any{im.Question, pieces})
}

func (im *Improver) plan(ctx context.Context, whole *bind.Plan) (*Plan, error) {
	pasts, pastsErr := whole.Pasts(ctx, im.Store, nil)
	uses, usesErr := im.sealedUses(ctx)
	if err := cmp.Or(pastsErr, usesErr); err != nil {
		return nil, err
	}
	limits := Limits{
		Assumptions: whole.Planner(pasts).Assumptions, MaxCost: im.MaxCost, Margin: im.Margin, Seed: im.Seed,
		Variants: len(whole.Variants), Proposals: im.Proposals, Concurrency: im.Concurrency,
	}
	if im.RunCost > 0 {
		limits.RunCost = experiment.Assumed{Value: im.RunCost}
	}
	return NewPlan(groupTasks(whole.Tasks, uses), limits)
}

// Run takes the steps that are left. After an error, the same request goes on from there.
func (im *Improver) Run(ctx context.Context, m Machine) error {
	im.Machine = m
	if im.Attempt.Conclusion == nil && im.proposer != nil {
		runner, err := m.Runner()
		if err != nil {
			return err
		}
		if err := runner.CheckWriter(ctx, *im.proposer); err != nil {
			return err
		}
	}
	for _, step := range []func(context.Context) error{im.screen, im.propose, im.choose, im.test} {
		if im.Attempt.Conclusion != nil {
			break
		}
		if err := step(ctx); ctx.Err() != nil {
			return im.interrupted()
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (im *Improver) interrupted() error {
	what := "interrupted"
	if im.Distributed {
		what += "; the workers finish the cells that are queued"
	}
	return exitcode.New("interrupted", "%s", what).WithHint(resumeHint).WithStatus(exitcode.Interrupted)
}

// CheckResumable refuses to resume an attempt's experiment on its own, without the attempt's plugins and budget.
func CheckResumable(proj *project.Project, uid string) error {
	if !strings.HasPrefix(uid, namePrefix) {
		return nil
	}
	all, err := attemptsOf(proj).list()
	for _, a := range all {
		if p := a.Plan; slices.Contains([]string{p.Screen.Experiment, p.Choose.Experiment, p.Test.Experiment}, uid) {
			return exitcode.New("experiment_of_attempt", "%s is a step of %s", uid, a.Name()).
				WithHint(`run its "akbench improve %s" again, with the same flags`, a.Plugin)
		}
	}
	return err
}

const resumeHint = "run the same command again to go on"

func (im *Improver) save() error { return im.attempts.save(im.Attempt) }

func (im *Improver) dir() string { return im.attempts.folder(im.Attempt) }

// tasksOf returns the project's tasks that have those uids.
func (im *Improver) tasksOf(uids []string) task.Set {
	return slices.DeleteFunc(slices.Clone(im.Tasks), func(t *task.Task) bool { return !slices.Contains(uids, t.UID()) })
}
