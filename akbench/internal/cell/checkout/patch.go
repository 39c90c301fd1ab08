package checkout

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A patch is one of a task's patch files. The zero patch changes nothing.
type patch struct {
	path string
	data []byte
	// forms are the readings of data to try, the likeliest first.
	forms [][]byte
}

// readPatch reads a patch named from the task's folder, or by an absolute path.
func readPatch(t *task.Task, name string) (patch, error) {
	if !filepath.IsAbs(name) {
		name = t.Path(name)
	}
	data, err := textfile.ReadBytes(name, workspace.MaxDiffBytes)
	return patch{name, data, formsOf(data)}, err
}

// formsOf returns the patch as it is, since its line endings may be the source's,
// and as plain text if that differs, since an editor may have changed them.
func formsOf(data []byte) [][]byte {
	text, err := textfile.Decode("", data)
	if err != nil || text == string(data) && strings.HasSuffix(text, "\n") {
		return [][]byte{data}
	}
	clean := []byte(strings.TrimSuffix(text, "\n") + "\n")
	if wasResaved(data) {
		return [][]byte{clean, data}
	}
	return [][]byte{data, clean}
}

// apply tries each form of the patch. The zero patch changes nothing.
func (p patch) apply(ctx context.Context, dir string, apply func(context.Context, string, []byte) error) error {
	if p.forms == nil {
		return nil
	}
	err := apply(ctx, dir, p.forms[0])
	if err == nil || len(p.forms) > 1 && apply(ctx, dir, p.forms[1]) == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return invalid("%s does not apply: %w", p.path, err).
		WithHint(`make it with "git diff" at the top of the task's repository`)
}

// diff returns the changes that apply makes to base.
func (p patch) diff(
	ctx context.Context, base *workspace.Base, apply func(context.Context, string, []byte) error,
) (workspace.Diff, error) {
	return base.Around(p.forms...).DiffOf(func(dir string) error { return p.apply(ctx, dir, apply) })
}

// wasResaved reports whether a patch begins or ends its first line as git never would.
func wasResaved(data []byte) bool {
	first, _, _ := strings.Cut(string(data[:min(len(data), 4096)]), "\n")
	return strings.HasPrefix(first, "\ufeff") || strings.ContainsAny(first, "\r\x00")
}
