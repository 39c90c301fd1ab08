package attach

import (
	"bytes"
	"os"

	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
)

// endCompactedCooldowns ends those of the modes that the prompt calls for and that the agent has dropped from its
// context since they were sent. It reports whether there were any.
func (t *turn) endCompactedCooldowns(choices []Choice) (ended bool) {
	mark := t.prompt.Host.Hooks.Prompt.Compacted
	for _, c := range choices {
		if c.Outcome != CoolingDown || mark == "" {
			continue
		}
		cooldown := t.cooling[c.Name]
		found, end := findFrom(t.prompt.TranscriptPath, cooldown.Searched, []byte(mark))
		if cooldown.Searched = end; found {
			cooldown.Left, ended = 0, true
		}
		t.cooling[c.Name] = cooldown
	}
	return ended
}

// startedCooldowns are the plan's, each with the place in the transcript after which a compaction would end it.
func (t *turn) startedCooldowns() journal.Cooldowns {
	started := t.plan.Cooldowns()
	if len(started) == 0 || t.prompt.Host.Hooks.Prompt.Compacted == "" {
		return started
	}
	if info, err := os.Stat(t.prompt.TranscriptPath); err == nil { // the first prompt may have none yet
		for name, cooldown := range started {
			cooldown.Searched = info.Size()
			started[name] = cooldown
		}
	}
	return started
}

// findFrom reports whether a file has mark past offset, and where the next search can start.
func findFrom(path string, offset int64, mark []byte) (found bool, next int64) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() <= offset {
		return false, offset
	}
	file, err := os.Open(path)
	if err != nil {
		return false, offset
	}
	defer file.Close()
	for chunk := make([]byte, min(info.Size()-offset, 32<<10)+int64(len(mark))); ; {
		size, err := file.ReadAt(chunk, offset)
		if bytes.Contains(chunk[:size], mark) {
			return true, offset
		}
		if offset += int64(max(0, size-len(mark)+1)); err != nil { // the mark may lie across two reads
			return false, offset
		}
	}
}
