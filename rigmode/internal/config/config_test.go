package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/rigmode/internal/match"
)

func TestOneSlipLosesOneSetting(t *testing.T) {
	const dirs, markers = "modes_dirs = ['m']\n", "[gate]\nmarkers = [\n  'wrong',\n]\n"
	both := Config{ModesDirs: []string{"m"}, Markers: match.Terms{Triggers: []string{"wrong"}}}
	onlyDirs, onlyMarkers := Config{ModesDirs: both.ModesDirs}, Config{Markers: both.Markers}
	for _, test := range []struct {
		name, text string
		want       Config
		findings   string
	}{
		{"clean", "version = 1\n" + dirs + markers, both, ""},
		{"letter case", "Modes_Dirs = ['m']\n[Gate]\nMarkers = ['wrong', ' ']", both, ""},
		{"unclosed list", "modes_dirs = ['m'\n\n" + markers, onlyMarkers, "bad_toml:2"},
		{"unclosed last list", dirs + "[gate]\nmarkers = ['wrong'", onlyDirs, "bad_toml:3"},
		{"missing comma", dirs + "[gate]\nmarkers = [\n'a'\n'b'\n]\n", onlyDirs, "bad_toml:5"},
		{"typographic quotes", "modes_dirs = [“m”]\n" + markers, onlyMarkers, "bad_toml:1"},
		{"stray words", dirs + "my settings\n" + markers, both, "bad_toml:2"},
		{"repeated key", dirs + "modes_dirs = ['n']\n" + markers, both, "bad_toml:2"},
		{"not a list", "modes_dirs = 'm'\n" + markers, onlyMarkers, "bad_value:1"},
		{"not all strings", dirs + "[gate]\nmarkers = [1, 'wrong']", both, "bad_value:3"},
		{"outside its table", dirs + "markers = ['wrong']", onlyDirs, "unknown_key:2"},
		{"inside a table", markers + dirs, onlyMarkers, "unknown_key:5"},
		{"newer", "version = 2\n" + dirs, Config{}, "newer_format:1"},
		{"deep", dirs + "x = " + strings.Repeat("[", 100_000), onlyDirs, "bad_toml:2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, findings := parse(test.text)
			var found []string
			for _, f := range findings {
				found = append(found, fmt.Sprintf("%s:%d", f.Code, f.Line))
			}
			if diff := cmp.Diff(test.want, got); diff != "" || strings.Join(found, " ") != test.findings {
				t.Errorf("findings %v, want %s\n%s", findings, test.findings, diff)
			}
		})
	}
}

// FuzzParse checks that nothing written after a good setting is lost without a word.
func FuzzParse(f *testing.F) {
	f.Add("[gate]\nmarkers = [\n'a'\n'b']\nx = \"\"\"\n[")
	f.Fuzz(func(t *testing.T, text string) {
		config, findings := parse("modes_dirs = ['m']\n" + text)
		if len(config.ModesDirs) == 0 && len(findings) == 0 && !strings.Contains(strings.ToLower(text), "modes_dirs") {
			t.Errorf("%q silently loses the setting before it", text)
		}
	})
}
