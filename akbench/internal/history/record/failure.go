package record

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// FailureKind says how an agent failed at a task. It is empty for a pass, and for a run without a result.
type FailureKind string

// The kinds of failure.
const (
	NoChange        FailureKind = "no_change"
	DoesNotBuild    FailureKind = "does_not_build"
	WrongResult     FailureKind = "wrong_result"
	BrokeOtherTests FailureKind = "broke_other_tests"
	TimedOut        FailureKind = "timeout"
	Crashed         FailureKind = "crash"
)

// FailureKinds lists the kinds in the order in which they are shown.
func FailureKinds() []FailureKind {
	return []FailureKind{NoChange, DoesNotBuild, WrongResult, BrokeOtherTests, TimedOut, Crashed}
}

// Words spells the kind for people.
func (k FailureKind) Words() string { return strings.ReplaceAll(string(k), "_", " ") }

// LoadFailure comes before the compiler's or the loader's complaint in an evaluation's
// details. It is part of the format, as the only sign of a failed build that a record has.
const LoadFailure = "the tests do not compile or load: "

// Failure returns the kind of the run's failure. The history's second migration applies the same rules in SQL.
func (r *Run) Failure() FailureKind {
	switch r.State {
	case Timeout:
		return TimedOut
	case Failed:
		return Crashed
	case Completed:
		return r.FailureBy(r.Evaluation)
	default:
		return ""
	}
}

// FailureBy returns the kind of failure that a grading of the run's diff shows.
func (r *Run) FailureBy(e *Evaluation) FailureKind {
	switch {
	case e == nil || e.Verdict == VerdictPassed:
		return ""
	case !r.InImage() && !slices.ContainsFunc(r.Artifacts, func(a Artifact) bool { return a.Path == DiffFile }):
		return NoChange
	case strings.Contains(e.Details, LoadFailure):
		return DoesNotBuild
	case e.Verdict == VerdictRegression:
		return BrokeOtherTests
	default:
		return WrongResult
	}
}

// InImage reports whether the run's work was the state of a container, of which no diff is taken.
func (r *Run) InImage() bool {
	image := r.Manifest.Environment.Image
	return image != nil && image.HoldsTask
}

// FailureNames lists the kinds of failure as text.
func FailureNames() (names []string) {
	for _, kind := range FailureKinds() {
		names = append(names, string(kind))
	}
	return names
}

// ParseFailureKind reads a kind's name, also as tables spell it.
func ParseFailureKind(name string) (FailureKind, error) {
	name = strings.NewReplacer(" ", "_", "-", "_").Replace(name)
	if !slices.Contains(FailureNames(), name) {
		return "", exitcode.Unknown("kind of failure", name, FailureNames()).WithStatus(exitcode.WrongUsage)
	}
	return FailureKind(name), nil
}
