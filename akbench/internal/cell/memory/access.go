package memory

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// Part is a run's part in a memory experiment.
type Part struct {
	Plugin       *descriptor.Plugin
	Arm          record.MemoryArm
	Scenario     string
	ScenarioType string
	// Store is what the run remembers at its start. Without one, it has only
	// what the plugin itself installs.
	Store Snapshot
	// Readiness is the gate's grade, for a replay.
	Readiness string
}

// Memory returns the record of a run that did nothing observable with its store.
func (p *Part) Memory() *record.Memory {
	m := &record.Memory{Arm: p.Arm, Scenario: p.Scenario, ScenarioType: p.ScenarioType, Readiness: p.Readiness}
	if p.Plugin != nil {
		m.Plugin = p.Plugin.ID
	}
	if p.Store != nil {
		m.Snapshot = p.Store.Digest()
	}
	return m
}

// An Access is one run's use of its copy of the store.
type Access struct {
	part        *Part
	top, folder string
	before      Snapshot
	// learned holds phrases that only the store can have told the agent.
	learned []string

	sawRequest, inRequest atomic.Bool
}

// Begin puts the part's store in a folder of top, a run's workspace or home.
func (p *Part) Begin(top, folder, prompt string) (*Access, error) {
	installed, err := Capture(top, folder)
	if err != nil {
		return nil, err
	}
	a := &Access{part: p, top: top, folder: folder, before: installed}
	if p.Store == nil {
		return a, nil
	}
	const phrasesPerFile, shortest = 50, 20
	known := prompt + string(bytes.Join(slices.Collect(maps.Values(installed)), nil))
	for _, data := range p.Store {
		if utf8.Valid(data) {
			a.learned = append(a.learned, plugin.Phrases(string(data), known, phrasesPerFile)...)
		}
	}
	a.learned = slices.DeleteFunc(a.learned, func(phrase string) bool { return len(phrase) < shortest })
	a.before = p.Store
	return a, p.Store.Restore(top, folder)
}

// Request takes the body of one model request. It is safe for concurrent use.
func (a *Access) Request(body []byte) {
	a.sawRequest.Store(true)
	if len(a.learned) > 0 && !a.inRequest.Load() && a.recalls(plugin.RequestText(body)) {
		a.inRequest.Store(true)
	}
}

func (a *Access) recalls(text string) bool {
	return slices.ContainsFunc(a.learned, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// End returns what the run did with its store, and the store as it left it.
func (a *Access) End(result transcript.Result) (*record.Memory, Snapshot, error) {
	after, err := Capture(a.top, a.folder)
	if err != nil {
		return nil, nil, err
	}
	m := a.part.Memory()
	m.Writes, m.SizeBytes = after.changesSince(a.before), after.Size()

	retrievals := 0
	for _, step := range result.Steps {
		if step.Kind == transcript.StepToolResult && a.recalls(step.Text) {
			retrievals++
		}
	}
	if result.ToolCalls != nil && (len(a.learned) > 0 || a.part.Store == nil) {
		m.Retrievals = &retrievals
	}
	if hit := retrievals > 0 || a.inRequest.Load(); len(a.learned) > 0 && (hit || a.sawRequest.Load()) {
		m.Hit = &hit
	}
	return m, after, nil
}
