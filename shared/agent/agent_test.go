package agent_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestEachNameFindsItsOwnAgent(t *testing.T) {
	for _, a := range agent.All {
		for _, name := range append([]string{a.ID}, a.Aliases...) {
			if agent.Find(name) != a || name != strings.ToLower(name) {
				t.Errorf("%q is taken, or is not in lower case", name)
			}
		}
	}
	if found := agent.Find(""); found != nil {
		t.Errorf("no name finds %s", found.ID)
	}
}

func TestEachAgentHasTheFactsThatTheToolsRelyOn(t *testing.T) {
	for _, a := range agent.All {
		if a.Name == "" || len(a.Signs) == 0 || len(agent.SharedFiles(a.Instructions.Root)) == 0 {
			t.Errorf("%s needs a Name, Signs and an instruction file", a.ID)
		}
		if c := a.Client; c != nil && (a.Program == "" || a.Models == nil || c.ServersDialect == nil) {
			t.Errorf("%s is a client, and so needs a Program, Models and a ServersDialect", a.ID)
		}
	}
}

// A part of a harness that stayed in the control arm would hide the harness's effect.
func TestAControlArmLosesAllThatIsCompiled(t *testing.T) {
	lost := agent.HarnessFiles().Paths()
	for _, a := range agent.All {
		for _, name := range []string{a.Copy, a.NestedRule, a.NestedPointer, a.SkillCopy, a.FormerRules} {
			holds := func(place string) bool { return strings.HasPrefix(name+"/", place+"/") }
			if name != "" && !slices.ContainsFunc(lost, holds) {
				t.Errorf("%s of %s would stay", name, a.ID)
			}
		}
	}
}

func TestTheCatalogueDoesNoWorkAtStartUp(t *testing.T) {
	self := exec.Command(must.Value(os.Executable()), "-test.run=^$")
	self.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace := string(must.Value(self.CombinedOutput()))
	if !strings.Contains(trace, "init runtime ") {
		t.Fatalf("there is no trace in:\n%s", trace)
	}
	if strings.Contains(trace, "/shared/agent @") && testing.CoverMode() == "" {
		t.Error("a fact is computed at start-up: write it as a plain literal, with no map or call")
	}
}
