package install

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
)

// The templates stand at the paths where they are installed. A name ending in .tmpl, which hides a file from the Go
// tools, loses that ending. When a released template changes, its old text goes into former/VERSION, because it is
// the base from which update merges.
//
//go:embed all:templates all:former
var embedded embed.FS

// Templates returns the files of the harness.
func Templates() fs.FS {
	files, _ := fs.Sub(embedded, "templates") // the name is valid
	return files
}

// template is one file of the harness.
type template struct{ path, text string }

// installed lists what agents and compile read from the disk. The other templates stay in the binary until ejected.
var installed = []string{
	source.ConfigFile, source.RolesDir, source.RulesDir, source.SkillsDir, principlesPath, wikiIndex,
}

const (
	principlesPath = ".agentrig/PRINCIPLES.md"
	wikiDir        = ".agents/wiki"
	wikiIndex      = wikiDir + "/index.md"
)

// isBuiltIn reports whether the template is on disk only if the user asks for it.
func (t template) isBuiltIn() bool {
	return path.Base(t.path) == "README.md" ||
		!slices.ContainsFunc(installed, func(place string) bool { return isBelow(t.path, place) })
}

// unit returns the file, or the folder of which it is part if that has to be on disk whole or not at all.
func (t template) unit() string {
	const scenarios, calibration = ".agentrig/eval/scenarios/", ".agentrig/eval/calibration"
	if rest, ok := strings.CutPrefix(t.path, scenarios); ok {
		name, _, _ := strings.Cut(rest, "/")
		return scenarios + name
	}
	if isBelow(t.path, calibration) {
		return calibration
	}
	return t.path
}

// schema returns the path of the schema that a YAML file names in its first line, if it names one.
func (t template) schema() string {
	first, _, _ := strings.Cut(t.text, "\n")
	if _, name, ok := strings.Cut(first, "$schema="); ok {
		return path.Join(path.Dir(t.path), strings.TrimSpace(name))
	}
	return ""
}

func isBelow(name, place string) bool { return strings.HasPrefix(name+"/", place+"/") }

// isSeed reports whether the template only gives the user's own file a start.
func (t template) isSeed() bool { return t.path == source.ServersFile || t.path == source.ConfigFile }

func (t template) change(reason string) plan.Change {
	return plan.Change{Path: t.path, Executable: path.Ext(t.path) == ".sh", Reason: reason}
}

func (t template) fingerprint() state.Fingerprint {
	return state.FingerprintOf(fileOf(t.path), []byte(t.text))
}

// fileOf returns the file that a template is, or is a block of.
func fileOf(key string) string {
	file, _, _ := strings.Cut(key, "#")
	return file
}

var templates = sync.OnceValue(func() []template { return templatesIn("templates") })

var formerTemplates = sync.OnceValue(func() (all []template) {
	versions, _ := fs.Glob(embedded, "former/*") // the pattern is valid
	for _, dir := range versions {
		all = append(all, templatesIn(dir)...)
	}
	return all
})

func templatesIn(dir string) (all []template) {
	_ = fs.WalkDir(embedded, dir, func(name string, entry fs.DirEntry, _ error) error { // embedded files cannot fail
		if !entry.IsDir() {
			data, _ := fs.ReadFile(embedded, name)
			all = append(all, template{strings.TrimSuffix(name[len(dir)+1:], ".tmpl"), string(data)})
		}
		return nil
	})
	return all
}

// bundledText returns the version of a template, present or former, that has a fingerprint.
func bundledText(name string, fingerprint state.Fingerprint) (string, bool) {
	for _, versions := range [][]template{templates(), formerTemplates()} {
		for _, t := range versions {
			if t.path == name && fingerprint.Wrote([]byte(t.text)) {
				return t.text, true
			}
		}
	}
	return "", false
}

func templatePaths() []string {
	var paths []string
	for _, t := range templates() {
		paths = append(paths, t.path)
	}
	return paths
}

func findTemplate(name string) (template, bool) {
	at := slices.IndexFunc(templates(), func(t template) bool { return t.path == name })
	if at < 0 {
		return template{}, false
	}
	return templates()[at], true
}

// IsTemplate reports whether text is, layout aside, the template of the named file, as it is or once was.
func IsTemplate(name, text string) bool {
	return slices.ContainsFunc(slices.Concat(templates(), formerTemplates()), func(t template) bool {
		return t.path == name && sameText(name, text, t.text)
	})
}
