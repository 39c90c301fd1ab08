package mine

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"iter"
	"log/slog"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/draft"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
)

// A History is the commits to search. Its repository is only read.
type History struct {
	// Source is what the tasks name as their repository: a path or a URL.
	Source string

	repo    *draft.Repo
	name    string
	origin  string // without credentials
	shallow bool
	logArgs []string
	ids     func() []string // of all commits, sorted
}

// A Range narrows a history.
type Range struct {
	// Since is a revision, a date, or an age such as "6 months".
	Since string
	// Paths start at the repository's top. A commit must touch one of them.
	Paths []string
}

// OpenHistory opens a local repository, or clones a URL into clonesDir. Close it afterwards.
func OpenHistory(ctx context.Context, source, clonesDir string, r Range) (_ *History, err error) {
	h, dir := &History{}, source
	if !fspath.Exists(source) && strings.Contains(source, ":") {
		if withoutCredentials(source) != source {
			return nil, exitcode.Usage("the URL holds credentials, which every task would keep").
				WithHint("leave them to git's credential helper, or mine a local clone")
		}
		// Cloning runs none of the repository's code.
		if dir, _, err = checkout.NewStore(host.Unconfined(), clonesDir).Fetch(ctx, source, "HEAD"); err != nil {
			return nil, err
		}
		h.Source = source
	}
	if h.repo, err = draft.OpenRepo(ctx, dir); err != nil {
		return nil, err
	}
	h.Source = cmp.Or(h.Source, filepath.ToSlash(h.repo.Dir))
	h.origin = withoutCredentials(h.git(ctx, "config", "remote.origin.url"))
	h.name = taskPrefix(h.Source)
	h.shallow = h.git(ctx, "rev-parse", "--is-shallow-repository") == "true"
	h.ids = sync.OnceValue(func() []string { return slices.Sorted(strings.FieldsSeq(h.git(ctx, "rev-list", "--all"))) })
	if h.logArgs, err = h.selection(ctx, r); err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

// Close releases the history.
func (h *History) Close() { h.repo.Close() }

// Holds reports whether dir lies in the repository.
func (h *History) Holds(dir string) bool {
	return fspath.Holds(h.repo.Dir, fspath.Real(dir))
}

// git returns what a query prints, or "" if it has no answer.
func (h *History) git(ctx context.Context, args ...string) string {
	out, _ := git.Text(git.New(ctx, h.repo.Dir, args...))
	return out
}

func (h *History) selection(ctx context.Context, r Range) ([]string, error) {
	head, err := h.repo.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, exitcode.New("empty_repository", "%s has no commits", h.Source).
			WithHint("give a repository with a history, checked out at the branch to mine")
	}
	args := []string{head}
	// Git would read any other text as some date.
	age := regexp.MustCompile(`^\d+[ .](day|week|month|year)s?([ .]ago)?$`)
	_, notADate := time.Parse(time.DateOnly, r.Since)
	switch {
	case r.Since == "":
	case notADate == nil:
		args = append(args, "--since="+r.Since+"T00:00:00Z")
	case age.MatchString(r.Since):
		args = append(args, "--since="+r.Since)
	default:
		since, err := h.repo.Resolve(ctx, r.Since)
		if err != nil {
			return nil, exitcode.Usage("--since %q is no revision, date or age", r.Since).
				WithHint(`give one like v1.4.0, 2026-01-31 or "6 months"`)
		}
		args = append(args, "^"+since)
	}
	for _, name := range r.Paths {
		if h.git(ctx, "log", "-1", "--format=%H", head, "--", name) == "" {
			return nil, exitcode.Usage("no commit touches %s", name).
				WithHint("give --path from the top of the repository")
		}
	}
	return slices.Concat(args, []string{"--"}, r.Paths), nil
}

// isCommit reports whether hex abbreviates one of the repository's commits.
func (h *History) isCommit(hex string) bool {
	ids := h.ids()
	i, _ := slices.BinarySearch(ids, hex)
	return i < len(ids) && strings.HasPrefix(ids[i], hex)
}

// A commit is a line of the log.
type commit struct {
	id, subject string
	parents     int
	files       []string
	order       int
	// repeats marks a commit with the author's time and subject of a newer one, as a cherry-pick has.
	repeats bool
	// fault is git's complaint, if it cannot tell which files the commit changed.
	fault string
}

// commits streams the log, newest first, so that a long history costs only what is read of it.
func (h *History) commits(ctx context.Context) iter.Seq2[commit, error] {
	return func(yield func(commit, error) bool) {
		read := 0
		each := func(c commit) bool {
			read++
			c.order = read
			return yield(c, nil)
		}
		for {
			err := h.log(ctx, each, "--name-only", "--full-diff", "--skip="+strconv.Itoa(read))
			if err == nil {
				return
			}
			// Git stops at a commit that it cannot compare with its parent, and may still be able to name it.
			broken := commit{fault: err.Error()}
			_ = h.log(ctx, func(c commit) bool {
				broken.id, broken.subject = c.id, c.subject
				return false
			}, "-1", "--skip="+strconv.Itoa(read))
			switch {
			case ctx.Err() != nil || read == 0 && broken.id == "":
				yield(commit{}, cmp.Or(ctx.Err(), err))
				return
			case broken.id == "":
				slog.Warn("the older commits cannot be read", "error", err)
				return
			case !each(broken):
				return
			}
		}
	}
}

// log calls each with the commits that git lists, until it returns false.
func (h *History) log(ctx context.Context, each func(commit) bool, options ...string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	log := git.New(ctx, h.repo.Dir, slices.Concat([]string{
		"-c", "log.follow=false", "log", "-z", "--no-renames", "--no-relative", "--no-show-signature",
		"--encoding=UTF-8", "--format=/%H/%P/%at/%s",
	}, options, h.logArgs)...)
	var complaint sandbox.Tail
	log.Stderr = &complaint
	out, err := log.StdoutPipe()
	if err == nil {
		err = log.Start()
	}
	if err != nil {
		return err
	}
	wanted := readLog(bufio.NewReader(out), each)
	if !wanted {
		stop()
	}
	if err := log.Wait(); err != nil && wanted {
		return fmt.Errorf("git log: %w: %s", err, &complaint)
	}
	return nil
}

// readLog reports whether each wanted all the commits. No path starts with a slash, so a header does.
func readLog(r *bufio.Reader, each func(commit) bool) bool {
	var c commit
	seen := map[string]bool{}
	for {
		field, err := r.ReadString(0)
		field = strings.TrimPrefix(strings.TrimSuffix(field, "\x00"), "\n")
		header := strings.SplitN(field, "/", 5)
		isHeader := len(header) == 5 && header[0] == ""
		if (isHeader || err != nil) && c.id != "" && !each(c) {
			return false
		}
		switch {
		case err != nil:
			return true
		case isHeader:
			c = commit{id: header[1], parents: len(strings.Fields(header[2])), subject: header[4]}
			c.repeats = seen[header[3]+header[4]]
			seen[header[3]+header[4]] = true
		case field != "":
			c.files = append(c.files, field)
		}
	}
}

func withoutCredentials(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.User == nil || u.Scheme == "ssh" {
		return address
	}
	u.User = nil
	return u.String()
}

// taskPrefix makes the start of a task's id from a repository's name.
func taskPrefix(source string) string {
	name := strings.TrimSuffix(path.Base(strings.TrimSuffix(source, "/.git")), ".git")
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	return cmp.Or(fmt.Sprintf("%.40s", strings.Join(words, "-")), "task")
}
