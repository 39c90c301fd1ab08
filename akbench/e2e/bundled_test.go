package e2e

import (
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestEveryBundledTaskIsVerified(t *testing.T) {
	clitest.Slow(t, "it runs every task's tests six times")
	for _, program := range []string{"bwrap", "go", "python3", "node"} {
		clitest.Require(t, program)
	}
	t.Parallel()
	b := newBench(t)

	var listed struct{ Tasks []struct{ Category string } }
	var known struct{ Categories []struct{ ID string } }
	b.json(&listed, 0, "dataset", "list")
	b.json(&known, 0, "category", "list")
	covered := map[string]bool{"general": true} // It is for imported tasks.
	for _, task := range listed.Tasks {
		covered[task.Category] = true
	}
	if len(listed.Tasks) < 12 || len(covered) != len(known.Categories) {
		t.Errorf("%d tasks cover %d of %d categories", len(listed.Tasks), len(covered), len(known.Categories))
	}

	var result struct {
		Tasks []struct {
			UID          string
			Verification struct{ Status, Detail string }
		}
	}
	verify := []string{"dataset", "validate", "--verify"}
	if !clitest.Exhaustive() {
		verify = append(verify, "invoice-split-001", "rooms-duration-tests-001", "webapp-routes-001")
	}
	b.json(&result, 0, verify...)
	for _, task := range result.Tasks {
		if task.Verification.Status != "verified" {
			t.Errorf("%s: %+v", task.UID, task.Verification)
		}
	}
}
