package grade

import "context"

// These numbers set the error rates that docs/reference/grading.md states.
const (
	// A check that failed is run on until its passes lead by leadToPass, or its failures by leadToFail.
	leadToPass, leadToFail = 3, 4
	// sampleSize is the most runs that any one state of a task gets.
	sampleSize = 25
	// raceMargin is how many more failures in a sample show that a check detects the task's defect.
	raceMargin = 6
	// Runs that reach a limit are costly, so no more are made once those lead the others by leadToStop.
	leadToStop = 2
)

// An outcome is how one check, such as a test, fared in one run.
type outcome struct {
	passed bool
	// stopped is set if the run reached a limit.
	stopped bool
}

// trials gives a check's outcome in the i-th run on one state of a task.
type trials func(ctx context.Context, i int) (outcome, error)

// A tally counts a check's outcomes.
type tally struct{ passes, failures, stops int }

func (t tally) runs() int    { return t.passes + t.failures }
func (t tally) varies() bool { return t.passes > 0 && t.failures > 0 }

// settled reports whether the check mostly passes or mostly fails, beyond much doubt.
func (t tally) settled() bool {
	return t.passes-t.failures >= leadToPass || t.failures-t.passes >= leadToFail
}

func (t tally) tooCostly() bool { return t.stops-(t.runs()-t.stops) >= leadToStop }

// until counts outcomes until there are enough, or a whole sample.
func (run trials) until(ctx context.Context, enough func(tally) bool) (t tally, err error) {
	for t.runs() < sampleSize && !t.tooCostly() && !enough(t) {
		o, err := run(ctx, t.runs())
		if err != nil {
			return t, err
		}
		if o.passed {
			t.passes++
		} else {
			t.failures++
		}
		if o.stopped {
			t.stops++
		}
	}
	return t, nil
}

func (run trials) sample(ctx context.Context) (tally, error) {
	return run.until(ctx, func(tally) bool { return false })
}

// canPass reports whether the check passes in any of a few runs.
func (run trials) canPass(ctx context.Context) (bool, error) {
	t, err := run.until(ctx, func(t tally) bool { return t.passes > 0 || t.runs() == patience })
	return t.passes > 0, err
}

// A cause is why a check failed on an agent's work.
type cause int

const (
	wrongWork  cause = iota // the check never passes
	flakyWork               // it passes at times, and nothing excuses its failures
	flakyCheck              // correct code fails it at times too
)

// A suspect is a check that failed in the first run on an agent's work.
type suspect struct {
	// solved is nil if the task has no solution.
	work, solved, untouched trials
	// old is set for a test that the work only had to keep passing.
	old bool
}

// cause repeats the check on the work and, only if its outcome changes, on code that is not the agent's.
func (s suspect) cause(ctx context.Context) (cause, error) {
	work, err := s.work.until(ctx, tally.settled)
	if err != nil || work.passes == 0 {
		return wrongWork, err
	}
	excused, err := s.excused(ctx, work)
	if excused {
		return flakyCheck, err
	}
	return flakyWork, err
}

func (s suspect) excused(ctx context.Context, work tally) (bool, error) {
	if s.solved != nil {
		if alike, err := failsAlike(ctx, s.solved, work); err != nil || !alike {
			return false, err
		}
		race, err := s.detectsRace(ctx)
		return !race, err
	}
	if s.old {
		return failsAlike(ctx, s.untouched, work)
	}
	// No code is known to be correct. The work gets the benefit of the doubt, unless luck is all that it takes.
	lucky, err := s.untouched.canPass(ctx)
	return !lucky && work.passes > work.failures, err
}

// failsAlike reports whether trusted code fails a check by chance, and about as often as the work.
func failsAlike(ctx context.Context, trusted trials, work tally) (bool, error) {
	if work.passes > work.failures {
		t, err := trusted.until(ctx, tally.varies)
		return t.varies(), err
	}
	t, err := trusted.sample(ctx)
	return t.varies() && 3*t.failures >= t.runs(), err
}

// detectsRace reports whether the defect passes the check by luck, yet fails it clearly more often than the
// solution does. Forgiving a failure would then forgive the defect.
func (s suspect) detectsRace(ctx context.Context) (bool, error) {
	if lucky, err := s.untouched.canPass(ctx); err != nil || !lucky {
		return false, err
	}
	untouched, err := s.untouched.sample(ctx)
	if err != nil || untouched.failures < raceMargin {
		return false, err
	}
	solved, err := s.solved.sample(ctx)
	return untouched.failures-solved.failures >= raceMargin, err
}

// regressed is cause for a test of the whole suite. A large suite has many tests that fail too rarely
// for any sample to show it, so one failure alone is never held against the work.
func (s suspect) regressed(ctx context.Context) (bool, error) {
	work, err := s.work.until(ctx, tally.settled)
	if err != nil || work.passes == 0 || work.failures <= 1 {
		return work.passes == 0, err
	}
	alike, err := failsAlike(ctx, s.solved, work)
	if err == nil && !alike { // The solution may have steadied the test, which nobody asked of the work.
		alike, err = failsAlike(ctx, s.untouched, work)
	}
	return !alike, err
}
