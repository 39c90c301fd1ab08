//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// The commands of the Action and of the pre-commit definition run here as they are written.
func TestTheActionAndTheHookFindDrift(t *testing.T) {
	t.Parallel()
	var action struct {
		Runs struct {
			Steps []struct {
				Run string `json:"run"`
			} `json:"steps"`
		} `json:"runs"`
	}
	must.OK(t, must.Value(yamlfile.ReadOne("../.github/actions/agentrig/action.yml")).DecodeKnown(&action))
	var hooks []struct {
		Entry string `json:"entry"`
	}
	must.OK(t, must.Value(yamlfile.ReadOne("../.pre-commit-hooks.yaml")).DecodeKnown(&hooks))
	check, hook := action.Runs.Steps[len(action.Runs.Steps)-1].Run, "git add -A && "+hooks[0].Entry

	dir, bin := newRepo(t, map[string]string{"AGENTS.md": "# Shop\n"}), filepath.Dir(clitest.Binary(t, "agentrig"))
	want := func(script, strict, complaint string) {
		t.Helper()
		cmd := exec.Command("sh", "-c", script)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "RUNNER_TEMP="+bin, "FOLDER=.",
			"STRICT="+strict)
		if log, err := cmd.CombinedOutput(); (err != nil) != (complaint != "") ||
			!strings.Contains(string(log), complaint) {
			t.Errorf("%s: %v, want the complaint %q:\n%s", script, err, complaint, log)
		}
	}
	want(check, "false", "out of date")
	want(hook, "", "out of date")
	mustRun(t, dir, "compile")
	must.OK(t, appendTo(filepath.Join(dir, "pkg/CLAUDE.md"), "By hand.\n"))
	want(check, "false", "")
	want(hook, "", "")
	want(check, "true", "outside the sources")
}
