package experiment

// Estimate is what the whole plan should take, going by the history. A figure
// is nil unless every variant has a basis for it.
type Estimate struct {
	CostUSD *float64 `json:"cost_usd"`
	// Seconds is the time on the clock, at the file's concurrency.
	Seconds *float64 `json:"seconds"`
	// PastRuns is how many results the figures rest on.
	PastRuns int    `json:"past_runs"`
	Reason   string `json:"reason,omitempty"`
}

// Workload is what one variant will run, and what is known of such runs.
type Workload struct {
	Label       string
	Tasks       []string // by uid
	Repetitions int
	// Past is shared by the variants that have the same agent and model.
	Past *Past
}

// NewEstimate prices each cell at the mean of its agent and model on its task, or else on any task.
func NewEstimate(workloads []Workload, concurrency int) Estimate {
	estimate := Estimate{CostUSD: new(0.0), Seconds: new(0.0)}
	counted := map[*Past]bool{}
	for _, w := range workloads {
		if w.Past.overall.Runs == 0 {
			return Estimate{Reason: "the history has no runs of " + w.Label + "; --only 10 --store would give it some"}
		}
		if !counted[w.Past] {
			counted[w.Past] = true
			estimate.PastRuns += w.Past.overall.Runs
		}
		if w.Past.overall.Priced == 0 {
			estimate.CostUSD, estimate.Reason = nil, "the past runs of "+w.Label+" have no cost"
		}
		for _, uid := range w.Tasks {
			seconds, cost := w.Past.mean(uid)
			*estimate.Seconds += seconds * float64(w.Repetitions) / float64(concurrency)
			if estimate.CostUSD != nil {
				*estimate.CostUSD += cost * float64(w.Repetitions)
			}
		}
	}
	return estimate
}

// Sample sums the results of one agent and model on one task, in one experiment.
type Sample struct {
	Experiment, Model, TaskUID string
	Runs, Passed               int
	Seconds                    float64 // set-up and grading included
	// Cost is that of the Priced runs, and CostSquares sums the square of each.
	Priced            int
	Cost, CostSquares float64
}

func (s Sample) plus(other Sample) Sample {
	return Sample{
		Runs: s.Runs + other.Runs, Passed: s.Passed + other.Passed, Seconds: s.Seconds + other.Seconds,
		Priced: s.Priced + other.Priced, Cost: s.Cost + other.Cost, CostSquares: s.CostSquares + other.CostSquares,
	}
}

// Past is the record of one agent with one model.
type Past struct {
	overall Sample
	byTask  map[string]Sample
	// experiments holds the uids of those that the samples come from.
	experiments map[string]bool
}

// NewPast gathers the samples of one model.
func NewPast(model string, samples []Sample) *Past {
	p := &Past{byTask: map[string]Sample{}, experiments: map[string]bool{}}
	for _, s := range samples {
		if s.Model == model {
			p.overall, p.byTask[s.TaskUID] = p.overall.plus(s), p.byTask[s.TaskUID].plus(s)
			p.experiments[s.Experiment] = true
		}
	}
	return p
}

func (p *Past) mean(taskUID string) (seconds, cost float64) {
	timed, priced := p.byTask[taskUID], p.byTask[taskUID]
	if timed.Runs == 0 {
		timed = p.overall
	}
	if priced.Priced == 0 {
		priced = p.overall
	}
	return timed.Seconds / float64(timed.Runs), priced.Cost / float64(priced.Priced)
}
