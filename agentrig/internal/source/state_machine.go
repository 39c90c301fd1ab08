package source

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// StateMachineFile is where a repository keeps its state machine.
const StateMachineFile = ".agentrig/harness/state-machine.yml"

// anyState as a transition's source stands for every state.
const anyState = "any"

// A StateMachine is the part of state-machine.yml that agentrig itself reads.
type StateMachine struct {
	States      []TaskState  `json:"states" doc:"The stages of a task, in the order of the dashboard's columns."`
	Transitions []Transition `json:"transitions" doc:"The steps that are allowed."`
	Labels      struct {
		StateMap  map[string]string `json:"state_map" doc:"The GitHub label of each state that has one."`
		HumanOnly yamlfile.List     `json:"human_only" doc:"Labels that no agent may add or remove."`
	} `json:"labels" doc:"How states show on GitHub."`
	Limits map[string]*yamlfile.Node `json:"limits" doc:"Bounds at which a task is parked, such as max_diff_chars."`
}

// A TaskState is one stage of a task.
type TaskState struct {
	Name string `json:"name" doc:"What transitions and labels call it."`
}

// A Transition is one allowed step between states.
type Transition struct {
	From    yamlfile.List `json:"from" doc:"A state, several, or any."`
	To      string        `json:"to" doc:"A state."`
	Trigger string        `json:"trigger" doc:"One of triggers.kinds."`
	Role    yamlfile.List `json:"role" doc:"The role in .agentrig/agents that takes the step."`
	Gate    yamlfile.List `json:"gate" doc:"What must hold first, such as human_approval."`
	Reason  string        `json:"reason" doc:"Why, for people."`
}

// LoadStateMachine reads the state machine at a path. Even with an error, it returns one.
func LoadStateMachine(p *plan.Plan, path string) (*StateMachine, error) {
	m, path := &StateMachine{}, p.AsSpelled(path)
	if !p.Exists(path) && !p.IsLink(path) {
		return m, fmt.Errorf("%s is missing", path)
	}
	text, err := p.Source(path)
	if err != nil {
		return m, err
	}
	docs, err := yamlfile.Parse(path, text)
	if err != nil || len(docs) == 0 {
		return m, err
	}
	return m, docs[0].DecodeKnown(m)
}

// Leads reports whether transitions lead from one state to another.
func (m *StateMachine) Leads(from, to string) bool {
	next := map[string][]string{}
	for _, t := range m.Transitions {
		for _, source := range t.From {
			next[source] = append(next[source], t.To)
		}
	}
	reached := map[string]bool{}
	for queue := []string{from, anyState}; len(queue) > 0; queue = queue[1:] {
		if state := queue[0]; !reached[state] {
			reached[state] = true
			queue = append(queue, next[state]...)
		}
	}
	return reached[to]
}

// Labelled returns the states that have a GitHub label, in their declared order.
func (m *StateMachine) Labelled() []string {
	names := slices.Sorted(maps.Keys(m.Labels.StateMap))
	position := func(name string) int { return slices.Index(m.States, TaskState{name}) }
	slices.SortStableFunc(names, func(a, b string) int { return position(a) - position(b) })
	return names
}
