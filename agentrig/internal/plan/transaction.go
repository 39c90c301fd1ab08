package plan

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"runtime"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// syncsAtOnce lets the file system commit many durable files together.
const syncsAtOnce = 64

// prepare writes every new file into PendingDir, which changes nothing that anyone reads.
func (p *Plan) prepare(ctx context.Context, j *journal) error {
	if err := p.mutate(func() error { return os.Mkdir(p.abs(PendingDir), 0o700) }); err != nil {
		return blame("make", PendingDir, err)
	}
	if err := p.create(PendingDir+"/"+ignoreFile, write{path: PendingDir, data: []byte("*\n")}); err != nil {
		return err
	}
	workers := runtime.GOMAXPROCS(0)
	if j.isDurable() {
		workers = syncsAtOnce
	}
	return inParallel(workers, len(j.Steps), func(i int) error {
		if err := ctx.Err(); err != nil || j.Steps[i].Action == Remove {
			return err
		}
		return p.create(j.Steps[i].slot, j.Steps[i].content)
	})
}

// isDurable reports whether the transaction writes anything that cannot be made again.
func (j *journal) isDurable() bool {
	return slices.ContainsFunc(j.Steps, func(s step) bool { return s.content.swap.Durable })
}

// commit writes the journal, after which a later run can finish the transaction.
func (p *Plan) commit(j *journal) error {
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	return p.mutate(func() error {
		if j.isDurable() {
			return safefile.Write(p.abs(journalPath), data, 0o600)
		}
		return safefile.Swap{Perm: 0o600}.Write(p.abs(journalPath), data)
	})
}

// finish takes the steps that are left, a stage at a time.
func (p *Plan) finish(j *journal, left []step) error {
	for at := ignoring; at <= unignoring; at++ {
		if err := p.take(inStage(left, at)); err != nil {
			return err
		}
		for _, s := range inStage(j.Steps, at) {
			if s.Action == Remove {
				p.prune(path.Dir(s.path()))
			}
		}
	}
	made := folderSet{}
	for _, name := range j.Folders { // some are to stay empty
		if err := p.ensureFolder(string(name), made); err != nil {
			return err
		}
	}
	return nil
}

// inStage returns the stretch of steps that are in one stage.
func inStage(steps []step, at stage) []step {
	start := func(at stage) int {
		i, _ := slices.BinarySearchFunc(steps, at, func(s step, at stage) int { return int(s.Stage - at) })
		return i
	}
	first := start(at)
	return steps[first:max(first, start(at+1))]
}

// take takes steps that do not depend on each other.
func (p *Plan) take(steps []step) error {
	made := folderSet{}
	for _, s := range steps {
		if err := p.ensureFolder(path.Dir(s.path()), made); err != nil {
			return err
		}
	}
	return inParallel(runtime.GOMAXPROCS(0), len(steps), func(i int) error {
		s := steps[i]
		if s.Action == Remove {
			return blame("remove", s.path(), p.move(s.path(), s.slot))
		}
		return blame("write", s.path(), p.move(s.slot, s.path()))
	})
}

// discard removes PendingDir. The journal goes first, since it would misread the absence
// of the other files, and the file that hides them from git goes last.
func (p *Plan) discard() error {
	if err := p.unlink(journalPath); err != nil {
		return err
	}
	entries, _ := os.ReadDir(p.abs(PendingDir)) // removing the folder reports what is wrong with it
	for _, entry := range entries {
		if entry.Name() == ignoreFile {
			continue
		}
		if err := p.unlink(PendingDir + "/" + entry.Name()); err != nil {
			return err
		}
	}
	return p.mutate(func() error { return os.RemoveAll(p.abs(PendingDir)) })
}
