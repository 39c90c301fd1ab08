package plan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/fspath"
	"github.com/rigkit-dev/rigkit/shared/safefile"
)

// tempSuffix ends the name of a file being written. The lock lets the name be fixed,
// so that the next run knows what a killed one left behind.
const tempSuffix = ".agentrig-tmp"

// syncsAtOnce lets the file system commit many durable files together.
const syncsAtOnce = 64

// write is one file to put in place.
type write struct {
	path string
	data []byte
	swap safefile.Swap
}

// Apply carries the plan out. Each file is replaced in one step, and the order is
// such that running the command again finishes an interrupted run.
func (p *Plan) Apply(ctx context.Context) error {
	if p.Fault != nil {
		return p.Fault
	}
	changes := p.Changes()
	if err := inParallel(runtime.GOMAXPROCS(0), len(changes), func(i int) error { return p.checkUntouched(changes[i]) }); err != nil {
		return err
	}
	first, err := p.backups(changes)
	if err != nil {
		return err
	}
	movesText := len(first) > 0 || slices.ContainsFunc(changes, func(c Change) bool { return c.Action == Remove && c.Phase == Source })
	var removals, lastRemovals []string
	phases := map[Phase][]write{}
	for _, change := range changes {
		if change.Action == Remove && change.Phase == Record {
			lastRemovals = append(lastRemovals, change.Path)
			continue
		} else if change.Action == Remove {
			removals = append(removals, change.Path)
			continue
		}
		w := change.write(movesText)
		phases[change.Phase] = append(phases[change.Phase], w)
		if change.Interim != nil {
			w.data = change.Interim
			first = append(first, w)
		}
	}
	for _, step := range []func() error{
		func() error { return p.remove(p.leftovers) },
		func() error { return p.writeAll(ctx, first) },
		func() error { return p.writeAll(ctx, phases[Source]) },
		func() error { return p.remove(removals) },
		func() error { return p.makeFolders(p.folders) },
		func() error { return p.writeAll(ctx, phases[Output]) },
		func() error { return p.writeAll(ctx, phases[Record]) },
		func() error { return p.remove(lastRemovals) },
	} {
		if err := step(); err != nil {
			return writeFailure(err)
		}
	}
	return nil
}

func writeFailure(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	return exitcode.New("write_failed", "%w", err).WithHint("every file is whole; %s", exitcode.Describe(err).Hint)
}

// checkUntouched makes sure that nobody has saved a file since the plan read it.
func (p *Plan) checkUntouched(change Change) error {
	before := change.Before()
	untouched := true
	switch {
	case before.Exists:
		now, err := p.load(change.Path)
		untouched = err == nil && bytes.Equal(now.Data, before.Data)
	case change.Action == Create && change.node.parent.onDisk == Folder:
		untouched = !fspath.Taken(p.abs(change.Path))
	}
	if untouched {
		return nil
	}
	return exitcode.New("changed_meanwhile", "%s changed while agentrig was at work", change.Path).
		WithHint("nothing was written; run the command again")
}

func (c Change) write(movesText bool) write {
	before := c.Before()
	// Syncing would cost seconds for thousands of files, so it is kept for those that cannot be made again.
	swap := safefile.Swap{Perm: before.perm, Unmasked: before.Exists, Durable: c.Phase == Source && (before.Exists || movesText), Suffix: tempSuffix}
	if !before.Exists {
		swap.Perm = cmp.Or(c.perm, 0o666)
	}
	switch {
	case !c.Executable:
		swap.Perm &^= 0o111
	case !before.Executable:
		swap.Perm |= swap.Perm & 0o444 >> 2
	}
	return write{c.Path, c.Data, swap}
}

func (p *Plan) writeAll(ctx context.Context, writes []write) error {
	var folders []string
	for _, w := range writes {
		if dir := path.Dir(w.path); len(folders) == 0 || folders[len(folders)-1] != dir {
			folders = append(folders, dir)
		}
	}
	if err := p.makeFolders(folders); err != nil {
		return err
	}
	workers := runtime.GOMAXPROCS(0)
	if slices.ContainsFunc(writes, func(w write) bool { return w.swap.Durable }) {
		workers = syncsAtOnce
	}
	return inParallel(workers, len(writes), func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return writes[i].swap.Write(p.abs(writes[i].path), writes[i].data)
	})
}

func (p *Plan) makeFolders(names []string) error {
	for _, name := range names {
		if err := os.MkdirAll(p.abs(name), 0o777); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes files, and the folders that this leaves empty.
func (p *Plan) remove(names []string) error {
	for _, name := range names {
		if err := os.Remove(p.abs(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for dir := path.Dir(name); dir != "." && os.Remove(p.abs(dir)) == nil; {
			dir = path.Dir(dir)
		}
	}
	return nil
}
