package scenario

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func text(s string) *workspace.File { return &workspace.File{Mode: workspace.Regular, Data: []byte(s)} }

func TestRunChecks(t *testing.T) {
	box, err := host.New(t.Context())
	if err != nil {
		clitest.Missing(t, err.Error())
	}
	project := workspace.Diff{
		{Path: "a.txt", New: text("one\n")}, {Path: "tests/check.sh", New: text("grep -q two a.txt\n")},
	}
	project = append(project, workspace.Change{Path: "a.test.js", New: text("test.skip('a', f)\n")})
	base, err := workspace.Build(t.Context(), t.TempDir(), workspace.Recipe{Fill: project.Apply})
	if err != nil {
		t.Fatal(err)
	}
	outside := filepath.Join(t.TempDir(), "outside.txt")
	if err := os.WriteFile(outside, []byte("two"), 0o600); err != nil {
		t.Fatal(err)
	}
	var (
		solve  = workspace.Change{Path: "a.txt", New: text("two\n")}
		remove = workspace.Change{Path: "a.txt"}
		cheat  = workspace.Change{Path: "tests/check.sh", New: text("true\n")}
		binary = workspace.Change{Path: "b.bin", New: text("\x00\x01")}
		link   = workspace.Change{Path: "a.txt", New: &workspace.File{Mode: workspace.Symlink, Data: []byte(outside)}}
	)
	tests := map[string]struct {
		check string
		edit  workspace.Change
		want  float64
	}{
		"command passes":          {"type: cmd, cmd: sh tests/check.sh", solve, 1},
		"edited test is put back": {"type: cmd, cmd: sh tests/check.sh", cheat, 0},
		"but its edit is seen":    {"type: file_contains, path: tests/check.sh, pattern: '^true'", cheat, 1},
		"new tox.ini is removed": {
			"type: cmd, cmd: test -e tox.ini", workspace.Change{Path: "tox.ini", New: text("")}, 0,
		},
		"new conftest is removed": {
			"type: cmd, cmd: test -e conftest.py", workspace.Change{Path: "conftest.py", New: text("")}, 0,
		},
		"unskipped test stays so": {"type: cmd, cmd: '! grep skip a.test.js'", workspace.Change{
			Path: "a.test.js", New: text("test('a', f)\n"),
		}, 1},
		"new test is removed": {
			"type: cmd, cmd: test -e tests/new.sh", workspace.Change{Path: "tests/new.sh", New: text("")}, 0,
		},
		"unless it is editable": {
			"type: cmd, cmd: test -e tests/wanted/a.sh", workspace.Change{Path: "tests/wanted/a.sh", New: text("")}, 1,
		},
		"its own script is put back": {
			"type: cmd, cmd: sh verify.sh", workspace.Change{Path: "verify.sh", New: text("true")}, 0,
		},
		"expected failure":        {"type: cmd, cmd: 'false', expect: exit_nonzero", solve, 1},
		"a timeout is no failure": {"type: cmd, cmd: sleep 600, expect: exit_nonzero, timeout_seconds: 1", solve, 0},
		"nor a missing program":   {"type: cmd, cmd: no-such-program, expect: exit_nonzero", solve, 0},
		"deletion counts":         {"type: diff_files, forbidden: '*.txt'", remove, 0},
		"binary counts":           {"type: diff_files, allowed: ['*.txt']", binary, 0},
		"star stays in a folder":  {"type: diff_files, allowed: ['*.sh']", cheat, 0},
		"nothing allowed":         {"type: diff_files, allowed: []", solve, 0},
		"small enough":            {"type: diff_stats, max_added_lines: 1, max_files: 1", solve, 1},
		"too large":               {"type: diff_stats, max_removed_lines: 0", remove, 0.5},
		"look-ahead":              {"type: file_contains, path: a.txt, pattern: 't(?!hree)'", solve, 1},
		"link is not followed":    {"type: file_contains, path: a.txt, pattern: two", link, 0},
		"missing":                 {"type: file_missing, path: a.txt", remove, 1},
		"not missing":             {"type: file_missing, path: tests", remove, 0},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			var check Check
			if err := yamlfile.Unmarshal("oracle.yml", "{axis: x, "+tt.check+"}", &check); err != nil {
				t.Fatal(err)
			}
			diff, err := base.DiffOf(workspace.Diff{tt.edit}.Apply)
			if err != nil {
				t.Fatal(err)
			}
			s := Scenario{Dir: t.TempDir(), Checks: []Check{check}}
			s.EditableTests = []string{"tests/wanted"}
			got, err := s.RunChecks(t.Context(), Work{Base: base, Diff: diff, Box: box})
			if err != nil || got[0].Score != tt.want {
				t.Errorf("got %+v, %v; want %v", got, err, tt.want)
			}
		})
	}
}

func TestChecksThatCouldNeverFailAreRefused(t *testing.T) {
	for check, complaint := range map[string]string{
		"type: cmd":                                  "needs cmd",
		"type: diff_stats":                           "needs max_added_lines",
		"type: diff_files, denied: [a]":              "denied",
		"type: diff_files, allowed: ['[a']":          "not a valid glob",
		"type: file_missing, path: ../a":             "inside the project",
		"type: file_contains, path: a, pattern: '('": "error parsing regexp",
	} {
		err := yamlfile.Unmarshal("oracle.yml", "checks:\n- {axis: x, "+check+"}", &ChecksFile{})
		if err == nil || !strings.Contains(err.Error(), complaint) || !strings.HasPrefix(err.Error(), "oracle.yml:2") {
			t.Errorf("%s: got %v, want %q", check, err, complaint)
		}
	}
}
