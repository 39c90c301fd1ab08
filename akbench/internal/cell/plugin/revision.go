package plugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// copyVersion is raised when a copy of a revision comes to hold other files, so that no older copy is used.
const copyVersion = "2"

// Location is where a plugin's files are on this machine.
type Location struct {
	// Top is the file or folder that the plugin's path names, or "" if it has no path.
	// For a plugin with a ref, it is a copy that holds only the plugin's own files.
	Top string
	// Commit is what the ref names. Workers do not know it.
	Commit string

	plugin *descriptor.Plugin
	// project lists the akbench project's own folders below Top, where it lies in the plugin's repository.
	project []string
}

// Locate finds a plugin's files. Those of a git revision are copied out once, and kept.
func Locate(p *project.Project, d *descriptor.Plugin) (Location, error) {
	switch {
	case d.Path == "":
		return Location{plugin: d}, nil
	case d.Ref == "":
		return Location{Top: p.Path(d.Path), plugin: d, project: projectBelow(p, d)}, nil
	case p.UploadedRevisions != "":
		return Location{Top: filepath.Join(p.UploadedRevisions, uploadName(d)), plugin: d}, nil
	}
	ctx := context.Background() // planning has none, and git stays on this machine
	r, err := findRevision(ctx, p.Path(d.Path), d.Ref)
	if err != nil {
		return Location{plugin: d}, Fault("plugin_ref_unknown", "plugin %s: cannot find %q for %s: %w",
			d.ID, d.Ref, p.Path(d.Path), err).
			WithHint(`name a branch, tag or commit of that repository; "git fetch" gets one that it lacks`)
	}
	dir := filepath.Join(p.Paths.Repositories, "plugins",
		manifest.Name(copyVersion + r.commit + r.path + d.Type + tail(d))[:24])
	if !fspath.Exists(dir) {
		if err := r.copyOut(ctx, d, projectBelow(p, d), dir); err != nil {
			return Location{plugin: d}, fmt.Errorf("plugin %s: %w", d.ID, err)
		}
	}
	return Location{Top: filepath.Join(dir, tail(d)), Commit: r.commit, plugin: d}, nil
}

func projectBelow(p *project.Project, d *descriptor.Plugin) (names []string) {
	for _, own := range p.OwnPaths() {
		if name, ok := fspath.Below(p.Path(d.Path), own); ok && name != "." {
			names = append(names, filepath.ToSlash(name))
		}
	}
	return names
}

// Absent reports whether the plugin is at a revision that does not have it, as before it was added.
func (l Location) Absent() bool { return l.Top != "" && l.plugin.Ref != "" && !fspath.Exists(l.Top) }

// uploadName is where, among uploaded revisions, a worker looks for a plugin.
func uploadName(d *descriptor.Plugin) string { return path.Join(manifest.Name(d.UID())[:12], tail(d)) }

// Upload returns what a worker needs of a revision, and its name there. A single file goes with
// its folder, which holds the pages that it imports.
func (l Location) Upload() (source, name string) {
	if l.isFile() {
		return l.folder(), path.Dir(uploadName(l.plugin))
	}
	return l.Top, uploadName(l.plugin)
}

// tail keeps the last two names of a plugin's path, since a skill is named after its folder.
func tail(d *descriptor.Plugin) string {
	whole := path.Clean("/" + filepath.ToSlash(strings.TrimPrefix(d.Path, filepath.VolumeName(d.Path))))
	return path.Join("files", path.Base(path.Dir(whole)), path.Base(whole))
}

// revision is a path in a commit.
type revision struct{ gitDir, commit, path string }

// findRevision resolves ref in the repository that holds file, which need not exist in the work tree.
func findRevision(ctx context.Context, file, ref string) (revision, error) {
	dir, _ := fspath.Nearest(file, fspath.IsDir)
	answer, err := git.Output(git.New(ctx, dir, "rev-parse", "--absolute-git-dir", "--show-prefix", "--verify",
		"--end-of-options", ref+"^{commit}"))
	if err != nil {
		return revision{}, err
	}
	lines := strings.Split(strings.TrimSuffix(string(answer), "\n"), "\n")
	if len(lines) != 3 {
		return revision{}, errors.New("it does not name one commit")
	}
	rest, err := filepath.Rel(dir, file)
	return revision{gitDir: lines[0], path: path.Join(lines[1], filepath.ToSlash(rest)), commit: lines[2]}, err
}

// copyOut makes dir, whole or not at all. The entire commit is exported first, since a link may lead anywhere in it.
func (r revision) copyOut(ctx context.Context, d *descriptor.Plugin, project []string, dir string) (err error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	scratch, err := workspace.NewScratch(filepath.Dir(dir), "akbench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()
	tree, kept := filepath.Join(scratch.Dir, "tree"), filepath.Join(scratch.Dir, "kept")
	// With .git, the copy is picked from as a repository is.
	if err := errors.Join(os.MkdirAll(filepath.Join(tree, ".git"), 0o755), os.Mkdir(kept, 0o755),
		workspace.Export(ctx, r.gitDir, r.commit, tree)); err != nil {
		return err
	}
	exported, content := Location{Top: filepath.Join(tree, r.path), plugin: d, project: project}, files{}
	for _, source := range exported.Sources() {
		name, _ := filepath.Rel(exported.Top, source) // it lies there
		if !fspath.Exists(source) {
			continue
		}
		// A revision may be a stranger's, as in a pull request.
		if !fspath.ReallyHolds(tree, source) {
			return Fault("plugin_too_wide", "at %s, %s is a link that leaves the repository", d.Ref,
				path.Join(r.path, filepath.ToSlash(name))).WithHint("commit the file itself")
		}
		if err := content.readFrom(source, path.Join(tail(d), filepath.ToSlash(name))); err != nil {
			return err
		}
	}
	if err := content.diff().Apply(kept); err != nil {
		return err
	}
	if err := os.Rename(kept, dir); err != nil && !fspath.Exists(dir) { // another process may have been first
		return err
	}
	return nil
}
