package improve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// An edit is small enough for a person to read, and too small to hold the answers to many tasks.
const (
	maxEditLines = 40
	maxEditBytes = 4 * textfile.KiB
)

// refuse says why an edit to the piece is no candidate, or returns "". It may not change the checked parts.
func (p *piece) refuse(diff workspace.Diff, checked []string) string {
	protected := p.protected(checked)
	var lines, size int
	for _, change := range diff {
		if !p.Editable(change.Path) || change.Old != nil && change.Old.Mode == workspace.Symlink {
			return "it changes " + change.Path + ", which is not among the plugin's instructions"
		}
		if len(change.New.Content()) > 0 && plugin.Text(change.New) == "" {
			return "it leaves " + change.Path + " as something other than text"
		}
		added, removed := changedLines(change)
		for _, line := range removed {
			if slices.Contains(protected[change.Path], line) {
				return fmt.Sprintf("it changes a safety rule, or a part that is pinned or checked, at %q", output.Clip(line, 60))
			}
		}
		text := strings.Join(added, "\n")
		if redact.HasValueMarker([]byte(text)) {
			return "it holds a credential"
		}
		lines, size = lines+len(added)+len(removed), size+len(text)
	}
	switch {
	case lines == 0:
		return "it changes nothing"
	case lines > maxEditLines || size > maxEditBytes:
		return fmt.Sprintf("it changes %s and adds %s, and the limits are %d and %s", output.Count(lines, "line"),
			textfile.Size(int64(size)), maxEditLines, textfile.Size(maxEditBytes))
	}
	return ""
}

// changedLines returns the lines that only one side of a change has, but for blank ones.
func changedLines(change workspace.Change) (added, removed []string) {
	before, after := strings.Split(plugin.Text(change.Old), "\n"), strings.Split(plugin.Text(change.New), "\n")
	beyond := func(these, those []string) (lines []string) {
		counts := map[string]int{}
		for _, line := range those {
			counts[line]++
		}
		for _, line := range these {
			if counts[line]--; counts[line] < 0 && strings.TrimSpace(line) != "" {
				lines = append(lines, line)
			}
		}
		return lines
	}
	return beyond(after, before), beyond(before, after)
}
