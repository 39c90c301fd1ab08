// Package containers runs tasks in their images: it builds them, starts their services, and for a task that lives in
// its image, takes the container through the task's steps.
package containers

import (
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// A Verification is what one step's verifier did.
type Verification struct {
	Step  task.Step
	Ended sandbox.Result
	// Output holds both of its streams.
	Output []byte
	// Files holds what it left in /logs/verifier, by slash-separated name.
	Files map[string][]byte
	// RefusedHosts are those that it asked for beyond its network, and UnreachedHosts those that did not answer.
	RefusedHosts, UnreachedHosts []string
	// Displaced lists the verifier's own folders that a process of the agent's removed or renamed meanwhile.
	Displaced []string
}
