package improve

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/scaffold"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// files holds a plugin's files by their slash-separated names.
type files = map[string]*workspace.File

// A piece is the plugin itself or, for a harness, its servers or its modes.
type piece struct {
	plugin.Content
	kind, top string
	parts     []scaffold.Part
}

// source is the user's plugin, as it was read at the start. It is never written.
type source struct {
	// text is the piece of which each candidate has a version. It is nil for a list of servers.
	text *piece
	// others have their parts switched on and off.
	others []*piece
	// root is where the patch applies: the top of the repository, or else the plugin's folder.
	root string
}

func readSource(proj *project.Project, kind string, parts []scaffold.Part) (*source, error) {
	s := &source{}
	var pieces []*piece
	for _, part := range parts {
		if part.Ref != "" {
			return nil, exitcode.Usage("a patch is to the files on the disk, and not to the revision %s", part.Ref).
				WithHint("check that revision out, and give its path alone")
		}
		at, err := plugin.Locate(proj, part.Plugin)
		if err != nil {
			return nil, err
		}
		if len(pieces) == 0 || pieces[len(pieces)-1].kind != part.Type {
			content, err := at.Content()
			if err != nil {
				return nil, err
			}
			pieces = append(pieces, &piece{Content: content, kind: part.Type, top: at.Top})
		}
		last := pieces[len(pieces)-1]
		last.parts = append(last.parts, part)
	}
	if len(pieces) == 0 {
		return nil, exitcode.New("nothing_to_improve", "the plugin is empty").WithHint("name another")
	}
	for _, p := range pieces {
		if p.kind == kind && kind != descriptor.MCPPlugin {
			s.text = p
		} else {
			s.others = append(s.others, p)
		}
	}
	if kind == descriptor.AgentrigPlugin && s.text != nil {
		delete(s.text.Files, ".mcp.json") // its servers are a piece of their own
	}
	folder := fspath.Real(pieces[0].Folder)
	top, _ := fspath.Nearest(folder, func(dir string) bool { return fspath.Exists(filepath.Join(dir, ".git")) })
	s.root = cmp.Or(top, folder)
	return s, nil
}

func (s *source) pieces() []*piece {
	if s.text == nil {
		return s.others
	}
	return append([]*piece{s.text}, s.others...)
}

// names returns those of the parts behind the factors.
func (p *piece) names(factors []string) (names []string) {
	for _, part := range p.parts {
		if slices.Contains(factors, part.ID) {
			names = append(names, part.Parts...)
		}
	}
	return names
}

// without returns the piece's files less some parts, saved as the user saves them.
func (p *piece) without(factors []string) (files, error) {
	left, err := p.Without(p.names(factors))
	for name, file := range left {
		if was := p.Files[name]; file != was {
			left[name] = savedLike(was, plugin.Text(file))
		}
	}
	return left, err
}

// isBlank reports whether the piece is a file that says too little to be seen to load. It then counts as none.
func (p *piece) isBlank() bool {
	return p.File != "" && len(plugin.Phrases(plugin.Text(p.Files[p.File]), "", 1)) == 0
}

// textWithout is nil where no text is left for the agent.
func (s *source) textWithout(factors []string) (files, error) {
	if s.text == nil || !slices.ContainsFunc(s.text.parts, func(p scaffold.Part) bool {
		return !slices.Contains(factors, p.ID)
	}) {
		return nil, nil
	}
	left, err := s.text.without(factors)
	if s.text.File != "" && left[s.text.File] == nil {
		return nil, err
	}
	return left, err
}

// switchedOn returns the ids of the servers and modes that a candidate keeps.
func (s *source) switchedOn(c *Candidate) (ids []string) {
	for _, p := range s.others {
		for _, part := range p.parts {
			if !slices.Contains(c.Removes, part.ID) {
				ids = append(ids, part.ID)
			}
		}
	}
	return ids
}

// protected returns, by file, the lines of the safety rules, of the pinned parts and of those that are named.
func (p *piece) protected(factors []string) map[string][]string {
	lines := map[string][]string{}
	for _, part := range p.parts {
		if part.Safety || part.Pinned || slices.Contains(factors, part.ID) {
			for name, text := range p.Texts(part.Parts) {
				lines[name] = append(lines[name], strings.Split(text, "\n")...)
			}
		}
	}
	return lines
}

// versionFolder keeps the name of the plugin's folder, after which a skill is named.
func (p *piece) versionFolder(attemptDir, name string) string {
	return filepath.Join(attemptDir, "versions", name, filepath.Base(p.Folder))
}

// versionPath is the path of the plugin that a version is.
func (p *piece) versionPath(attemptDir, name string) string {
	return filepath.Join(p.versionFolder(attemptDir, name), p.File)
}

// writeVersion replaces whatever a killed process left of the version. The attempt names it only afterwards.
func (p *piece) writeVersion(attemptDir, name string, content files) error {
	dir := p.versionFolder(attemptDir, name)
	if err := cmp.Or(workspace.Remove(dir), os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	return changes(nil, content).Apply(dir)
}

func (p *piece) readVersion(attemptDir, name string) (files, error) {
	content := files{}
	found, err := workspace.Overlay(p.versionFolder(attemptDir, name), "")
	for _, file := range found {
		content[file.Path] = file.New
	}
	return content, err
}

// changes returns what turns one set of files into another.
func changes(from, to files) (diff workspace.Diff) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if was, is := from[name], to[name]; (was == nil) != (is == nil) || !bytes.Equal(was.Content(), is.Content()) {
			diff = append(diff, workspace.Change{Path: name, Old: was, New: is})
		}
	}
	return diff
}

// checkVersion reports what would keep a version from being installed.
func (p *piece) checkVersion(proj *project.Project, attemptDir, name string) error {
	d := &descriptor.Plugin{
		PluginSpec: descriptor.PluginSpec{Type: p.kind, Path: p.versionPath(attemptDir, name)},
		Benchmark:  descriptor.Benchmark{Enabled: true},
	}
	d.ID = name
	return plugin.Check(proj, d)
}
