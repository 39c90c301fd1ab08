package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// progress is how a step stands against the disk.
type progress int

const (
	waiting   progress = iota
	taken              // and the file is as the step left it
	builtUpon          // taken, and someone has changed the file since
	reverted           // taken, and someone has put the old file back, as git restore does
	overtaken          // not taken, and no longer safe to: someone has changed the file, or the slot is damaged
)

// recoverInterrupted ends the transaction of a run that was killed, and says how. It is finished
// if it still fits the files. Otherwise it is undone, so that the next plan starts from people's edits.
func (p *Plan) recoverInterrupted() (outcome string, err error) {
	switch {
	case !fspath.Taken(p.abs(PendingDir)):
		return "", nil
	case !fspath.IsPlainDir(p.abs(PendingDir)):
		return "", exitcode.New("in_the_way", "%s has to be a folder, and is not", PendingDir).WithHint("move it away")
	}
	j, err := p.readJournal()
	if err != nil {
		return "", err
	}
	if j != nil {
		outcome, err = p.settle(j)
	}
	if err == nil {
		err = p.discard()
	}
	if err != nil {
		return "", exitcode.New("write_failed", "cannot end an earlier run that was interrupted: %w", err).
			WithHint("%s", exitcode.Describe(err).Hint)
	}
	return outcome, nil
}

func (p *Plan) settle(j *journal) (outcome string, err error) {
	states, err := p.inspect(j)
	if err != nil {
		return "", err
	}
	var left []step
	for i, s := range j.Steps {
		if states[i] == waiting || states[i] == overtaken {
			left = append(left, s)
		}
	}
	changed := slices.IndexFunc(states, func(at progress) bool { return at == reverted || at == overtaken })
	if changed >= 0 {
		return "an interrupted run was undone first, because " + j.Steps[changed].path() + " has changed since", p.undo(j)
	}
	if err := p.finish(j, left); err != nil {
		return "an interrupted run was undone first, because it could not be finished: " + err.Error(), p.undo(j)
	}
	return "an interrupted run was finished first", nil
}

// inspect finds how each step stands.
func (p *Plan) inspect(j *journal) ([]progress, error) {
	disk := newPlan(p.root, p.home)
	states := make([]progress, len(j.Steps))
	for i, s := range j.Steps {
		now, err := disk.digestAt(s.path())
		if err != nil {
			return nil, err
		}
		slot, err := disk.digestAt(s.slot)
		if err != nil {
			return nil, err
		}
		states[i] = s.progress(now, slot)
	}
	return states, nil
}

// progress works out how a step stands from the digests of its file and its slot.
func (s step) progress(now, slot string) progress {
	moved := (slot == "") != (s.Action == Remove)
	switch {
	case now == s.After && (moved || s.Action != Remove):
		return taken
	case moved && now == s.Before:
		return reverted
	case moved:
		return builtUpon
	case now == s.Before && slot == s.After:
		return waiting
	}
	return overtaken
}

// digestAt is digest for a path. Steps have their links resolved, so there is nothing behind one.
func (p *Plan) digestAt(name string) (digest string, err error) {
	at := p.top
	for part := range strings.SplitSeq(name, "/") {
		if at, err = p.child(at, part); err != nil {
			return "", err
		}
	}
	return p.digest(at)
}

// undo takes back the steps whose files nobody has changed since, last first.
func (p *Plan) undo(j *journal) error {
	states, err := p.inspect(j)
	if err != nil {
		return err
	}
	// A file that stays as it is may have replaced one of which only the backup is left.
	keepBackups := slices.Contains(states, builtUpon)
	for i, s := range slices.Backward(j.Steps) {
		if states[i] != taken || keepBackups && s.Stage <= backingUp {
			continue
		}
		if s.Action == Remove {
			p.removeFolders(j, s.path()+"/")
			if fspath.Taken(p.abs(s.path())) { // by a folder, in which someone has saved a file
				keepBackups = true
				continue
			}
		}
		if err := p.undoStep(s); err != nil {
			return blame("restore", s.path(), err)
		}
	}
	p.removeFolders(j, "")
	return nil
}

func (p *Plan) undoStep(s step) error {
	if s.Action == Create {
		return p.unlink(s.path())
	}
	if err := p.ensureFolder(path.Dir(s.path()), folderSet{}); err != nil {
		return err
	}
	if s.Action == Remove {
		return p.move(s.slot, s.path())
	}
	old := s.slot + ".old"
	if err := p.unlink(old); err != nil {
		return err
	}
	swap := safefile.Swap{Perm: s.OldPerm.Perm(), Unmasked: true, Durable: s.Stage < removing}
	if err := p.create(old, write{path: s.path(), data: s.Old, swap: swap}); err != nil {
		return err
	}
	return p.move(old, s.path())
}

// removeFolders removes those of the transaction's folders that are empty and start with a prefix.
func (p *Plan) removeFolders(j *journal, prefix string) {
	for _, name := range slices.Backward(j.Folders) {
		if strings.HasPrefix(string(name)+"/", prefix) {
			p.removeEmpty(string(name))
		}
	}
}
