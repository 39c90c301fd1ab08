// Package origin records what the first import replaced, and puts it back.
//
// The record names git's objects and holds no text, so it is small and works in every clone. It names the objects
// themselves and not only their commit, since a rebase or a squash may drop that commit and keep its files.
package origin

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Path is where the record is kept.
const Path = ".agentrig/origin.json"

const version = 1

type record struct {
	Version int              `json:"version"`
	Commit  string           `json:"commit"`
	Files   map[string]entry `json:"files"`
}

// entry is one file. Mode and Object are empty if it did not exist, and After if the import removed it.
type entry struct {
	Mode   string            `json:"mode,omitempty"`
	Object string            `json:"object,omitempty"`
	After  state.Fingerprint `json:"after,omitempty"`
	// Uncommitted is set if it holds text that the commit lacks.
	Uncommitted bool `json:"uncommitted,omitempty"`
}

// text gives each file one line.
func (r record) text() string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		key, _ := json.Marshal(name) // neither can fail
		value, _ := json.Marshal(r.Files[name])
		lines = append(lines, fmt.Sprintf("    %s: %s", key, value))
	}
	return fmt.Sprintf("{\n  \"version\": %d,\n  \"commit\": %q,\n  \"files\": {\n%s\n  }\n}\n", version, r.Commit,
		strings.Join(lines, ",\n"))
}

func load(p *plan.Plan) (record, error) {
	var r record
	text, err := p.Text(Path)
	if err != nil || text == "" {
		return r, err
	}
	if err := json.Unmarshal([]byte(text), &r); r.Version > version {
		return r, plan.NewerFormat(Path, r.Version, version)
	} else if err != nil {
		return r, exitcode.New("bad_origin", "%s: %w", Path, err).WithHint("check it out as agentrig wrote it")
	}
	return r, nil
}

// ownText returns a file without the blocks that later runs of agentrig add and change. A link may put those anywhere.
func ownText(data []byte) []byte {
	return []byte(markdown.WithoutBlocks(strings.ReplaceAll(string(data), "\r\n", "\n")))
}

// Remove stages the removal of the record.
func Remove(p *plan.Plan) error { return p.Remove(plan.Change{Path: Path, Phase: plan.Record}) }
