package queue

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// Uploader uploads the inputs of a registered plan.
type Uploader struct {
	Plan    *bind.Plan
	Project *project.Project
	Store   *history.Store
	Sources *checkout.Store
	// OnProgress is called after each task.
	OnProgress func(done, total int)
}

// Send uploads whatever the database lacks, and returns the manifest.
func (u Uploader) Send(ctx context.Context) (*Manifest, error) {
	m := &Manifest{Experiment: u.Plan.File.UID(), Source: u.Plan.File.Source, Tasks: map[string]Task{}}
	screen := redact.ForEnvironment()
	var config []item
	var err error
	if m.Root, config, err = u.config(); err != nil {
		return nil, err
	}
	if m.Config, err = u.sendItems(ctx, screen, config...); err != nil {
		return nil, err
	}
	// A task's tests may well hold made-up keys, so only real ones stop it.
	screen = screen.ValuesOnly()
	origins, sources, err := u.sendSources(ctx, screen)
	if err != nil {
		return nil, err
	}
	for i, t := range u.Plan.Tasks {
		uploaded := Task{Source: sources[origins[t].Dir], Commit: origins[t].Commit, Omit: origins[t].Omit}
		if uploaded.Digest, err = t.Digest(); err != nil {
			return nil, err
		}
		if uploaded.Tags, err = u.Sources.VersionTags(ctx, t); err != nil {
			return nil, err
		}
		if uploaded.Folder, err = u.sendItems(ctx, screen, item{t.Dir, "."}); err != nil {
			return nil, err
		}
		m.Tasks[t.UID()] = uploaded
		u.OnProgress(i+1, len(u.Plan.Tasks))
	}
	return m, nil
}

// config lists the descriptors, and each file that the plan names by a relative
// path. One named by an absolute path is the worker's own to provide.
func (u Uploader) config() (root string, items []item, err error) {
	for _, file := range u.Plan.DescriptorFiles() {
		items = append(items,
			item{file, path.Join(descriptorsDir, filepath.Base(filepath.Dir(file)), filepath.Base(file))})
	}
	revisions := u.Plan.Revisions()
	for _, name := range slices.Sorted(maps.Keys(revisions)) {
		items = append(items, item{revisions[name], path.Join(revisionsDir, name)})
	}
	files := u.Plan.Files()
	top := u.Project.Root
	for _, file := range files {
		for !fspath.Holds(top, file) && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	place := func(file string) string {
		rel, _ := filepath.Rel(top, file) // top is above it
		return path.Join("tree", filepath.ToSlash(rel))
	}
	for _, file := range files {
		if fspath.Holds(file, u.Project.Root) {
			return "", nil, exitcode.New("input_too_wide",
				"%s holds the whole project, and cannot be sent to workers", file).
				WithHint("name just the files that the agent or the plugin needs")
		}
		items = append(items, item{file, place(file)})
	}
	return place(u.Project.Root), items, nil
}

// sendSources sends each source once, and returns the tasks' origins and the sources' digests by folder.
func (u Uploader) sendSources(
	ctx context.Context, screen *redact.Screen,
) (map[*task.Task]task.Origin, map[string]string, error) {
	origins, commits := map[*task.Task]task.Origin{}, map[string][]string{}
	for _, t := range u.Plan.Tasks {
		if t.InImage() {
			continue
		}
		origin, err := u.Sources.Origin(ctx, t)
		if err != nil {
			return nil, nil, err
		}
		origins[t], commits[origin.Dir] = origin, append(commits[origin.Dir], origin.Commit)
	}
	digests := map[string]string{}
	for _, dir := range slices.Sorted(maps.Keys(commits)) {
		var err error
		if commits[dir][0] == "" {
			digests[dir], err = u.sendItems(ctx, screen, item{dir, "."})
		} else {
			digests[dir], err = u.send(ctx, func(w io.Writer) error {
				return packCommits(ctx, w, screen, dir, commits[dir])
			})
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return origins, digests, nil
}

// packCommits writes a git pack of the commits and their files, which they mostly share.
func packCommits(ctx context.Context, w io.Writer, screen *redact.Screen, repo string, commits []string) error {
	list := git.New(ctx, repo, "rev-list", "--objects", "--no-walk", "--stdin")
	list.Stdin = strings.NewReader(strings.Join(commits, "\n") + "\n")
	objects, err := git.Output(list)
	if err != nil {
		return err
	}
	if err := searchObjects(ctx, screen, repo, string(objects)); err != nil {
		return err
	}
	// One thread gives the same bytes each time, and so spares a second upload.
	var complaint bytes.Buffer
	packer := git.New(ctx, repo, "pack-objects", "--stdout", "--quiet", "--threads=1")
	packer.Stdin, packer.Stdout, packer.Stderr = bytes.NewReader(objects), w, &complaint
	if err := packer.Run(); err != nil {
		return errors.Join(err, errors.New(complaint.String()))
	}
	return nil
}

// searchObjects refuses a credential in any of the objects that "git rev-list" listed.
func searchObjects(ctx context.Context, screen *redact.Screen, repo, list string) error {
	var ids, names []string
	for line := range strings.Lines(list) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		ids, names = append(ids, id), append(names, cmp.Or(name, id))
	}
	return git.ReadObjects(ctx, repo, ids, func(i int, content []byte) error {
		return refuseCredentials(screen, "as committed in "+repo+", "+names[i], content,
			"revoke it, or point the task at a commit without it; if it is no secret, unset that variable")
	})
}

func (u Uploader) sendItems(ctx context.Context, screen *redact.Screen, items ...item) (string, error) {
	inspect := func(file string, content []byte) error {
		return refuseCredentials(screen, file, content, "take it out, and set it in each worker's environment")
	}
	return u.send(ctx, func(w io.Writer) error { return pack(w, items, inspect) })
}

func refuseCredentials(screen *redact.Screen, file string, content []byte, hint string) error {
	for _, match := range screen.Find(content) {
		if match.Certain {
			return exitcode.New("credential_in_file",
				"%s:%d holds a credential (%s), and credentials are never sent to workers", file,
				match.Line(content), match.Kind).
				WithHint("%s", hint)
		}
	}
	return nil
}

// send uploads what write produces, by way of a temporary file, and returns its digest.
func (u Uploader) send(ctx context.Context, write func(io.Writer) error) (string, error) {
	spool, err := os.CreateTemp("", "akbench-input-")
	if err != nil {
		return "", err
	}
	defer os.Remove(spool.Name()) //nolint:errcheck // a temporary file
	defer spool.Close()
	if err := write(spool); err != nil {
		return "", err
	}
	digest, size, err := manifest.File(spool.Name())
	if err != nil {
		return "", err
	}
	return digest, u.Store.Files.PutInput(ctx, u.Plan.File.UID(), digest, io.NewSectionReader(spool, 0, size))
}

// SendDocument uploads a value as JSON, and returns its digest.
func (u Uploader) SendDocument(ctx context.Context, document any) (string, error) {
	return u.send(ctx, func(w io.Writer) error { return json.NewEncoder(w).Encode(document) })
}
