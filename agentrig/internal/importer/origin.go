package importer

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

// originPath is where the record of the first import is kept.
const originPath = ".agentrig/origin.json"

const originVersion = 1

// originRecord says what an import replaced, so that it can be put back.
//
// It names git's objects and holds no text, so it is small and works in every clone. It names the objects
// themselves and not only their commit, since a rebase or a squash may drop that commit and keep its files.
type originRecord struct {
	Version int                    `json:"version"`
	Commit  string                 `json:"commit"`
	Files   map[string]originEntry `json:"files"`
}

// originEntry is one file. Mode and Object are empty if it did not exist, and After if the import removed it.
type originEntry struct {
	Mode   string            `json:"mode,omitempty"`
	Object string            `json:"object,omitempty"`
	After  state.Fingerprint `json:"after,omitempty"`
	// Uncommitted is set if it holds text that the commit lacks.
	Uncommitted bool `json:"uncommitted,omitempty"`
}

// text gives each file one line.
func (r originRecord) text() string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		key, _ := json.Marshal(name) // neither can fail
		value, _ := json.Marshal(r.Files[name])
		lines = append(lines, fmt.Sprintf("    %s: %s", key, value))
	}
	return fmt.Sprintf("{\n  \"version\": %d,\n  \"commit\": %q,\n  \"files\": {\n%s\n  }\n}\n", originVersion, r.Commit,
		strings.Join(lines, ",\n"))
}

func loadOrigin(p *plan.Plan, file string) (originRecord, error) {
	var r originRecord
	text, err := p.Text(file)
	if err != nil || text == "" {
		return r, err
	}
	if err := json.Unmarshal([]byte(text), &r); r.Version > originVersion {
		return r, plan.NewerFormat(file, r.Version, originVersion)
	} else if err != nil {
		return r, exitcode.New("bad_origin", "%s: %w", file, err).WithHint("check it out as agentrig wrote it")
	}
	return r, nil
}

// ownText returns a file without the blocks that later runs of agentrig add and change. A link may put those anywhere.
func ownText(data []byte) []byte {
	return []byte(markdown.WithoutBlocks(strings.ReplaceAll(string(data), "\r\n", "\n")))
}

// RemoveOrigin stages the removal of the records.
func RemoveOrigin(p *plan.Plan) error {
	for _, file := range laterRecords(p) {
		if err := p.Remove(plan.Change{Path: file, Phase: plan.Record}); err != nil {
			return err
		}
	}
	return p.Remove(plan.Change{Path: originPath, Phase: plan.Record})
}
