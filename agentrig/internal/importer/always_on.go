package importer

import (
	"fmt"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// mostShared is how much always-on text an import may add to the prompts of agents that did not have it.
const mostShared = 4 * textfile.KiB

// keepAlwaysOnApart leaves the always-on rules with the agents that they came from, if they are too large to share.
func (m *importer) keepAlwaysOnApart(foreign []incoming, places *rulePlaces) {
	var added []*incoming
	sizes := map[string]int{} // by text, since two agents may have the same rule
	for i := range foreign {
		in := &foreign[i]
		text := m.moved(in.rule.Body, in.file.path, source.InstructionsFile)
		if in.rule.Activation == source.Always && in.rule.Targets == nil && !places.isShared(text) {
			added, sizes[markdown.Normalize(text)] = append(added, in), len(text)
		}
	}
	total := 0
	for _, size := range sizes {
		total += size
	}
	if total <= mostShared {
		return
	}
	for _, in := range added {
		in.rule.Targets = source.Targets{in.agent.ID}
		m.note(in.file.path, fmt.Sprintf("stays with its agent, because the always-on rules would add %s to every "+
			"prompt of the others; to share one, remove its %s line in %s",
			textfile.Size(int64(total)), source.TargetsKey, source.RulesDir))
	}
}
