package importer

import (
	"context"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/importer/harbor"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// Harbor lists the tasks in Harbor's format at or below source.
func Harbor(source string, options harbor.Options) ([]Item, error) {
	dirs, err := harbor.Find(source)
	if err != nil {
		return nil, err
	}
	top, err := filepath.Abs(source)
	if err != nil {
		return nil, err
	}
	// Without this, the second task of an id would pass for one that an earlier import had brought.
	takenBy := map[string]string{}
	items := make([]Item, len(dirs))
	for i, dir := range dirs {
		name, isBelow := fspath.Below(top, dir)
		if !isBelow || name == "." {
			name = filepath.Base(dir)
		}
		items[i] = Item{filepath.ToSlash(name), func(ctx context.Context) (task.Draft, []string, error) {
			d, notes, err := harbor.Convert(ctx, dir, options)
			if err != nil {
				return d, nil, err
			}
			if other, taken := takenBy[d.ID]; taken {
				return d, nil, exitcode.New("duplicate_task", "%s has the id %s too", other, d.ID).
					WithHint("rename one of the two")
			}
			takenBy[d.ID], d.Version = name, version
			return d, notes, nil
		}}
	}
	return items, nil
}
