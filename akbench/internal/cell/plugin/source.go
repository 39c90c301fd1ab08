package plugin

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// maxFileSize limits a plugin that is a single file.
const maxFileSize = 4 * textfile.MiB

// Sources returns the absolute paths of the files and folders that make up a plugin.
func (l Location) Sources() []string {
	own := l.ownSources()
	return append(own, l.importedSources(own)...)
}

// ownSources is Sources without the imported pages. A plugin's path may be a whole repository, which can
// hold a task's answer, so of a folder only the parts that suit the plugin's type count.
func (l Location) ownSources() (sources []string) {
	if l.Top == "" {
		return nil
	}
	d, top := l.plugin, l.Top
	if !fspath.IsDir(top) || d.Type == descriptor.MCPPlugin {
		return []string{top}
	}
	picks := picker(d, top)
	// What cannot be listed is no part.
	_ = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && slices.Contains(l.project, name) {
			return fs.SkipDir
		}
		picked := picks(name, entry)
		if picked {
			sources = append(sources, filepath.Join(top, name))
		}
		if entry.IsDir() && (picked || task.IsCacheOrGit(name, entry) || toolchain.IsArtifact(entry.Name())) {
			return fs.SkipDir
		}
		return nil
	})
	return sources
}

func picker(d *descriptor.Plugin, top string) func(name string, entry fs.DirEntry) bool {
	has := func(name ...string) bool {
		return fspath.Exists(filepath.Join(top, filepath.Join(name...)))
	}
	isRepository := has(".git")
	return func(name string, entry fs.DirEntry) bool {
		isMarkdown := !entry.IsDir() && strings.HasPrefix(path.Ext(name), ".md")
		switch d.Type {
		case descriptor.AgentrigPlugin:
			return slices.Contains(harnessSources, name)
		case descriptor.SkillsPlugin:
			return has(name, skillFile)
		case descriptor.RigmodePlugin:
			folder := path.Dir(name)
			return isMarkdown && (folder == ".agents/modes" || !isRepository && (folder == "." || folder == "modes"))
		default:
			return !entry.IsDir() && isInstructions(name) || isMarkdown && !isRepository
		}
	}
}

// Digest identifies a plugin by its descriptor and its files.
func (l Location) Digest() (string, error) {
	d := l.plugin
	parts := []string{descriptor.Digest(d)}
	for _, source := range l.Sources() {
		digest, err := task.DigestPath(source)
		if err != nil {
			return "", missing(d, err)
		}
		name, _ := filepath.Rel(l.Top, source)
		parts = append(parts, filepath.ToSlash(name), digest)
	}
	return manifest.Document(parts)
}

func missing(d *descriptor.Plugin, err error) error {
	return Fault("plugin_missing", "plugin %s: %w", d.ID, err).
		WithHint("correct its path in %s; a path starts at the project's root", d.File)
}

// Check reports what would keep a plugin from being installed for any agent.
func Check(p *project.Project, d *descriptor.Plugin) error {
	if !d.Benchmark.Enabled {
		return Fault("plugin_disabled", "plugin %s is disabled", d.ID).
			WithHint("set benchmark.enabled in %s", d.File)
	}
	if d.InRouter() {
		return nil
	}
	if err := checkSources(p, d); err != nil {
		return err
	}
	if d.Type == descriptor.AgentrigPlugin || d.Type == descriptor.RigmodePlugin {
		if _, err := exec.LookPath(d.Type); err != nil {
			return Fault("plugin_tool_missing", "plugin %s needs %s on the PATH", d.ID, d.Type).
				WithHint(`install it from rigkit's folder with "go install ./%s"`, d.Type)
		}
	}
	return nil
}

func checkSources(p *project.Project, d *descriptor.Plugin) error {
	at, err := Locate(p, d)
	if err != nil {
		return err
	}
	sources := at.ownSources()
	if at.Absent() || d.Path != "" && len(sources) == 0 {
		return missing(d, fmt.Errorf("%s holds nothing for a plugin of type %s",
			strings.TrimSuffix(p.Path(d.Path)+"#"+d.Ref, "#"), d.Type))
	}
	for _, source := range sources {
		if _, err := os.Stat(source); err != nil {
			return missing(d, err)
		}
		// The agent can read all of a plugin. A revision's copy is judged by the place that it stands for.
		source = p.Path(d.Path) + strings.TrimPrefix(source, at.Top)
		if p.HoldsAnswers(source) {
			return Fault("plugin_too_wide",
				"plugin %s: %s holds the project's tasks or results, which the agent must not see", d.ID, source).
				WithHint("give the plugin a folder of its own")
		}
	}
	for _, source := range at.Sources() {
		name, _ := filepath.Rel(at.Top, source) // both are absolute
		if page := filepath.Join(p.Path(d.Path), name); p.AmongAnswers(page) && !p.AmongAnswers(p.Path(d.Path)) {
			return Fault("plugin_too_wide",
				"plugin %s imports %s from the project's tasks or results, which the agent must not see", d.ID, page).
				WithHint("remove that import")
		}
	}
	return nil
}

// source is a plugin as it was read from the disk.
type source struct {
	Location
	digest  string
	content files
	// imported holds the pages that the content imports, whichever parts are chosen.
	imported files
}

// Digest checks a plugin, and returns the digest of what its runs get.
func (lib *Library) Digest(d *descriptor.Plugin) (string, error) {
	s, err := lib.source(d)
	return s.digest, err
}

func (lib *Library) source(d *descriptor.Plugin) (source, error) {
	return lib.read.Get(d, func() (s source, err error) {
		if err := Check(lib.Project, d); err != nil {
			return s, err
		}
		if s.Location, err = Locate(lib.Project, d); err != nil {
			return s, err
		}
		if s.digest, err = s.Digest(); err != nil {
			return s, err
		}
		if s.content, err = s.read(); err != nil {
			return s, err
		}
		s.imported, err = s.readImported()
		return s, err
	})
}

// readWhole returns a plugin's own files: a single one under its name, and a folder's
// by their paths from it.
func (l Location) readWhole() (files, error) { return l.readSources(l.ownSources()) }

func (l Location) readSources(sources []string) (files, error) {
	content := files{}
	d, top := l.plugin, l.folder()
	for _, source := range sources {
		name, err := filepath.Rel(top, source)
		if err != nil {
			return content, err
		}
		// An MCP server's folder is mounted, and may be large.
		if d.Type == descriptor.MCPPlugin && fspath.IsDir(source) {
			continue
		}
		if name == "." && !fspath.IsDir(source) {
			name = filepath.Base(source)
		}
		if err := content.readFrom(source, filepath.ToSlash(name)); err != nil {
			return content, err
		}
	}
	return content, nil
}

// readFrom adds the file or folder at source under a name.
func (f files) readFrom(source, name string) error {
	if !fspath.IsDir(source) {
		data, err := textfile.ReadBytes(source, maxFileSize)
		f[name] = regular(data)
		return err
	}
	resolved, err := filepath.EvalSymlinks(source)
	if err != nil {
		return err
	}
	diff, err := workspace.Overlay(resolved, name)
	f.add("", filesOf(diff))
	return err
}

// textOf returns a file's text, or "" for a link or for what is not text.
func textOf(file *workspace.File) string {
	if file == nil || file.Mode == workspace.Symlink {
		return ""
	}
	text, err := textfile.Decode("", file.Data)
	if err != nil && !bytes.Contains(file.Data, []byte{0}) {
		return string(file.Data) // in an older encoding, which agents load too
	}
	return text
}
