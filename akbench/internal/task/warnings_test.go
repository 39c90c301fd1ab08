package task

import (
	"strings"
	"testing"
)

func TestWarnsOfATestFileThatThePromptNames(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		spec Spec
		want int
	}{
		"unsettled":       {Spec{}, 1},
		"others editable": {Spec{EditableTests: []string{"tests/test_stub.py"}}, 1},
		"editable":        {Spec{EditableTests: []string{"tests/*.py"}}, 0},
		"protected":       {Spec{Protected: []string{"tests"}}, 0},
		"solved":          {Spec{Solution: &Solution{}}, 0},
		"testing":         {Spec{Category: "testing"}, 0},
	} {
		task := Task{
			Spec:      test.spec,
			Statement: "Add mul to calc.py. Keep `tests/test_calc.py` passing, and extend ./tests/test_calc.py.",
		}
		if got := task.Warnings(); len(got) != test.want || len(got) > 0 && !strings.Contains(got[0], "editable_tests") {
			t.Errorf("%s: got %q, want %d", name, got, test.want)
		}
	}
}
