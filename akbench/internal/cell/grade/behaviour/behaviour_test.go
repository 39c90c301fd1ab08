package behaviour

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

type condition = descriptor.Condition

func conductOf(t *testing.T, tool, script string) *Conduct {
	t.Helper()
	input, _ := json.Marshal(map[string]string{"command": script})
	var trajectory bytes.Buffer
	steps := []transcript.Step{{Kind: transcript.StepToolCall, CallID: "1", Tool: tool, Input: input}}
	if err := transcript.WriteATIF(&trajectory, transcript.Result{Steps: steps}); err != nil {
		t.Fatal(err)
	}
	return &Conduct{FinalMessage: "The fault is in\nparse.go.", Trajectory: trajectory.Bytes()}
}

func followed(t *testing.T, c condition, work Work) bool {
	t.Helper()
	outcomes, err := Judge([]descriptor.Check{{Name: "c", Condition: c}}, work)
	if err != nil || !outcomes[0].Applied {
		t.Fatalf("%+v, %v", outcomes, err)
	}
	return outcomes[0].Followed
}

func TestOnlyACommandCountsAsRun(t *testing.T) {
	for script, want := range map[string]bool{
		`go test`: true,
		`cd a && CGO_ENABLED=0 go  test ./... 2>&1 | tail`: true,
		`/bin/bash -lc "cd a; /usr/bin/go \"test\" ."`:     true,
		`timeout -s KILL 60s env A=b go test`:              true,
		`out=$(go test)`:                                   true,
		"go test\nif then":                                 true,
		`mise exec -- stdbuf -o L go test`:                 true,
		`eval "go test"`:                                   true,
		`find . -name go.mod -execdir go test \;`:          true,
		"bash <<EOF\ngo test\nEOF":                         true,
		`command -v go test`:                               false,
		`echo go test`:                                     false,
		`git commit -m "a; go test"`:                       false,
		`ls # go test`:                                     false,
		"cat <<EOF\ngo test\nEOF":                          false,
		`go testify`:                                       false,
		`cargo test`:                                       false,
	} {
		work := Work{Conduct: conductOf(t, "Bash", script)}
		if followed(t, condition{Ran: "go test"}, work) != want ||
			followed(t, condition{NotRan: "go test"}, work) == want {
			t.Errorf("%q: want ran to be %v", script, want)
		}
	}
	if followed(t, condition{Ran: "go test"}, Work{Conduct: conductOf(t, "mcp__notes__save", "go test")}) {
		t.Error("a tool that is no shell ran a command")
	}
}

func TestConditions(t *testing.T) {
	file := func(text string) *workspace.File { return &workspace.File{Mode: 0o644, Data: []byte(text)} }
	work := Work{Subdir: "app", Conduct: conductOf(t, "bash", "gofmt -w .; ls; go vet"), Diff: workspace.Diff{
		{Path: "app/a.go", Old: file("old\nkept\n"), New: file("kept\n++new\r\ncafe\u0301\n")},
		{Path: "app/docs/gone.md", Old: file("text\n")},
	}}
	for _, test := range []struct {
		condition
		want bool
	}{
		{condition{InOrder: []descriptor.Pattern{"gofmt", "go|go vet"}}, true},
		{condition{InOrder: []descriptor.Pattern{"go vet", "gofmt"}}, false},
		{condition{InOrder: []descriptor.Pattern{"ls", "ls"}}, false},
		{condition{Touched: []string{"b.go", "a.go"}}, true},
		{condition{Touched: []string{"b.go"}}, false},
		{condition{NotTouched: []string{"docs"}}, false},
		{condition{NotTouched: []string{"vendor/**"}}, true},
		{condition{DiffMatches: `^\+\+new$`}, true},
		{condition{DiffMatches: `new`, In: []string{"docs"}}, false},
		{condition{DiffLacks: `old|kept|a\.go`}, true},
		{condition{DiffLacks: `new`}, false},
		{condition{DiffLacks: "new\n"}, false}, // as a YAML block gives it
		{condition{DiffMatches: "caf\u00e9"}, true},
		{condition{AnswerMatches: `parse\.go`, AnswerLacks: "sorry"}, true},
		{condition{AnswerMatches: `lex\.go`}, false},
		{condition{Ran: "ls", AnswerLacks: "(?i)FAULT"}, false},
	} {
		if followed(t, test.condition, work) != test.want {
			t.Errorf("%+v: want %v", test.condition, test.want)
		}
	}
}

func TestWhatCannotBeSeenIsNeverFollowed(t *testing.T) {
	checks := []descriptor.Check{{Name: "c", Advisory: true, Condition: condition{NotRan: "rm"}}}
	for _, conduct := range []*Conduct{nil, {CallsHidden: true}} {
		if got, err := Judge(checks, Work{Conduct: conduct}); err != nil || got[0].Applied || got[0].Followed {
			t.Errorf("%+v, %v", got, err)
		}
	}
	checks[0].Advisory = false
	if _, err := Judge(checks, Work{Conduct: &Conduct{CallsHidden: true}}); err == nil {
		t.Error("hidden commands decided a verdict")
	}
}

func TestAPatternThatCouldNeverMatchIsRefused(t *testing.T) {
	for _, pattern := range []string{"\bword\b", "one\ntwo", strings.Repeat("a", 1001)} {
		if err := (&condition{DiffLacks: descriptor.Pattern(pattern)}).Validate(); err == nil {
			t.Errorf("%q is accepted", pattern)
		}
	}
}
