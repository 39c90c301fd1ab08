package grade

import "github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"

// Continues reports whether a task goes on to its next step after this one. It does not once the measurement has broken.
func Continues(v containers.Verification) bool {
	step := readStep(v)
	return step.broken.Verdict == "" && step.rewards.Reach(v.Step.MinReward)
}
