package state

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// recorded returns the files, as they are read back, after a save of the wanted records.
func recorded(files []recordFile, wanted records) []recordFile {
	kept, added := revise(files, wanted)
	if len(added.records) > 0 {
		text := added.encode()
		added, _ = parseRecordFile(added.id, text)
		kept = append(kept, added)
	}
	return kept
}

func TestRecordFilesHoldWhatWasSavedLastAndStayFew(t *testing.T) {
	keys := []string{"a", "b c", `"d"`, "e#f\ng", " h ", "overrides", strings.Repeat("long/", 60)}
	values := rapid.SampledFrom([]Fingerprint{"1:1", "2:2", "3:3", "1:1 2:2"})
	rapid.Check(t, func(t *rapid.T) {
		var files []recordFile
		for _, wanted := range rapid.SliceOfN(rapid.MapOf(rapid.SampledFrom(keys), values), 1, 30).Draw(t, "saves") {
			files = recorded(files, wanted)
			same := cmp.Comparer(func(a, b Fingerprint) bool { return a.includes(b) && b.includes(a) })
			if diff := cmp.Diff(wanted, inForce(files), same); diff != "" {
				t.Fatal(diff)
			}
		}
		if len(files) > 4*len(keys) {
			t.Fatalf("%d files", len(files))
		}
		if left := recorded(files, nil); len(left) > 0 {
			t.Fatalf("%d files record nothing", len(left))
		}
	})
}

func FuzzParseRecordFile(f *testing.F) {
	f.Add("abc123 agentrig records, format 2\nabc123 overrides x\nabc123 1:1 CLAUDE.md\nabc123 - \"a\\nb\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		first, _ := parseRecordFile("", text)
		second, _ := parseRecordFile("", first.encode())
		if !slices.Equal(slices.Sorted(maps.Keys(first.records)), slices.Sorted(maps.Keys(second.records))) {
			t.Errorf("%q came back as %q", first.records, second.records)
		}
	})
}
