package journal

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestPushbackFollowsTheSessionsLatestAttach(t *testing.T) {
	records := Journal{Dir: t.TempDir()}
	entry := func(clock, session string, modes ...string) Entry {
		return Entry{Time: "2026-03-01T" + clock, SessionID: &session, Modes: modes}
	}
	attach := func(e Entry) error { return records.Attaches().Append(Attach{Entry: e}) }
	gate := func(e Entry) error { return records.Gates().Append(Gate{Entry: e}) }
	if err := errors.Join(
		attach(entry("08:00:00Z", "old", "often")),
		attach(entry("10:00:00Z", "a", "often")),
		attach(entry("19:01:00+09:00", "a", "often", "bad")),
		attach(entry("10:02:00Z", "b", "often")),
		gate(entry("10:03:00Z", "a", "often", "bad")),
		gate(entry("10:04:00Z", "a", "often", "bad")),
		gate(entry("10:05:00Z", "old", "often")), // its attach is before the period
		attach(entry("10:06:00Z", "a", "often")),
	); err != nil {
		t.Fatal(err)
	}
	report, _, err := records.Stats(StatsOptions{Since: new(time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)), HasMarkers: true})
	var got [][]any
	for _, m := range report.Modes {
		got = append(got, []any{m.Name, m.Attaches, m.Pushback.Attaches})
	}
	if diff := cmp.Diff([][]any{{"bad", 1, 1}, {"often", 4, 1}}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}
