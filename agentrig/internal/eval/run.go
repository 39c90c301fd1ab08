package eval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/results"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/scenario"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// errorsInARow ends a run whose provider or judge is evidently down.
const errorsInARow = 3

// A Run is the trials of a plan. It is stored as meta.json, without its records.
type Run struct {
	SchemaVersion       int          `json:"schemaVersion"`
	ID                  string       `json:"runId"`
	StartedAt           string       `json:"startedAt"`
	FinishedAt          string       `json:"finishedAt"`
	DurationMs          int64        `json:"durationMs"`
	TimedOut            bool         `json:"timedOut"`
	ProducerProvider    string       `json:"producerProvider"`
	ProducerModel       results.Name `json:"producerModel"`
	ProducerModelSource string       `json:"producerModelSource"`
	JudgeProvider       results.Name `json:"judgeProvider"`
	JudgeModel          results.Name `json:"judgeModel"`
	JudgeModelSource    results.Name `json:"judgeModelSource"`
	AllowSameFamily     bool         `json:"allowSameFamily"`
	Sandbox             string       `json:"sandbox"`
	Trials              int          `json:"trials"`
	Seed                int64        `json:"seed"`
	Scenario            results.Name `json:"scenario"`
	Variant             results.Name `json:"variant"`
	GitHead             results.Name `json:"gitHead"`
	Artifacts           []string     `json:"artifacts"`

	Records []results.Record `json:"-"`
}

// Dir returns the folder of the run's diffs and transcripts.
func (r *Run) Dir() string { return path.Join(evaldir.Results, "runs", r.ID) }

// Unmeasured returns an error if any trial ended without a score.
func (r *Run) Unmeasured() error {
	for _, record := range r.Records {
		if !record.Scored() {
			return exitcode.New("trial_error", "a trial of %s was not measured: %s", record.Scenario, *record.FailReason).
				WithHint("check the provider and the models, and run it again with --verbose")
		}
	}
	return nil
}

// Failure returns an error unless every trial passed.
func (r *Run) Failure() error {
	failed := len(slices.DeleteFunc(slices.Clone(r.Records), func(record results.Record) bool { return record.Pass }))
	if err := r.Unmeasured(); err != nil || failed == 0 {
		return err
	}
	return exitcode.New("trials_failed", "%d of %d trials failed", failed, len(r.Records)).
		WithHint("read the diffs and transcripts in %s", r.Dir())
}

// Run runs the trials, storing each as it ends.
func (p *Plan) Run(ctx context.Context) (*Run, error) {
	scratch, err := os.MkdirTemp("", "agentrig-projects-")
	if err != nil {
		return nil, err
	}
	defer workspace.Discard(scratch)
	started := time.Now()
	run := p.newRun(ctx, started)
	trials, err := p.schedule(ctx, scratch, run)
	if err != nil {
		return nil, err
	}
	err = p.runAll(ctx, run, trials)
	if len(run.Records) == 0 {
		return nil, err
	}
	run.FinishedAt, run.DurationMs = state.Timestamp(time.Now()), time.Since(started).Milliseconds()
	meta, metaErr := evaldir.Encode(run)
	if metaErr == nil {
		metaErr = evaldir.Create(p.Root, path.Join(run.Dir(), "meta.json"), meta)
	}
	return run, cmp.Or(err, metaErr)
}

func (p *Plan) newRun(ctx context.Context, started time.Time) *Run {
	stamp := state.Timestamp(started)
	c := p.Agents
	run := &Run{
		SchemaVersion: results.SchemaVersion, ID: "run-" + strings.NewReplacer(":", "-", ".", "-").Replace(stamp),
		StartedAt:        stamp,
		ProducerProvider: c.Producer.Name, ProducerModel: results.Name(c.Producer.Model),
		ProducerModelSource: c.producerSource,
		AllowSameFamily:     c.allowSameFamily, Sandbox: c.Box.Name(), Trials: p.Trials, Seed: p.Seed,
		Variant: p.Variants[0], GitHead: results.Name(Head(ctx, p.Root)),
	}
	if c.Judge != nil {
		run.JudgeProvider, run.JudgeModel, run.JudgeModelSource = results.Name(c.Judge.Name), results.Name(
			c.Judge.Model), results.Name(c.judgeSource)
	}
	if len(p.Scenarios) == 1 {
		run.Scenario = results.Name(p.Scenarios[0].ID)
	}
	return run
}

// Head returns the commit that the repository at root is on, or "".
func Head(ctx context.Context, root string) string {
	head, _ := git.Text(git.New(ctx, root, "rev-parse", "--verify", "--quiet", "HEAD")) // there may be none
	return head
}

