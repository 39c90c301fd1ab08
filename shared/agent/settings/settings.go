// Package settings reads and edits an agent's own files, and keeps all else in them as it was typed.
// MCP servers have a package of their own below it, which rigmode's hook need not link.
package settings

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// MaxSize is the limit on one file.
const MaxSize = 4 * textfile.MiB

// UserDir returns the folder of the agent's settings for the user who has the given home folder.
func UserDir(a *agent.Agent, home string) string {
	base := cmp.Or(os.Getenv(a.UserDir.Variable), filepath.Join(home, a.UserDir.Default))
	return filepath.Join(base, a.UserDir.Subfolder)
}

// Read returns a file's bytes as they are. They are nil only for a file that does not exist.
func Read(path string) ([]byte, error) {
	content, err := textfile.ReadBytes(path, MaxSize)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, textfile.ErrBrokenLink) { // writing creates a link's target
		return nil, nil
	}
	return content, err
}

// Lookup decodes the value at the given keys of a JSON file, and reports whether there is one.
func Lookup(file string, into any, keys ...string) bool {
	content, err := Read(file)
	if err != nil {
		return false
	}
	doc, err := safefile.ParseJSON(content)
	if err != nil {
		return false
	}
	found, err := doc.Get(keys, into)
	return found && err == nil
}
