package mine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/output"
)

// Reason says why a commit gave no task.
type Reason string

// The reasons, in the order in which they are checked.
const (
	Merge            Reason = "merge"
	NoParent         Reason = "no_parent"
	NoTests          Reason = "no_tests"
	NoCode           Reason = "no_code"
	Revert           Reason = "revert"
	Duplicate        Reason = "duplicate"
	Deleted          Reason = "deleted"
	Unreadable       Reason = "unreadable"
	Submodule        Reason = "submodule"
	TooLarge         Reason = "too_large"
	Trivial          Reason = "trivial"
	UnknownRunner    Reason = "unknown_runner"
	VagueMessage     Reason = "vague_message"
	MessageHasPatch  Reason = "message_has_patch"
	ExactOutput      Reason = "exact_output"
	Unsuitable       Reason = "unsuitable_files"
	ToolchainMissing Reason = "toolchain_missing"
	SetupFailed      Reason = "setup_failed"
	SolutionFails    Reason = "solution_fails"
	PassesBefore     Reason = "passes_before"
	Flaky            Reason = "flaky"
	SuiteFails       Reason = "suite_fails"
)

var meanings = map[Reason]string{
	Merge:            "a merge; its commits are looked at one by one",
	NoParent:         "the first commit, or the oldest of a shallow clone",
	NoTests:          "changes no test",
	NoCode:           "changes no code",
	Revert:           "undoes another commit",
	Duplicate:        "a copy of a newer commit",
	Deleted:          "its task was deleted; --fresh brings it back",
	Unreadable:       "the clone lacks some of its files, or they are damaged",
	Submodule:        "changes a submodule",
	TooLarge:         "too large to state in a prompt",
	Trivial:          "only renames something, or rewords a text",
	UnknownRunner:    "its test runner is unknown; give --test-command",
	VagueMessage:     "its message says too little; --describe-with can write a prompt",
	MessageHasPatch:  "its message contains the patch",
	ExactOutput:      "its tests compare more exact output than a prompt can give",
	Unsuitable:       "its files cannot be made a task",
	ToolchainMissing: "needs a program that is not installed",
	SetupFailed:      "its dependencies could not be installed; see --setup",
	SolutionFails:    "its tests do not pass here even after the change",
	PassesBefore:     "its tests pass before the change too",
	Flaky:            "its tests vary between runs",
	SuiteFails:       "the repository's whole suite cannot be run; see --timeout and --test-command",
}

// Meaning explains the reason in a few words.
func (r Reason) Meaning() string { return meanings[r] }

// IsCandidates reports whether the reason is one for rejecting a commit that changes both code and tests.
func (r Reason) IsCandidates() bool {
	return !slices.Contains([]Reason{"", Merge, NoParent, NoTests, NoCode}, r)
}

// isPermanent reports whether a rejection took a proof, and would come out the same again.
func (r Reason) isPermanent() bool {
	return r == SolutionFails || r == PassesBefore || r == Flaky || r == SuiteFails
}

// A rejectionError is why a candidate is not kept.
type rejectionError struct {
	reason Reason
	detail string
}

func (r rejectionError) Error() string { return r.detail }

func reject(reason Reason, format string, args ...any) error {
	return rejectionError{reason, fmt.Sprintf(format, args...)}
}

// An Outcome is what became of one commit: a task, or a reason.
type Outcome struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`

	ID  string `json:"id,omitempty"`
	Dir string `json:"path,omitempty"`
	// Earlier marks what a previous search found.
	Earlier bool `json:"earlier,omitempty"`
	// Unguarded names the repository's other suites that cannot run in whole, each with its reason. A search tries
	// each suite with one task only.
	Unguarded []string `json:"unguarded,omitempty"`

	Reason Reason `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`

	order int
}

// Cause says in one line why the commit was rejected.
func (o Outcome) Cause() string {
	const most = 200
	cause := []rune(strings.Join(strings.Fields(cmp.Or(o.Detail, o.Reason.Meaning())), " "))
	if o.Reason == SetupFailed && len(cause) > most { // An installer names its error last.
		return "…" + string(cause[len(cause)-most:])
	}
	return output.Clip(string(cause), most)
}

// A Report sums up a search.
type Report struct {
	Repository string `json:"repository"`
	// Examined counts the commits that were looked at.
	Examined   int            `json:"examined"`
	Tasks      []Outcome      `json:"tasks"`
	Rejections map[Reason]int `json:"rejections"`
	// Rejected lists the candidates: the rejected commits that change code and tests.
	Rejected []Outcome `json:"rejected"`
	Shallow  bool      `json:"shallow"`
	// GaveUp marks a search that ended since too many candidates in a row could not be tested.
	GaveUp bool `json:"gave_up"`
	// StoppedBy is then the last of those.
	StoppedBy *Outcome `json:"stopped_by,omitempty"`
}

func (r *Report) add(o Outcome) {
	r.Examined++
	if o.Reason == "" {
		r.Tasks = append(r.Tasks, o)
		return
	}
	r.Rejections[o.Reason]++
	if o.Reason.IsCandidates() {
		r.Rejected = append(r.Rejected, o)
	}
}

func (r *Report) sort() {
	for _, outcomes := range [][]Outcome{r.Tasks, r.Rejected} {
		slices.SortFunc(outcomes, func(a, b Outcome) int { return cmp.Compare(a.order, b.order) })
	}
}

// Unguarded returns what the tasks' Unguarded lists hold, each suite once, with the reason of the newest task.
func (r *Report) Unguarded() (gaps []string) {
	named := map[string]bool{}
	for _, task := range r.Tasks {
		for _, gap := range task.Unguarded {
			if suite, _, _ := strings.Cut(gap, ": "); !named[suite] {
				gaps, named[suite] = append(gaps, gap), true
			}
		}
	}
	return gaps
}

// Reasons returns the reasons that occurred, the most frequent first.
func (r *Report) Reasons() []Reason {
	return slices.SortedFunc(maps.Keys(r.Rejections), func(a, b Reason) int {
		return cmp.Or(cmp.Compare(r.Rejections[b], r.Rejections[a]), cmp.Compare(a, b))
	})
}
