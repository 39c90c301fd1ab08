package plugin

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Content is a whole plugin's files as they are on the disk, whichever parts its descriptor names.
type Content struct {
	// Folder is where the files' slash-separated names start.
	Folder string
	Files  map[string]*workspace.File
	// File is the name of the plugin's own file, if the plugin is not a folder.
	File string

	kind  string
	parts []Part
}

// Content reads the plugin and the pages that it imports. Of servers, it reads only their list.
func (l Location) Content() (Content, error) {
	whole := *l.plugin
	whole.Parts, l.plugin = nil, &whole
	c := Content{Folder: l.folder(), kind: whole.Type}
	if l.isFile() {
		c.File = filepath.Base(l.Top)
	}
	content, err := l.readSources(l.Sources())
	if err == nil && c.kind == descriptor.MCPPlugin && c.File == "" {
		c.File = ".mcp.json"
		err = content.readFrom(filepath.Join(l.Top, c.File), c.File)
	}
	if c.Files = content; err == nil {
		c.parts, err = l.Parts()
	}
	return c, err
}

// Text returns a file's text with plain line endings, or "" for a link or for what is not text.
func Text(file *workspace.File) string { return textOf(file) }

// Texts returns what the named parts say, by the name of the file that says it.
func (c Content) Texts(parts []string) map[string]string {
	texts := map[string]string{}
	for _, p := range c.parts {
		if slices.Contains(parts, p.Name) {
			for name, file := range c.filesOf(p) {
				texts[name] += textOf(file)
			}
		}
	}
	return texts
}

// filesOf returns a part's files by the names that they have in the plugin.
func (c Content) filesOf(p Part) files {
	if c.kind != descriptor.SkillsPlugin {
		return p.content
	}
	if c.Files[skillFile] != nil {
		return c.Files
	}
	found := files{}
	for _, name := range files(c.Files).paths() {
		if folder := path.Dir(name); path.Base(name) == skillFile && path.Base(folder) == p.Name {
			found.add(folder, files(c.Files).under(folder))
		}
	}
	return found
}

// Without returns the files that are left once the named parts are removed. A file that loses
// some of its sections has plain line endings, and one that is left with bare headings goes too.
func (c Content) Without(parts []string) (map[string]*workspace.File, error) {
	left := files(c.Files).clone()
	switch {
	case len(parts) == 0:
	case c.kind == descriptor.MCPPlugin:
		return left, c.dropServers(left, parts)
	case c.kind == descriptor.InstructionsPlugin && c.File != "":
		var text strings.Builder
		saysSomething := false
		for _, p := range c.parts {
			if !slices.Contains(parts, p.Name) {
				text.WriteString(textOf(p.content[c.File]))
				saysSomething = saysSomething || !p.Fixed
			}
		}
		kept := text.String()
		if slices.Contains(parts, c.parts[len(c.parts)-1].Name) { // the gap before it is now at the end
			kept = strings.TrimRight(kept, "\n") + "\n"
		}
		if left[c.File] = regular([]byte(kept)); !saysSomething {
			delete(left, c.File)
		}
	default:
		for name := range c.Texts(parts) {
			delete(left, name)
		}
	}
	return left, nil
}

func (c Content) dropServers(left files, servers []string) error {
	doc, err := safefile.ParseJSON([]byte(textOf(left[c.File])))
	if err != nil {
		return err
	}
	for _, name := range servers {
		if err := doc.Delete(safefile.Path{"mcpServers", name}); err != nil {
			return err
		}
	}
	left[c.File] = regular(bytes.Clone(doc.Bytes()))
	return nil
}

// Editable reports whether a file of that name would be text that the model reads: no code, setting or hook.
func (c Content) Editable(name string) bool {
	if name == c.File {
		return c.kind != descriptor.MCPPlugin
	}
	known := c.Files[name] != nil
	switch {
	case !strings.HasPrefix(path.Ext(name), ".md") || inAny(name, ".git", ".agentrig"):
		return false
	case known:
		return true
	case c.File != "":
		return false
	case c.kind == descriptor.AgentrigPlugin:
		return name == "AGENTS.md" || harnessPart(name) != restOfHarness
	case c.kind == descriptor.SkillsPlugin:
		return c.Files[skillFile] != nil || slices.ContainsFunc(files(c.Files).paths(), func(other string) bool {
			return path.Base(other) == skillFile && (within(name, path.Dir(other)) ||
				path.Base(name) == skillFile && path.Dir(path.Dir(name)) == path.Dir(path.Dir(other)))
		})
	default:
		// Beside a file of the plugin's, a new one is found in the same way.
		return isInstructions(name) || c.kind == descriptor.RigmodePlugin &&
			slices.ContainsFunc(files(c.Files).paths(), func(other string) bool { return path.Dir(other) == path.Dir(name) })
	}
}
