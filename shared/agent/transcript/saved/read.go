// Package saved reads the transcripts that coding agents keep of their sessions. It changes none, holds only
// a few at a time, and sends nothing anywhere.
//
// rigmode's hook links it, so it imports no network or database code and does no work at start-up.
package saved

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// maxReaders bounds the memory in use, since each reader may hold a record of maxRecord bytes.
const maxReaders = 8

// A Query chooses the sessions to read.
type Query struct {
	// Home is the user's home folder. The agents' own variables, such as CODEX_HOME, win over it.
	Home string
	// Root keeps to the sessions that started in that repository, in any of its work trees. Empty means all.
	Root string
	// Since leaves out what happened before it.
	Since time.Time
}

// A Summary says how much was read, and what was not.
type Summary struct {
	Sessions int `json:"sessions"`
	// Damaged counts the records that are not JSON objects or are too long, and Unknown those of a new type.
	Damaged int `json:"damaged_records"`
	Unknown int `json:"unknown_records"`
	// LeftOut names each file or agent that could not be read, with the reason.
	LeftOut []string `json:"left_out"`
}

// Notes returns a sentence for each kind of thing that was skipped.
func (s Summary) Notes() []string {
	var notes []string
	if s.Damaged+s.Unknown > 0 {
		notes = append(notes, fmt.Sprintf("Records skipped: %d damaged, %d of an unknown type.", s.Damaged, s.Unknown))
	}
	for _, what := range s.LeftOut {
		notes = append(notes, "Left out "+what+".")
	}
	return notes
}

// Read passes each session to visit, one at a time, with each agent's oldest first.
// It fails only when ctx ends: what cannot be read is in the Summary.
func Read(ctx context.Context, q Query, visit func(Session)) (Summary, error) {
	within := scope{since: q.Since}
	if q.Root != "" {
		within.dirs = append(git.WorkTrees(ctx, q.Root), q.Root, fspath.Real(q.Root))
	}
	counted := newLedger(q.Since, visit)
	if q.Home == "" { // else the agents' folders would be sought in the working directory
		return counted.summary, nil
	}
	files, problems := findFiles(q.Home, q.Since)
	for _, err := range problems {
		counted.leaveOut(err)
	}
	for pending := range readAhead(ctx, files, within) {
		counted.add(<-pending)
	}
	if err := readOpenCode(ctx, q.Home, within, counted.add); err != nil {
		counted.leaveOut(fmt.Errorf("OpenCode's sessions: %w", err))
	}
	return counted.summary, ctx.Err()
}

// readAhead reads a few files at once, and yields them in their order.
func readAhead(ctx context.Context, files []file, within scope) <-chan chan *log {
	// Twice the processors, so that none stands idle behind one long file.
	queue := make(chan chan *log, min(2*runtime.GOMAXPROCS(0), maxReaders))
	go func() {
		defer close(queue)
		for _, f := range files {
			if ctx.Err() != nil {
				return
			}
			pending := make(chan *log, 1)
			queue <- pending
			go func() { pending <- f.read(within) }()
		}
	}()
	return queue
}

// A scope is a Query with its repository resolved to folders.
type scope struct {
	dirs  []string
	since time.Time
}

func (s scope) holds(dir string) bool {
	return s.dirs == nil || slices.ContainsFunc(s.dirs, func(root string) bool { return fspath.Holds(root, dir) })
}
