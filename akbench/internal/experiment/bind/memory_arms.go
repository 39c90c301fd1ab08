package bind

import (
	"fmt"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// MemoryArm is one line of a memory experiment's plan: one task in one arm.
type MemoryArm struct {
	ID           string           `json:"id"`
	Mode         record.MemoryArm `json:"mode"`
	Variant      string           `json:"variant"`
	TaskUID      string           `json:"task_uid"`
	ScenarioType string           `json:"scenario_type,omitempty"`
	Reads        bool             `json:"reads"`
	// Writes says whether what the run writes is kept.
	Writes bool `json:"writes"`
	Gated  bool `json:"gated"`
	Runs   int  `json:"runs"`
	// Fingerprint covers all but the memory, so a replay shares it with its control.
	Fingerprint string `json:"fingerprint"`
}

// MemoryArms lists what a memory experiment will run.
func (p *Plan) MemoryArms() (arms []MemoryArm) {
	if p.Memory == nil {
		return nil
	}
	design := p.File.Knowledge
	for _, chain := range p.Memory.Chains {
		add := func(v *Variant, name string, t *task.Task, arm MemoryArm) {
			digest, _ := t.Digest() // a task that cannot be read fails its first check
			arm.ID, arm.Mode, arm.Variant, arm.TaskUID = fmt.Sprintf("%s-%s", v.memory,
				name), v.memory, chain.Label, t.UID()
			arm.Fingerprint = manifest.Bytes([]byte(chain.configHash + digest))
			arms = append(arms, arm)
		}
		for _, t := range p.Memory.Learning {
			add(chain.Learning, t.UID(), t, MemoryArm{Reads: design.Learning.ReadEnabled, Writes: true, Runs: 1})
		}
		for _, t := range p.Memory.Tried {
			s, runs := p.Memory.Scenarios[t.UID()], p.File.Policy.Repetitions
			add(chain.Replay, s.ID, t, MemoryArm{ScenarioType: s.Type, Reads: true, Gated: !design.Ungated(), Runs: runs})
			add(chain.Fresh, s.ID, t, MemoryArm{ScenarioType: s.Type, Runs: runs})
		}
	}
	return arms
}
