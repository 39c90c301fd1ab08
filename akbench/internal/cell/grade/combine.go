package grade

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// verdictf returns a result whose score is all, nothing, or unknown if the measurement broke.
func verdictf(verdict record.Verdict, format string, args ...any) Result {
	r := Result{Evaluation: record.Evaluation{Verdict: verdict, Details: fmt.Sprintf(format, args...)}}
	switch {
	case verdict == record.VerdictPassed:
		r.Score = ratio(1, 1)
	case !verdict.Broken():
		r.Score = ratio(0, 1)
	}
	return r
}

// attach keeps a file as evidence, unless it is empty.
func (r *Result) attach(name string, data []byte) {
	if len(data) == 0 {
		return
	}
	if r.Files == nil {
		r.Files = map[string][]byte{}
	}
	r.Files[name] = data
}

// noteRestored tells which of the diff's changes did not count.
func (r *Result) noteRestored(paths []string) {
	if len(paths) > 0 {
		r.Details += "\nChanges to tests and their configuration were left out: " + listOf(paths)
	}
}

// listOf names the first few of many.
func listOf(names []string) string { return output.Some(names, 3) }

// combine makes one result of several evaluators'.
func combine(ctx context.Context, evaluators []*evaluator, results []Result) (_ Result, err error) {
	if len(results) == 1 {
		return results[0], nil
	}
	all := Result{Reported: map[string]record.TestStatus{}}
	var ids, versions, details []string
	for _, r := range results {
		ids, versions = append(ids, r.EvaluatorID), append(versions, r.EvaluatorVersion)
		details = append(details, r.EvaluatorID+": "+r.Details)
		all.Passed, all.Failed, all.Skipped, all.Total = all.Passed+r.Passed, all.Failed+r.Failed, all.Skipped+
			r.Skipped, all.Total+r.Total
		all.DurationSeconds += r.DurationSeconds
		all.Tests = append(all.Tests, r.Tests...)
		all.Checks = append(all.Checks, r.Checks...)
		if r.Rewards != nil {
			all.Rewards = r.Rewards
		}
		all.Judgements = append(all.Judgements, r.Judgements...)
		for name, data := range r.Files {
			all.attach(strings.NewReplacer("/", "_", ":", "_").Replace(r.EvaluatorID)+"/"+name, data)
		}
		maps.Copy(all.Reported, r.Reported)
		r.Tests, r.Checks, r.Judgements = nil, nil, nil // They stand once, above.
		all.Parts = append(all.Parts, r.Evaluation)
	}
	all.EvaluatorID, all.EvaluatorVersion, all.Details = strings.Join(ids, "+"), strings.Join(versions,
		"+"), strings.Join(details, "\n")
	if all.Verdict = combinedVerdict(evaluators, results); !all.Verdict.Broken() {
		all.Score, err = meanScore(ctx, evaluators, results, all.Verdict)
	}
	return all, err
}

// combinedVerdict lets a broken measurement win, then the first decisive
// evaluator that did not pass. The others can only lower a pass to partial.
func combinedVerdict(evaluators []*evaluator, results []Result) record.Verdict {
	if i := slices.IndexFunc(results, func(r Result) bool { return r.Verdict.Broken() }); i >= 0 {
		return results[i].Verdict
	}
	verdict, decided := record.VerdictPassed, false
	for i, r := range results {
		switch kind := evaluators[i].Kind; {
		case r.abstains:
		case kind == descriptor.DiffEvaluator && r.Verdict == record.VerdictPartial:
			// That is the best that it can say, and no finding.
		case kinds[kind].advisory:
			if r.Verdict != record.VerdictPassed {
				verdict = record.VerdictPartial
			}
		case r.Verdict != record.VerdictPassed:
			return r.Verdict
		default:
			decided = true
		}
	}
	if !decided {
		return record.VerdictPartial
	}
	return verdict
}
