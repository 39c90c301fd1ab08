// Package mine turns a repository's history into tasks. A commit that changes
// both code and tests is a candidate: its parent is the start, its tests are
// hidden, and the rest is the solution. It is kept if it can be stated fairly
// and is proven in the sandbox.
package mine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/draft"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A Miner adds the tasks of one repository to a project.
type Miner struct {
	Project  *project.Project
	Registry *descriptor.Registry
	Sandbox  sandbox.Sandbox
	History  *History

	// Limit is the number of tasks wanted, counting those mined before. 0 is all.
	Limit int
	Tests draft.Options
	// Image, if set, names the container image in which the tasks are proven, and later run.
	Image string
	// Timeout limits each run of the tests.
	Timeout time.Duration
	// Describer, if set, rewrites each prompt.
	Describer *agents.Instance
	// Fresh forgets what earlier searches found out.
	Fresh bool
	// OnOutcome is told of each commit, with the report so far.
	OnOutcome func(Outcome, *Report)
	// OnWait is told each second of the commit whose proof has been under way the longest.
	OnWait func(commit string, r *Report)

	store   *checkout.Store
	journal *journal
	forge   *forge
	// runFolders holds a folder for each proof that may be under way. What one compiles there serves the next.
	runFolders chan string
	// preparations holds the draft.Preparation that last worked in each working folder.
	preparations sync.Map
	// triedSuites holds the other suites that a task of this search has run.
	triedSuites sync.Map
	// testsRun is set once the tests of any candidate have passed.
	testsRun       atomic.Bool
	preparedOthers atomic.Bool
}

// Run searches the history, newest first. Whatever order the proofs end in, it
// keeps the newest commits that hold. The report is valid also with an error.
func (m *Miner) Run(ctx context.Context) (report *Report, err error) {
	report = &Report{Repository: m.History.Source, Shallow: m.History.shallow, Rejections: map[Reason]int{}}
	m.store, m.forge = checkout.NewStore(m.Sandbox, m.Project.Paths.Repositories), newForge(m.History.origin)
	place, err := m.place(ctx)
	if err != nil {
		return report, err
	}
	runs, err := m.makeRunFolders()
	defer workspace.Discard(runs)
	if err != nil {
		return report, err
	}
	if m.journal, err = m.openJournal(place); err != nil {
		return report, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := search{
		Miner: m, report: report, done: make(chan finding), cancel: cancel,
		patience: patience{left: patienceAtFirst}, minute: time.After(timeForAlikeFailures), second: time.Tick(time.Second),
	}

	for c, err := range m.History.commits(ctx) {
		if err != nil && !report.GaveUp {
			s.fail(err)
		}
		if !s.waitForRoom() {
			break
		}
		if outcome, known := m.knownOutcome(c); known {
			s.note(finding{Outcome: outcome})
			continue
		}
		s.running = append(s.running, c.id)
		go func() { s.done <- m.examine(ctx, c) }()
	}
	for len(s.running) > 0 {
		s.collect()
	}
	report.sort()
	m.store.DropInstalls(0)
	return report, errors.Join(s.err, m.journal.close())
}

func (m *Miner) makeRunFolders() (parent string, err error) {
	m.runFolders = make(chan string, runtime.GOMAXPROCS(0))
	parent, err = os.MkdirTemp("", "akbench-proofs-")
	for err == nil && len(m.runFolders) < cap(m.runFolders) {
		dir := filepath.Join(parent, strconv.Itoa(len(m.runFolders)))
		err = os.Mkdir(dir, 0o755)
		m.runFolders <- dir
	}
	return parent, err
}

// place names where the tests run. It gets the image now, since one that is missing is no commit's fault.
func (m *Miner) place(ctx context.Context) (string, error) {
	if m.Image == "" {
		return m.Sandbox.Name(), nil
	}
	image, err := m.store.Images.Image(ctx, container.Source{Name: m.Image})
	return image.Digest, err
}

// A search tracks the candidates in flight.
type search struct {
	*Miner
	report   *Report
	done     chan finding
	running  []string // commits
	patience patience
	minute   <-chan time.Time
	second   <-chan time.Time
	late     bool // the first minute is up
	cancel   context.CancelFunc
	err      error
}

// A finding is a commit's outcome, or a fault that ends the search.
type finding struct {
	Outcome
	err error
}

// waitForRoom reports whether another candidate is wanted, once one may start.
func (s *search) waitForRoom() bool {
	enough := func(n int) bool { return s.Limit > 0 && n >= s.Limit }
	for len(s.running) > 0 && (len(s.running) >= cap(s.runFolders) || enough(len(s.report.Tasks)+len(s.running))) {
		s.collect()
	}
	return s.err == nil && !s.report.GaveUp && !enough(len(s.report.Tasks))
}

func (s *search) collect() {
	select {
	case <-s.minute:
		s.late = true
	case <-s.second:
		if s.OnWait != nil {
			s.OnWait(s.running[0], s.report)
		}
	case f := <-s.done:
		s.running = slices.DeleteFunc(s.running, func(id string) bool { return id == f.Commit })
		if s.report.GaveUp && errors.Is(f.err, context.Canceled) {
			return
		}
		if f.err == nil {
			f.err = s.journal.add(f.Outcome)
		}
		s.note(f)
	}
	s.patience.varied = s.patience.varied || s.testsRun.Load()
	if !s.report.GaveUp && s.patience.isOver(s.late) {
		s.report.GaveUp, s.report.StoppedBy = true, new(s.patience.last)
		if !s.testsRun.Load() {
			s.cancel() // The others are not worth the wait.
		}
	}
}

func (s *search) note(f finding) {
	if f.err != nil {
		s.fail(f.err)
		return
	}
	s.patience.note(f.Outcome)
	s.report.add(f.Outcome)
	if s.OnOutcome != nil {
		s.OnOutcome(f.Outcome, s.report)
	}
}

func (s *search) fail(err error) {
	if s.err == nil {
		s.err = err
		s.cancel()
	}
}

// CheckProject refuses to start a project inside the repository, which mining only reads.
func (m *Miner) CheckProject() error {
	if !m.Project.Found && m.History.Holds(m.Project.Root) {
		return exitcode.New("no_project", "there is no project yet, and making one here would write to the repository").
			WithHint(`name a folder for it, as in "akbench dataset mine . --project-root ../bench"`)
	}
	return nil
}
