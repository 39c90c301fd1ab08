package grade

import (
	"fmt"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

func wrote(rewards ...string) (verified []containers.Verification) {
	for i, reward := range rewards {
		v := containers.Verification{Step: task.Step{Name: fmt.Sprint("s", i)}}
		if reward != "" {
			v.Files = map[string][]byte{"reward.txt": []byte(reward)}
		}
		verified = append(verified, v)
	}
	return verified
}

func TestRewardsBecomeVerdicts(t *testing.T) {
	late, uninstalled, survived := wrote("1"), wrote("0"), wrote("1")
	late[0].Ended.Exceeded = sandbox.TimeLimit
	uninstalled[0].Output = []byte("/tests/test.sh: line 3: uvx: command not found\n")
	survived[0].Output = uninstalled[0].Output
	survived[0].Ended.ExitCode = 127
	for name, c := range map[string]struct {
		scorer   rewarded
		verified []containers.Verification
		want     record.Verdict
		score    float64
	}{
		"zero":                    {rewarded{steps: 1}, wrote("0"), record.VerdictFailed, 0},
		"above one":               {rewarded{steps: 1}, wrote("3"), record.VerdictPassed, 1},
		"status is ignored":       {rewarded{steps: 1}, survived, record.VerdictPassed, 1},
		"mean":                    {rewarded{steps: 2}, wrote("0", "1"), record.VerdictPartial, 0.5},
		"final":                   {rewarded{task.Reward{Steps: task.FinalStep}, 2}, wrote("0", "1"), record.VerdictPassed, 1},
		"a lower bar":             {rewarded{task.Reward{PassAt: new(0.7)}, 3}, wrote(".7", ".7", ".7"), record.VerdictPassed, 0.7},
		"steps that never ran":    {rewarded{steps: 3}, wrote("1"), record.VerdictPartial, 1},
		"no file":                 {rewarded{steps: 2}, wrote("1", ""), record.VerdictEvaluatorError, 0},
		"no verifier":             {rewarded{steps: 1}, nil, record.VerdictEvaluatorError, 0},
		"an early reward":         {rewarded{steps: 1}, late, record.VerdictTimeout, 0},
		"a failed install's zero": {rewarded{steps: 1}, uninstalled, record.VerdictInfrastructureError, 0},
	} {
		got, err := c.scorer.grade(t.Context(), submission{verified: c.verified})
		if err != nil || got.Verdict != c.want || (got.Score == nil) != c.want.Broken() ||
			got.Score != nil && *got.Score != c.score {
			t.Errorf("%s: got %+v, %v", name, got.Evaluation, err)
		}
	}
}

func TestAStepBelowItsThresholdEndsTheTask(t *testing.T) {
	for _, c := range []struct {
		reward string
		least  map[string]float64
		want   bool
	}{
		{"0", nil, true},
		{"", nil, false},
		{"0.5", map[string]float64{"reward": 0.5}, true},
		{"0.4", map[string]float64{"reward": 0.5}, false},
		{"1", map[string]float64{"style": 0}, false},
	} {
		v := wrote(c.reward)[0]
		if v.Step.MinReward = c.least; Continues(v) != c.want {
			t.Errorf("%q against %v: want %v", c.reward, c.least, c.want)
		}
	}
}
