package checkout

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/textfile"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A patch is one of a task's patch files. The zero patch changes nothing.
type patch struct {
	path string
	data []byte
}

// readPatch reads a patch named from the task's folder, or by an absolute path.
func readPatch(t *task.Task, name string) (patch, error) {
	if !filepath.IsAbs(name) {
		name = t.Path(name)
	}
	data, err := textfile.ReadBytes(name, workspace.MaxDiffBytes)
	return patch{name, data}, err
}

// apply tries the patch as it is, since its line endings may be the source's,
// and then as plain text, since an editor may have changed them.
func (p patch) apply(ctx context.Context, dir string, apply func(context.Context, string, []byte) error) error {
	text, decodeErr := textfile.Decode(p.path, p.data)
	clean := []byte(strings.TrimSuffix(text, "\n") + "\n")
	attempts := [][]byte{p.data}
	switch {
	case decodeErr != nil:
	case wasResaved(p.data):
		attempts = [][]byte{clean, p.data}
	default:
		attempts = append(attempts, clean)
	}

	err := apply(ctx, dir, attempts[0])
	if err == nil || len(attempts) > 1 && apply(ctx, dir, attempts[1]) == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return invalid("%s does not apply: %w", p.path, err).
		WithHint(`make it with "git diff" at the top of the task's repository`)
}

// diff returns the changes that apply makes to base.
func (p patch) diff(ctx context.Context, base *workspace.Base, apply func(context.Context, string, []byte) error) (workspace.Diff, error) {
	text, _ := textfile.Decode(p.path, p.data) // if it is no text, only its bytes are tried
	return base.Around([]byte(text + "\n" + string(p.data))).DiffOf(func(dir string) error { return p.apply(ctx, dir, apply) })
}

// wasResaved reports whether a patch begins or ends its first line as git never would.
func wasResaved(data []byte) bool {
	first, _, _ := strings.Cut(string(data[:min(len(data), 4096)]), "\n")
	return strings.HasPrefix(first, "\ufeff") || strings.ContainsAny(first, "\r\x00")
}
