// Package evaldir knows the layout of .agentrig/eval, and reads its JSON files.
package evaldir

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// The folders, from the root of a repository.
const (
	Dir                = ".agentrig/eval"
	Scenarios          = Dir + "/scenarios"
	Results            = Dir + "/results"
	Calibration        = Dir + "/calibration"
	CalibrationResults = Calibration + "/results"
)

// Context is where an agent's account of the repository is kept.
const Context = ".agentrig/context.md"

// IsPrivate reports whether a path may hold oracles, answer keys or results,
// which no agent under test may see. Templates and backups repeat them.
func IsPrivate(path string) bool {
	return slices.ContainsFunc([]string{Dir, ".agentrig/base.json", ".agentrig/backup", ".agentrig/dashboard"},
		func(private string) bool {
			return strings.HasPrefix(path+"/", private+"/")
		})
}

// MaxSize is the most bytes that a JSON file, a prompt or a brief may hold.
const MaxSize = textfile.MiB

// ErrNewer marks a file from a later release.
var ErrNewer = errors.New("needs a newer agentrig")

// A File is a settings file that agentrig bundles and a repository may override.
type File struct {
	Path    string
	schema  string
	version int
}

// The settings files.
var (
	Axes   = File{Dir + "/axes.json", "agentrig-eval-axes", 2}
	Checks = File{Dir + "/checks.json", "agentrig-harness-checks", 1}
)

// Load decodes the repository's copy of f into v, or the bundled one if it
// has none, and reports which it was.
func (f File) Load(root string, v any) (own bool, err error) {
	text, err := textfile.Read(fspath.AsSpelled(filepath.Join(root, f.Path)), MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return false, f.LoadBundled(v)
	}
	if err != nil {
		return true, err
	}
	return true, f.decode(text, v)
}

// LoadBundled decodes the bundled copy of f into v.
func (f File) LoadBundled(v any) error {
	data, err := fs.ReadFile(install.Templates(), f.Path)
	if err != nil {
		return err
	}
	return f.decode(string(data), v)
}

func (f File) decode(text string, v any) error {
	var header struct {
		Schema string `json:"$schema"`
	}
	err := safefile.DecodeJSON(text, &header)
	if version, _ := strconv.Atoi(strings.TrimPrefix(header.Schema, f.schema+"/")); version > f.version {
		return exitcode.New("newer_format", "%s has version %d, which %w", f.Path, version, ErrNewer).
			WithHint("upgrade agentrig")
	}
	if err == nil {
		err = safefile.DecodeJSON(text, v)
	}
	if err != nil {
		return f.Invalid(err)
	}
	return nil
}

// Invalid returns the error for a fault in f.
func (f File) Invalid(cause error) error {
	return exitcode.New("invalid_file", "%s: %w", f.Path, cause).
		WithHint("correct it, or delete it to use the bundled one")
}
