package memory_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/memory"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestCaptureFollowsNoLinkOutOfTheRun(t *testing.T) {
	top, hidden := t.TempDir(), t.TempDir()
	must.OK(t, memory.Snapshot{"test": []byte("hidden")}.Restore(hidden, "wiki"),
		memory.Snapshot{"note": []byte("mine")}.Restore(top, "store"),
		os.Symlink(filepath.Join(hidden, "wiki/test"), filepath.Join(top, "store/file")),
		os.Symlink(hidden, filepath.Join(top, "store/folder")),
		os.Symlink(hidden, filepath.Join(top, "linked")))

	for folder, want := range map[string]memory.Snapshot{
		"store": {"note": []byte("mine")}, "linked": {}, "linked/wiki": {}, "absent": {},
	} {
		got, err := memory.Capture(top, folder)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", folder, err, diff)
		}
	}
}

func TestCaptureRefusesAnOversizedStore(t *testing.T) {
	top := t.TempDir()
	must.OK(t, memory.Snapshot{"big": nil}.Restore(top, "store"),
		os.Truncate(filepath.Join(top, "store/big"), memory.MaxBytes+1))
	if _, err := memory.Capture(top, "store"); !errors.Is(err, memory.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestVisitCountsOnlyWhatWasLearned(t *testing.T) {
	const template, lesson = "Write each lesson on a line below.", "The cache must be flushed before a resize."
	result := func(texts ...string) transcript.Result {
		r := transcript.Result{ToolCalls: map[string]int{}}
		for _, text := range texts {
			r.Steps = append(r.Steps, transcript.Step{Kind: transcript.StepToolResult, Text: text})
		}
		return r
	}
	for name, test := range map[string]struct {
		request    string
		result     transcript.Result
		retrievals *int
		hit        *bool
	}{
		"read by a tool":     {"", result(lesson, "other", lesson), new(2), new(true)},
		"sent by the client": {lesson, result(), new(0), new(true)},
		"only the template":  {template, result(template), new(0), new(false)},
		"nothing to see":     {"", transcript.Result{}, nil, nil},
	} {
		top := t.TempDir()
		must.OK(t, memory.Snapshot{"index": []byte(template), "stale": nil}.Restore(top, "wiki"))
		part := memory.Part{Arm: record.Replay, Store: memory.Snapshot{"index": []byte(template + "\n" + lesson)}}
		access, err := part.Begin(top, "wiki", "a prompt")
		must.OK(t, err, os.WriteFile(filepath.Join(top, "wiki/new"), []byte("x"), 0o600))
		if test.request != "" {
			access.Request(fmt.Appendf(nil, `{"system": %q}`, test.request))
		}
		got, _, err := access.End(test.result)
		want := &record.Memory{
			Arm: record.Replay, Snapshot: part.Store.Digest(), Writes: 1,
			Retrievals: test.retrievals, Hit: test.hit, SizeBytes: part.Store.Size() + 1,
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}
