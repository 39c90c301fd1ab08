package plugin

import "github.com/rigkit-dev/rigkit/akbench/internal/history/record"

// Tally sums up the stored runs in which one plugin was switched on.
type Tally struct {
	Runs      int   `json:"runs"`
	Installed Count `json:"installed"`
	Loaded    Count `json:"loaded"`
	Used      Count `json:"used"`
}

// Tallies holds the tally of each plugin, by id@version.
type Tallies map[string]Tally

// Add counts a run for each of its plugins.
func (all Tallies) Add(run *record.Run) {
	for _, evidence := range run.Plugins {
		uid := evidence.ID + "@" + evidence.Version
		tally := all[uid]
		tally.Add(run.UID, evidence)
		all[uid] = tally
	}
}

// Count is how often one state was seen.
type Count struct {
	Runs int `json:"runs"`
	// Evidence is that of the last run that showed the state, or else of the last run.
	Evidence record.Evidence `json:"evidence"`
	RunUID   string          `json:"run_uid,omitempty"`
}

// Add counts one run's evidence.
func (t *Tally) Add(runUID string, e record.PluginEvidence) {
	if !e.Enabled {
		return
	}
	t.Runs++
	t.Installed.add(runUID, e.Installed)
	t.Loaded.add(runUID, e.Loaded)
	t.Used.add(runUID, e.Used)
}

func (c *Count) add(runUID string, e record.Evidence) {
	if e.Answer == record.Yes {
		c.Runs++
	}
	if e.Answer == record.Yes || c.Runs == 0 {
		c.Evidence, c.RunUID = e, runUID
	}
}
