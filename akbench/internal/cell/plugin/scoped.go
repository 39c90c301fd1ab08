package plugin

import (
	"bufio"
	"bytes"
	"io"
	"io/fs"
	"os"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

const (
	claudeSessions = ".claude/projects/*/*.jsonl"
	// attachedRule marks the record of a rule that Claude Code added once the agent had touched one of its files.
	attachedRule = `"type":"nested_memory"`

	maxSessionSize, maxRecordSize = 256 * textfile.MiB, 16 * textfile.MiB
)

// attachedRules returns the scoped rules that Claude Code saved in its sessions.
// Its events do not show them, and without a meter no later request is seen.
func attachedRules(home string) (rules []*sent) {
	root, err := os.OpenRoot(home)
	if err != nil {
		return nil
	}
	defer root.Close()
	names, _ := fs.Glob(root.FS(), claudeSessions) // the pattern is well formed
	for _, name := range names {
		file, err := openRegular(root, name)
		if err != nil {
			continue
		}
		records := bufio.NewScanner(io.LimitReader(file, maxSessionSize))
		records.Buffer(nil, maxRecordSize)
		for records.Scan() {
			if bytes.Contains(records.Bytes(), []byte(attachedRule)) {
				rules = append(rules, &sent{raw: RequestText(records.Bytes())})
			}
		}
		file.Close()
	}
	return rules
}
