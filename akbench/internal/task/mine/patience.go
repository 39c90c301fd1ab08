package mine

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// So many failed setups or whole suites in a row end a search: the history cannot
// be built here, or not from that point back.
const (
	patienceAtFirst = 5
	patienceLater   = 15
)

// timeForAlikeFailures is how long a search goes on while all its candidates fail alike. It leaves time to stop.
const timeForAlikeFailures = 55 * time.Second

// patience decides when a search is in vain.
type patience struct {
	left int // how many more setups or whole suites may fail
	// alike holds the first candidates that were tried, for as long as all have failed in one way.
	alike  []Outcome
	varied bool
	last   Outcome // the latest that failed
}

func (p *patience) note(o Outcome) {
	switch {
	case o.Reason == SetupFailed, o.Reason == SuiteFails && !o.Earlier:
		p.left, p.last = p.left-1, o
	case o.Reason == "" || o.Reason.isPermanent():
		p.left = patienceLater
	}
	switch failed := o.Reason == SetupFailed || o.Reason == SolutionFails; {
	case o.Reason == "" || o.Reason.isPermanent() && !failed:
		p.varied = true
	case failed && !o.Earlier:
		p.varied = p.varied || len(p.alike) > 0 && symptom(p.alike[0]) != symptom(o)
		p.alike, p.last = append(p.alike, o), o
	}
}

// isOver takes fewer failures as proof once the first minute is up.
func (p *patience) isOver(late bool) bool {
	enough := patienceAtFirst
	if late {
		enough = 2
	}
	return p.left <= 0 || !p.varied && len(p.alike) >= enough
}

var incidentals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\S*[/\d]\S*`) })

// symptom is a failure without what differs from commit to commit: paths, numbers and the name of the test.
func symptom(o Outcome) string {
	detail := o.Detail
	if _, message, named := strings.Cut(detail, " fails: "); named {
		detail = message
	}
	return string(o.Reason) + strings.Join(strings.Fields(incidentals().ReplaceAllString(detail, "")), " ")
}

// remedies name the flags that may help with a reason.
var remedies = map[Reason]string{
	SetupFailed: "give the commands that install the dependencies with --setup, or keep to the part that installs " +
		"here with --path",
	SolutionFails: "prepare what the tests lack with --setup, start them your own way with --test-command, or keep " +
		"to another part with --path",
	SuiteFails:       "allow more time with --timeout, or narrow the suite with --test-command",
	UnknownRunner:    "give --test-command, with {report} for the JUnit XML that it writes",
	ToolchainMissing: "install the program and put it on PATH, or keep to another part with --path",
	VagueMessage:     "have an agent write the prompts with --describe-with",
	Unreadable:       `get the missing objects with "git fetch --refetch", or mine a full clone`,
}

// Err is nil if the search gave a task.
func (r *Report) Err() error {
	if len(r.Tasks) > 0 {
		return nil
	}
	if o := r.StoppedBy; o != nil {
		return exitcode.New("no_tasks", "the first candidates all failed, as %.10s did: %s", o.Commit, o.Detail).
			WithHint("%s", remedies[o.Reason])
	}
	hint := "see each rejection with --json, or widen the search"
	for _, reason := range r.Reasons() {
		if remedy := remedies[reason]; remedy != "" {
			hint = "for " + string(reason) + ", " + remedy
			break
		}
	}
	return exitcode.New("no_tasks", "no commit gave a task").WithHint("%s", hint)
}
