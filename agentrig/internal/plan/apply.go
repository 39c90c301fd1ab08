package plan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"runtime"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// othersPerm is what a file's group and everyone else may do with it.
const othersPerm = 0o077

// write is one file to put in place.
type write struct {
	path string
	data []byte
	swap safefile.Swap
	// isLink is set if data is where a link leads.
	isLink bool
}

// Apply carries the plan out as one transaction. The new files are written aside, a journal
// lists them, and renames put them in place. A failure undoes the renames, and after a
// kill the next run that opens the repository with OpenLocked ends the transaction.
func (p *Plan) Apply(ctx context.Context) error {
	p.stopGit()
	if p.Fault != nil {
		return p.Fault
	}
	if p.index != nil {
		return errIndexPlan
	}
	changes := p.Changes()
	j, err := p.newJournal(changes)
	if err != nil {
		return err
	}
	if err := p.removeLeftovers(); err != nil {
		return writeFailure(err, nothingChanged)
	}
	if len(j.Steps)+len(j.Folders) == 0 {
		return nil
	}
	if err := p.begin(ctx, j, changes); err != nil {
		_ = p.discard() // the next run removes what is left
		return err
	}
	// An interrupt is not heeded from here on: the renames take less time than undoing them.
	if err := p.finish(j, j.Steps); err != nil {
		if p.undo(j) != nil || p.discard() != nil {
			return writeFailure(err, unfinished)
		}
		return writeFailure(err, nothingChanged)
	}
	return writeFailure(p.discard(), unfinished)
}

// begin does all that comes before the first change to the repository.
func (p *Plan) begin(ctx context.Context, j *journal, changes []Change) error {
	if err := p.prepare(ctx, j); err != nil {
		return writeFailure(err, nothingChanged)
	}
	if err := inParallel(runtime.GOMAXPROCS(0), len(changes), func(i int) error {
		return p.checkUntouched(changes[i])
	}); err != nil {
		return err
	}
	return writeFailure(p.commit(j), nothingChanged)
}

func (p *Plan) removeLeftovers() error {
	for _, name := range p.leftovers {
		if err := p.unlink(name); err != nil {
			return err
		}
		p.prune(path.Dir(name))
	}
	return nil
}

// How things stand after a failure.
const (
	nothingChanged = "nothing was changed"
	unfinished     = "nothing is lost, and the next run takes over from " + PendingDir
)

func writeFailure(err error, consequence string) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return exitcode.New("write_failed", "%w", err).WithHint("%s; %s", consequence, exitcode.Describe(err).Hint)
}

// checkUntouched makes sure that nobody has saved a file since the plan read it.
func (p *Plan) checkUntouched(change Change) error {
	before := change.Before()
	untouched := true
	switch {
	case before.Exists:
		now, err := p.load(change.Path)
		untouched = err == nil && bytes.Equal(now.Data, before.Data)
	case change.Action == Create && change.node.parent.onDisk == Folder && change.node.onDisk != Folder:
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
	swap := safefile.Swap{
		Perm: before.perm, Unmasked: before.Exists, Durable: c.Phase == Source && (before.Exists || movesText),
	}
	if !before.Exists {
		swap.Perm = cmp.Or(c.perm, 0o666)
	}
	switch {
	case !c.Executable:
		swap.Perm &^= 0o111
	case !before.Executable:
		swap.Perm |= swap.Perm & 0o444 >> 2
	}
	if c.OwnerOnly {
		swap.Perm &^= othersPerm
	}
	return write{c.Path, c.Data, swap, c.isLink}
}