// schedule builds every project before a token is spent, and returns the trials
// round by round, with the arms of each scenario in random order.
func (p *Plan) schedule(ctx context.Context, scratch string, run *Run) ([]trial, error) {
	arms := make([][]trial, len(p.Scenarios))
	for i, s := range p.Scenarios {
		var err error
		if arms[i], err = p.arms(ctx, filepath.Join(scratch, strconv.Itoa(i)), s, run); err != nil {
			return nil, fmt.Errorf("scenario %s: %w", s.ID, err)
		}
	}
	random := rand.New(rand.NewPCG(uint64(p.Seed), 0))
	var trials []trial
	for round := range p.Trials {
		for _, pair := range arms {
			for _, i := range random.Perm(len(pair)) {
				t := pair[i]
				t.record.TrialIndex, t.artifacts = &round, map[string][]byte{}
				trials = append(trials, t)
			}
		}
	}
	return trials, nil
}

// arms returns a first trial of the scenario for each variant.
func (p *Plan) arms(ctx context.Context, dir string, s *scenario.Scenario, run *Run) ([]trial, error) {
	if p.Agents.Judge == nil && len(s.Checks) == 0 {
		return nil, exitcode.New("no_judge", "it has no oracle, and there is no judge").
			WithHint("add an oracle.yml, or name a judge with --judge-provider")
	}
	digest, err := s.Digest()
	if err != nil {
		return nil, err
	}
	record := p.Agents.record()
	record.Type, record.Scenario, record.ScenarioDigest, record.Run = s.Type, s.ID, results.Name(
		digest), results.Name(run.ID)
	var arms []trial
	for i, variant := range p.Variants {
		harness := p.Harness
		if variant == results.Baseline {
			harness = nil
		}
		start, err := newProject(ctx, p.Agents.Box, p.Root, filepath.Join(dir, strconv.Itoa(i)), s, harness)
		if err != nil {
			return nil, err
		}
		record.Variant = variant
		arms = append(arms, trial{Plan: p, project: start, record: record})
	}
	return arms, nil
}

// runAll starts the trials in their order, Jobs at a time. The run lists them in that order too.
func (p *Plan) runAll(ctx context.Context, run *Run, trials []trial) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(p.Jobs)
	tally := &tally{run: run, total: len(trials)}
	p.Progress(0, len(trials))
	for i := range trials {
		group.Go(func() error {
			if err := running.Err(); err != nil {
				return err
			}
			fault := trials[i].run(running)
			if err := running.Err(); err != nil {
				return err // a trial that was cut short says nothing of the agent
			}
			return tally.add(&trials[i], fault)
		})
	}
	err := group.Wait()
	for _, t := range trials {
		if t.stored {
			run.Records, run.TimedOut = append(run.Records, t.record), run.TimedOut || t.record.TimedOut
		}
	}
	slices.Sort(run.Artifacts)
	return cmp.Or(ctx.Err(), err)
}

// A tally takes in the trials of a run as they end, one at a time.
type tally struct {
	mu                  sync.Mutex
	run                 *Run
	done, total, faults int
}

// add grades and stores a trial. Its fault, if any, is why it was not measured.
func (y *tally) add(t *trial, fault error) error {
	y.mu.Lock()
	defer y.mu.Unlock()
	t.record.Grade = t.Rubric.Grade(t.record.Type, t.scores)
	if y.faults++; fault == nil {
		y.faults = 0
	} else {
		t.record.Error, t.record.Pass, t.record.FailReason = results.Name(fault.Error()), false, new(fault.Error())
	}
	if err := t.store(y.run); err != nil {
		return err
	}
	y.done++
	t.Finished(&t.record)
	t.Progress(y.done, y.total)
	if y.faults == errorsInARow && y.done < y.total {
		return exitcode.New("trials_broken", "stopped after %d errors in a row; the last: %w", y.faults, fault).
			WithHint("check the provider and the model, or lower --jobs if it limits requests; the "+
				"transcripts are in %s", y.run.Dir())
	}
	return nil
}

func (t *trial) store(run *Run) error {
	parts := []string{t.record.Scenario}
	if len(t.Variants) > 1 {
		parts = append(parts, string(t.record.Variant))
	}
	stem := evaldir.Name(append(parts, "trial"+strconv.Itoa(*t.record.TrialIndex))...)
	for _, suffix := range slices.Sorted(maps.Keys(t.artifacts)) {
		name := stem + "." + suffix
		if err := evaldir.Create(t.Root, path.Join(run.Dir(), name), t.artifacts[suffix]); err != nil {
			return err
		}
		run.Artifacts = append(run.Artifacts, name)
	}
	clear(t.artifacts)
	_, err := t.record.Save(t.Root, time.Now())
	t.stored = err == nil
	return err
}
