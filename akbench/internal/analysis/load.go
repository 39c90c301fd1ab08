package analysis

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// largestDefaultK keeps pass@k from being all but 1 in a long experiment.
const largestDefaultK = 10

// Options changes what an experiment's file decided.
type Options struct {
	// Baseline is a variant's label or uid.
	Baseline string
	K        int
	// Margins replace the file's, metric by metric.
	Margins Margins
}

// Load compares the variants of a stored experiment.
func Load(ctx context.Context, store *history.Store, e *history.Experiment, options Options) (*Result, error) {
	d, err := read(ctx, store, e, options)
	if err != nil {
		return nil, err
	}
	return d.conclude(cmp.Or(options.K, defaultK(e))), nil
}

func defaultK(e *history.Experiment) int { return min(max(1, e.Repetitions), largestDefaultK) }

func read(ctx context.Context, store *history.Store, e *history.Experiment, options Options) (*data, error) {
	d := newData(e)
	if err := d.chooseBaseline(options.Baseline); err != nil {
		return nil, err
	}
	var err error
	if d.stop, err = findStop(ctx, store, e); err != nil {
		return nil, err
	}
	d.margins = marginsOf(e.Decision, options.Margins)
	for _, read := range []func(context.Context, *history.Store) error{
		d.readRuns, d.readMissing, d.readEvidence, d.readUngraded,
	} {
		if err := read(ctx, store); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// data is an experiment's runs, added up by arm and task.
type data struct {
	experiment *history.Experiment
	arms       []*arm
	byUID      map[string]*arm
	baseline   *arm
	// scenarioTypes is keyed by task, in a memory experiment.
	scenarioTypes map[string]string

	margins Margins
	// stop is nil unless the experiment stopped early. late then holds the uids of the runs after it, which do not
	// count.
	stop *Stop
	late map[string]bool

	faults, unsandboxed, regraded int
	// brokenGradings counts the faults that came in grading. judged and unjudged are as in [Result].
	brokenGradings, judged, unjudged int
}

type arm struct {
	*Arm
	tasks map[string]*cell // by taskKey
	// firstRun and firstUnpriced are the uids of scored runs.
	firstRun, firstUnpriced string
	costReason              string
	// caveats counts the runs that were not quite what was asked for, by how.
	caveats map[string]int
	// fallbacks counts the runs that another model answered, by which.
	fallbacks map[string]int
	// replays is the memory plugin of a replay arm, and recalled says whether
	// anything that it had learned was ever seen to reach the agent.
	replays  string
	recalled bool
	checks   checkTallies

	firstFailures firstFailures
}

// cell is one arm's runs of one task.
type cell struct {
	stats.Tally
	missing               int
	cost, tokens, seconds mean
	// faulted counts the runs that met a fault, and retried tallies those of them that have a result.
	faulted int
	retried stats.Tally
	// rules lists the versions of the grading rules that decided its results,
	// and outdated tallies the results of any but the present one.
	rules    []int
	outdated stats.Tally
	// members are the cells that a pooled one stands for. Its Scored is the fewest of theirs.
	members []*cell
}

type mean struct {
	sum float64
	n   int
}

func (m *mean) add(v float64) { m.sum, m.n = m.sum+v, m.n+1 }

func (m mean) value() float64 { return m.sum / float64(m.n) }

func newData(e *history.Experiment) *data {
	d := &data{experiment: e, byUID: map[string]*arm{}, scenarioTypes: map[string]string{}, late: map[string]bool{}}
	for _, v := range e.Variants {
		a := &arm{
			Arm:     &Arm{UID: v.UID, Label: v.Label, Control: v.Control, Learning: memoryArm(v) == record.Learning},
			tasks:   map[string]*cell{},
			caveats: map[string]int{}, fallbacks: map[string]int{},
			checks: checkTallies{},
		}
		a.Failures = map[record.FailureKind]int{}
		if v.Baseline || d.baseline == nil {
			d.baseline = a
		}
		d.arms, d.byUID[v.UID] = append(d.arms, a), a
	}
	return d
}

func (d *data) chooseBaseline(name string) error {
	if name != "" {
		var labels []string
		for _, a := range d.arms {
			labels = append(labels, a.Label)
		}
		i := slices.IndexFunc(d.arms, func(a *arm) bool { return a.Label == name || a.UID == name })
		if i < 0 {
			return exitcode.Unknown("variant", name, labels)
		}
		d.baseline = d.arms[i]
	}
	d.baseline.Baseline = true
	return nil
}

// taskKey tells tasks apart. Standalone runs may have seen different content
// under one uid, and must not be paired then.
func (d *data) taskKey(uid, digest string) string {
	if d.experiment.Type == history.Standalone {
		return uid + " " + digest
	}
	return uid
}

func (a *arm) cell(task string) *cell {
	if a.tasks[task] == nil {
		a.tasks[task] = &cell{}
	}
	return a.tasks[task]
}

// taskKeys are sorted, so that sums and samples come out the same every time.
func (a *arm) taskKeys() []string { return slices.Sorted(maps.Keys(a.tasks)) }

// everyTry includes the earlier tries of a planned run, since those hold its faults.
func everyTry(ctx context.Context, store *history.Store, e *history.Experiment) iter.Seq2[history.Summary, error] {
	return store.Runs.Summaries(ctx, history.Filter{Experiment: e.UID, All: true})
}

func (d *data) readRuns(ctx context.Context, store *history.Store) error {
	for tries, err := range d.byCell(everyTry(ctx, store, d.experiment)) {
		if err != nil {
			return err
		}
		if last := tries[len(tries)-1]; d.counts(last.Position) {
			d.addTries(tries)
		} else if last.State.Scored() {
			d.late[last.UID] = true
		}
	}
	return nil
}

// counts reports whether the verdicts take in the cell at that position.
func (d *data) counts(position int) bool { return d.stop == nil || position < d.stop.Runs }

// byCell groups the tries of each planned run, which come together. It reuses the slice.
func (d *data) byCell(runs iter.Seq2[history.Summary, error]) iter.Seq2[[]history.Summary, error] {
	return func(yield func([]history.Summary, error) bool) {
		var tries []history.Summary
		for run, err := range runs {
			if err != nil {
				yield(nil, err)
				return
			}
			if len(tries) > 0 && !d.sameCell(tries[0], run) {
				if !yield(tries, nil) {
					return
				}
				tries = tries[:0]
			}
			tries = append(tries, run)
		}
		if len(tries) > 0 {
			yield(tries, nil)
		}
	}
}

func (d *data) sameCell(a, b history.Summary) bool {
	return d.experiment.Type != history.Standalone && a.TaskUID == b.TaskUID && a.VariantUID == b.VariantUID &&
		a.Repetition == b.Repetition
}

func (d *data) addTries(tries []history.Summary) {
	last := tries[len(tries)-1]
	a := d.byUID[last.VariantUID]
	if a == nil {
		return // filed since the experiment was read
	}
	if last.State.Scored() {
		d.add(a, last)
	}
	d.faults += count(isFault(last.State))
	d.brokenGradings += count(last.State == record.EvaluationError)
	if slices.ContainsFunc(tries, func(try history.Summary) bool { return isFault(try.State) || try.Retried }) {
		c := a.cell(d.taskKey(last.TaskUID, last.TaskDigest))
		c.faulted++
		if last.State.Scored() {
			c.retried.Add(last.Passed())
		}
	}
}

func isFault(state record.State) bool { return !state.Scored() && state != record.Cancelled }

func (d *data) add(a *arm, run history.Summary) {
	c := a.cell(d.taskKey(run.TaskUID, run.TaskDigest))
	c.Add(run.Passed())
	c.seconds.add(run.AgentSeconds)
	if run.Tokens != nil {
		c.tokens.add(float64(*run.Tokens))
	}
	if run.Cost != nil {
		c.cost.add(*run.Cost)
	} else {
		a.firstUnpriced = cmp.Or(a.firstUnpriced, run.UID)
	}
	a.firstRun = cmp.Or(a.firstRun, run.UID)
	if run.AgentVersion != "" && !slices.Contains(a.AgentVersions, run.AgentVersion) {
		a.AgentVersions = append(a.AgentVersions, run.AgentVersion)
	}
	a.addRules(c, run)
	if run.Failure != "" {
		a.Failures[run.Failure]++
	}
	a.Timeouts += count(run.State == record.Timeout)
	a.Crashes += count(run.State == record.Failed)
	d.unsandboxed += count(run.Sandbox == record.NoSandbox && !run.Control)
	d.regraded += count(run.Regraded)
}

func (d *data) readMissing(ctx context.Context, store *history.Store) error {
	cells, err := store.Cells.Missing(ctx, d.experiment.UID)
	for _, c := range cells {
		if d.counts(c.Position) {
			d.byUID[c.VariantUID].cell(c.TaskUID).missing++
		}
	}
	return err
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
