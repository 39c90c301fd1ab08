package mode

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rigkit-dev/rigkit/rigmode/internal/match"
)

func folderOf(t *testing.T, files map[string]string) []Folder {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return []Folder{{Path: dir, Source: User}}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "---\nname: review\ntriggers: c#, that's it\n---\nFind\nfaults.\n"
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+clean)))
	triggers := func(value string) string { return strings.Replace(clean, " c#, that's it", value, 1) }
	for name, content := range map[string]string{
		"clean":       clean,
		"BOM":         "\uFEFF" + clean,
		"CRLF":        strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":      string(wide),
		"blank lines": "\n" + strings.Replace(clean, "\n", "\n\n", 4),
		"letter case": strings.Replace(clean, "triggers", "Triggers", 1),
		"indented":    strings.Replace(clean, "triggers", "  triggers", 1),
		"quoted":      triggers(` "c#, that's it"`),
		"list":        triggers(` ['c#', "that's it"] # mine`),
		"block":       triggers("\n  - c#\n  - that's it # mine"),
		"no space":    triggers("c#,that's it,"),
		"long":        clean + strings.Repeat("\n", 100_000),
	} {
		t.Run(name, func(t *testing.T) {
			folders := folderOf(t, map[string]string{"review.MD": content, "._review.md": "\x00", "notes.txt": ""})
			want := []*Mode{{
				Name: "review", Path: filepath.Join(folders[0].Path, "review.MD"), Source: User,
				Terms: match.Terms{Triggers: []string{"c#", "that's it"}}, Body: "Find\nfaults.",
			}}
			got, findings := Load(folders)
			if diff := cmp.Diff(want, got); diff != "" || len(findings) > 0 {
				t.Error(findings, diff)
			}
		})
	}
}

func TestSizeLimits(t *testing.T) {
	const header = "---\nalways: true\n---\n"
	files := map[string]string{"0.md": header + strings.Repeat("x", maxFileSize)}
	for i := range maxFolderSize/maxFileSize + 2 {
		files[strconv.Itoa(10+i)+".md"] = header + strings.Repeat("x", maxFileSize-len(header))
	}
	modes, findings := Load(folderOf(t, files))
	if len(modes) != 33 || len(findings) != 2 || findings[0].Code != "too_large" || findings[1].Code != "too_large" {
		t.Errorf("%d modes, findings %v", len(modes), findings)
	}
}

// FuzzLoadWanted checks that the hook's short cut finds the modes that a full load does.
func FuzzLoadWanted(f *testing.F) {
	f.Add("---\nname: b\ntriggers: no\n---\nfirst\n---\n", "---\ntriggers: yes\n---\nsecond")
	f.Add("\n---\ntriggers: yes\n---\nfirst", "---\r\ntriggers: yes\r\n---\r\n\n---\n")
	f.Add("---\nname: b\n---\n\x00", "---\ntriggers: yes\n---\nsecond")
	f.Add("---\ntriggers: yes\n----\n\n---\nfirst", "---\ntriggers: yes\n---\n\ufeffsecond\r\nline")
	f.Fuzz(func(t *testing.T, a, b string) {
		wanted := func(m *Mode) bool { return slices.Contains(m.Triggers, "yes") }
		load := func(l loader) []*Mode {
			l.byName = map[string]owner{}
			_, _ = l.loadMode("a.md", User, []byte(a)), l.loadMode("b.md", User, []byte(b))
			return append([]*Mode{}, slices.DeleteFunc(l.modes, func(m *Mode) bool { return !wanted(m) })...)
		}
		if diff := cmp.Diff(load(loader{}), load(loader{wanted: wanted}),
			cmpopts.IgnoreFields(Mode{}, "Examples", "Counterexamples")); diff != "" {
			t.Error(diff)
		}
	})
}
