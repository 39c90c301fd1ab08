package experiment

import (
	"errors"
	"fmt"
)

// Knowledge is the knowledge block of an experiment.
type Knowledge struct {
	Plugin   string `json:"plugin" default:"agentic_knowledge" doc:"The plugin that remembers. It is on in every arm."`
	Learning struct {
		Tasks        []string `json:"tasks" check:"required" doc:"Worked through once, in this order, each with what the earlier ones left."`
		WriteEnabled bool     `json:"write_enabled" default:"true" doc:"Must be true."`
		ReadEnabled  bool     `json:"read_enabled" default:"true" doc:"With false, each learning run starts from an empty store, and their stores are merged."`
	} `json:"learning" check:"required" doc:"The runs that fill the plugin's memory."`
	Replay struct {
		RequiresReadiness bool `json:"requires_readiness" default:"true" doc:"With false, replay starts whatever the gate says."`
		AllowUnverified   bool `json:"allow_unverified" doc:"With true, likewise."`
	} `json:"replay" doc:"When the runs that use the memory may start."`
	FreshControl bool       `json:"fresh_control" default:"true" doc:"Must be true."`
	Scenarios    []Scenario `json:"scenarios" check:"required" doc:"The tasks that are run with the memory and without it."`
}

// Scenario is a task that is attempted with the memory and without.
type Scenario struct {
	ID   string `json:"id" check:"required" doc:"The scenario's name in the results."`
	Type string `json:"type" check:"required" choices:"exact_replay,related_transfer,negative_transfer" doc:"exact_replay: a learning task. related_transfer: unseen, and memory should help. negative_transfer: unseen, and memory might mislead."`
	Task string `json:"task" check:"required" doc:"A task's id."`
	Note string `json:"note,omitempty" doc:"Free text for readers."`
}

// ExactReplay is the type of a scenario whose task is among the learning tasks.
const ExactReplay = "exact_replay"

// Validate checks what needs no project.
func (k *Knowledge) Validate() error {
	if !k.FreshControl {
		return errors.New("fresh_control must be true: without a control, a replay shows nothing")
	}
	seen := map[string]bool{}
	for _, s := range k.Scenarios {
		if seen[s.ID] {
			return fmt.Errorf("two scenarios have the id %q", s.ID)
		}
		seen[s.ID] = true
	}
	return nil
}

// Ungated reports whether replay may start although the store is not known to be ready.
func (k *Knowledge) Ungated() bool { return k.Replay.AllowUnverified || !k.Replay.RequiresReadiness }
