package report

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

const (
	indexFile      = "index.html"
	experimentsDir = "experiments"
	tasksDir       = "tasks"
)

// Site is a folder of reports.
type Site struct {
	*Reader
	Dir string
	// DigestOnDisk, if set, returns the present digest of a task, or "" if unknown.
	DigestOnDisk func(taskUID string) string
}

// WriteExperiment writes one experiment's page, and returns its path.
func (s *Site) WriteExperiment(ctx context.Context, e *Experiment) (string, error) {
	file := s.file(pageOf(experimentsDir, e.UID))
	_, err := s.writePage(ctx, e, file, s.existingLinks())
	return file, err
}

// WriteTask writes one task's page, with its runs, and returns its path.
func (s *Site) WriteTask(ctx context.Context, ref string) (string, error) {
	task, err := s.store.Experiments.Task(ctx, ref)
	if err != nil {
		return "", err
	}
	page, err := s.newTaskPage(task)
	if err != nil {
		return "", err
	}
	file := s.file(pageOf(tasksDir, task.UID))
	pager := newPager(s.Reader, file)
	page.links = s.existingLinks()
	uids, err := s.store.Experiments.WithTask(ctx, task.UID)
	if err != nil {
		return "", err
	}
	for _, uid := range uids {
		if err := s.addRuns(ctx, page, pager, uid); err != nil {
			return "", err
		}
	}
	return file, pager.finish("task", &page.frame, page)
}

// addRuns puts the task's runs in one experiment on its page.
func (s *Site) addRuns(ctx context.Context, page *taskPage, pager *pager, experimentUID string) error {
	e, err := s.store.Experiments.Get(ctx, experimentUID)
	if err != nil {
		return err
	}
	e.Tasks = []history.Task{page.Task}
	if e, err = screened(s.Reader, e); err != nil {
		return err
	}
	for group, err := range s.groups(ctx, e, page.Task.UID) {
		if err != nil {
			return err
		}
		group.Home, group.OnTaskPage, group.ExperimentHref = "runs", true, page.ExperimentHref(e.UID)
		marks, err := pager.add(group)
		if err != nil {
			return err
		}
		for _, m := range marks {
			page.add(e, m)
		}
	}
	return nil
}

// WriteAll writes the page of every experiment and task, and an index, whose path it returns.
func (s *Site) WriteAll(ctx context.Context) (string, error) {
	overviews, err := s.store.Experiments.List(ctx)
	if err != nil {
		return "", err
	}
	index := &indexPage{frame: newFrame(s.Reader, "Benchmark results")}
	tasks := map[string]*taskPage{}
	for _, overview := range overviews {
		e, err := s.Experiment(ctx, overview.UID)
		if err != nil {
			return "", err
		}
		if err := s.writeLinked(ctx, e, index, tasks); err != nil {
			return "", err
		}
	}
	index.Trends = trendsOf(index.Experiments)
	index.Tasks = slices.SortedFunc(maps.Values(tasks), func(a, b *taskPage) int {
		return cmp.Or(cmp.Compare(a.Task.Category, b.Task.Category), cmp.Compare(a.Task.UID, b.Task.UID))
	})
	var writing errgroup.Group
	writing.SetLimit(runtime.GOMAXPROCS(0))
	for _, page := range index.Tasks {
		writing.Go(func() error { return newPager(s.Reader, s.file(page.Href())).finish("task", &page.frame, page) })
	}
	if err := writing.Wait(); err != nil {
		return "", err
	}
	return s.file(indexFile), render(s.file(indexFile), "index", index)
}

// writeLinked writes an experiment's page, and enters its runs in the other pages.
func (s *Site) writeLinked(ctx context.Context, e *Experiment, index *indexPage, tasks map[string]*taskPage) (err error) {
	// Experiments come newest first, so a task's page shows its newest snapshot.
	for _, task := range e.Tasks {
		if tasks[task.UID] == nil {
			if tasks[task.UID], err = s.newTaskPage(task); err != nil {
				return err
			}
			tasks[task.UID].links = wholeSite()
		}
	}
	href := pageOf(experimentsDir, e.UID)
	marks, err := s.writePage(ctx, e, s.file(href), wholeSite())
	for _, m := range marks {
		m.page = toRoot + path.Join(path.Dir(href), cmp.Or(m.page, indexFile))
		if page := tasks[m.task]; page != nil {
			page.add(e.Experiment, m)
		}
	}
	index.add(e, marks)
	return err
}

func (s *Site) file(href string) string { return filepath.Join(s.Dir, filepath.FromSlash(href)) }

func pageOf(kind, uid string) string { return path.Join(kind, FileName(uid), indexFile) }

// FileName turns a uid into a name that is safe in every file system and URL.
// Different uids get different names.
func FileName(uid string) string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("._@-", r) {
			return r
		}
		return '_'
	}, uid)
	if name = strings.Trim(name, "."); name != uid {
		name += "-" + manifest.Name(uid)[:8]
	}
	return name
}

// Remove deletes an experiment's pages from the site in dir, and nothing else.
func Remove(dir, experimentUID string) error {
	file := filepath.Join(dir, filepath.FromSlash(pageOf(experimentsDir, experimentUID)))
	if err := removeParts(file, 2); err != nil {
		return err
	}
	if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = os.Remove(filepath.Dir(file)) // stays if the user put something there
	return nil
}
