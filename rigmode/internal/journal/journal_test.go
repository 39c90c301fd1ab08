package journal

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

var (
	anyText = rapid.OneOf(rapid.String(),
		rapid.SampledFrom([]string{"a", "a/b", "<é>", "5f1c9a2e-77b0-4c1d-9e3a", "5f1c9a2e-77b0-4c1d-9e3a-0b"}))
	anyList  = rapid.SliceOfN(anyText, 1, 3)
	anyEntry = rapid.Custom(func(t *rapid.T) Entry {
		return NewEntry(anyText.Draw(t, "session"), anyList.Draw(t, "modes"))
	})
)

func TestCodecAgreesWithEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return anyText.Draw(t, "text") }
		entry := anyEntry.Draw(t, "entry")
		checkCodec(t, Attach{
			entry, text(), Nullable(text()), Nullable(text()), map[string]string{text(): text(), text(): text()},
			anyList.Draw(t, "referred"), anyList.Draw(t, "omitted"), rapid.Bool().Draw(t, "no markers"),
		})
		checkCodec(t, Attach{Entry: entry})
		checkCodec(t, Gate{entry, text(), text()})
	})
}

func checkCodec[R Record](t *rapid.T, want R) {
	var read R
	if err := json.Unmarshal(want.line(), &read); err != nil || !cmp.Equal(want, read) {
		t.Fatalf("wrote %s (%v)", want.line(), err)
	}
	written, _ := json.Marshal(want)
	if read, err := decode[R](written); err != nil || !cmp.Equal(want, read) {
		t.Fatalf("read %s as %+v (%v)", written, read, err)
	}
}

// TestNewestIsEachReversed sets the backward scan, with its blocks and sieve, against the plain one.
func TestNewestIsEachReversed(t *testing.T) {
	log := Journal{t.TempDir()}.Attaches()
	rapid.Check(t, func(t *rapid.T) {
		entries := rapid.SliceOfN(anyEntry, 1, 12).Draw(t, "entries")
		var content []byte
		for _, entry := range entries {
			padding := rapid.OneOf(rapid.IntRange(0, firstBlock), rapid.IntRange(0, 3*fullBlock)).Draw(t, "padding")
			line, _ := json.Marshal(Attach{Entry: entry, Agent: strings.Repeat("x", padding)})
			content = append(append(content, line...),
				rapid.SampledFrom([]string{"\n", "\r\n", "\n\n\xff{\n", ""}).Draw(t, "end")...)
		}
		if err := os.WriteFile(log.Path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		filter := rapid.SampledFrom([]Filter{{}, {Mode: entries[0].Modes[0]}, {SessionID: anyText.Draw(t, "wanted")}}).
			Draw(t, "filter")

		var want, got []Entry
		_, eachErr := log.Each(func(a Attach) {
			if filter.accepts(a.Entry) {
				want = slices.Insert(want, 0, a.Entry)
			}
		})
		newestErr := log.Newest(filter, func(a Attach) bool { got = append(got, a.Entry); return true })
		if diff := cmp.Diff(want, got); diff != "" || eachErr != nil || newestErr != nil {
			t.Fatal(diff, eachErr, newestErr)
		}
	})
}

func TestOversizeLinesHideNothing(t *testing.T) {
	log := Journal{t.TempDir()}.Gates()
	record := string(Gate{Entry: NewEntry("s", []string{"m"})}.line())
	content := "\uFEFF" + record + strings.Repeat("\x00", 3*maxLine) + "\n" + record +
		strings.Repeat("[", maxLine/2) + "\n" + record
	if err := os.WriteFile(log.Path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	var forward, backward int
	damage, _ := log.Each(func(Gate) { forward++ })
	err := log.Newest(Filter{}, func(Gate) bool { backward++; return true })
	if forward != 3 || backward != 3 || damage.lines != 2 || damage.firstLine != 2 || err != nil {
		t.Errorf("%d and %d records, damage %+v, %v", forward, backward, damage, err)
	}
}

func TestCooldownFilesDoNotPileUp(t *testing.T) {
	j := Journal{t.TempDir()}
	count := func(session string, started Cooldowns) {
		if err := j.CountPrompt(session, j.Cooldowns(session), started); err != nil {
			t.Fatal(err)
		}
	}
	count("abandoned", Cooldowns{"m": {Left: 5}})
	for _, path := range []string{j.cooldownPath("abandoned"), j.Dir + "/cooldowns/" + sweepMark} {
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-2*cooldownLife)); err != nil {
			t.Fatal(err)
		}
	}
	count("finished", Cooldowns{"m": {Left: 1}})
	count("finished", nil)
	if left, err := os.ReadDir(j.Dir + "/cooldowns"); err != nil || len(left) != 1 || left[0].Name() != sweepMark {
		t.Errorf("left over: %v, %v", left, err)
	}
}

// FuzzSieve checks that sampling misses no occurrence and invents none.
func FuzzSieve(f *testing.F) {
	f.Add("5f1c9a2e-77b0-4c1d-9e3a", `{"session_id":`, "}", true)
	f.Fuzz(func(t *testing.T, session, before, after string, present bool) {
		s := newSieve(Filter{SessionID: session})
		text := before + after
		if present {
			text = before + string(s.needle) + after
		}
		if want := strings.Contains(text, string(s.needle)); s.mayHold([]byte(text)) != want {
			t.Errorf("%q in %q: want %v", s.needle, text, want)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"ts":"2026-03-01T10:00:00Z","session_id":null,"modes":["a\u00e9"],"cwd":"/"}`)
	f.Fuzz(func(t *testing.T, line string) {
		record, err := decode[Attach]([]byte(line))
		if err == nil && (!json.Valid([]byte(line)) || !json.Valid(record.line())) {
			t.Errorf("%q was read, and written as %q", line, record.line())
		}
	})
}
