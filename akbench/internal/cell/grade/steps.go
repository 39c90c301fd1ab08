package grade

import "github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"

// Continues reports whether a task goes on to its next step after this one.
func Continues(v containers.Verification) bool { return len(v.Step.MinReward) == 0 }
