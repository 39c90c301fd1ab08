package plugin

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// settingsName stands in a diff for what a plugin's descriptor sets.
const settingsName = "(descriptor)"

// Changes returns what turns one version of a plugin into another.
func Changes(from, to Location) (workspace.Diff, error) {
	before, err := from.everything()
	if err != nil {
		return nil, err
	}
	after, err := to.everything()
	if err != nil {
		return nil, err
	}
	// Two single files are versions of each other, whatever their names.
	if was, is := filepath.Base(from.Top), filepath.Base(to.Top); from.isFile() && to.isFile() && was != is {
		before[is] = before[was]
		delete(before, was)
	}
	names := slices.Concat(before.paths(), after.paths())
	slices.Sort(names)
	var diff workspace.Diff
	for _, name := range slices.Compact(names) {
		if was, is := before[name], after[name]; was == nil || is == nil || !bytes.Equal(was.Data, is.Data) {
			diff = append(diff, workspace.Change{Path: name, Old: was, New: is})
		}
	}
	return diff, nil
}

func (l Location) isFile() bool { return fspath.Exists(l.Top) && !fspath.IsDir(l.Top) }

// everything returns all in which two versions can differ: their files, a server's code, and their settings.
func (l Location) everything() (files, error) {
	if l.Absent() {
		return files{}, nil
	}
	content, err := l.read()
	if err != nil {
		return nil, err
	}
	pages, err := l.readImported()
	content.add("", pages)
	if err == nil && l.plugin.Type == descriptor.MCPPlugin && fspath.IsDir(l.Top) {
		err = content.readCode(l.Top)
	}
	for name, file := range content {
		if text := textOf(file); text != "" { // a checkout's line endings are no change
			content[name] = regular([]byte(text))
		}
	}
	if d := l.plugin; err == nil && (len(d.Servers) > 0 || len(d.Hosts) > 0 || d.Memory != nil) {
		var text []byte
		text, err = json.MarshalIndent(descriptor.PluginSpec{
			Type: d.Type, Servers: d.Servers, Hosts: d.Hosts, Memory: d.Memory,
		}, "", "  ")
		content[settingsName] = regular(append(text, '\n'))
	}
	return content, err
}

// readCode adds the files of a server's folder, without its dependencies and what is too large to show.
func (f files) readCode(dir string) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (task.IsCacheOrGit(name, entry) || toolchain.IsArtifact(entry.Name())):
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		}
		if info, err := entry.Info(); err != nil || info.Size() > maxFileSize {
			return err
		}
		return f.readFrom(filepath.Join(dir, name), name)
	})
}
