package host

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// systemDirs hold the operating system's programs. Every run can read them.
var systemDirs = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"}

// A view is what a run sees of the machine besides the system's folders.
type view struct {
	readOnly []string
	writable []string
	hidden   []string
	links    []link
	path     []string // PATH
	env      []string // what the installed programs need
}

// A link is a symbolic link on the way to a program.
type link struct{ path, target string }

func (m *machine) viewFor(l *launch) view {
	v := view{
		readOnly: slices.Clone(l.ReadOnly),
		writable: append([]string{l.Dir}, l.Writable...),
	}
	v.hidden = slices.Clone(m.hidden)
	for _, dir := range l.Hide {
		v.hidden = append(v.hidden, fspath.Real(dir))
	}
	if l.Overlay != nil {
		v.writable = append(v.writable, l.Overlay.Dir)
	}
	if l.Home != "" {
		v.writable = append(v.writable, l.Home)
	}
	if l.online() {
		for _, name := range sandbox.CertificateVariables {
			if path := os.Getenv(name); filepath.IsAbs(path) && fspath.Exists(path) {
				v.readOnly = append(v.readOnly, path)
			}
		}
	}

	search := l.searchPath()
	found := map[string][]string{} // folder on the search path -> folders that stand for it
	for _, name := range l.programs() {
		// A link that a run has planted must not decide what the next one sees.
		if isRelativePath(name) || withinAny(name, v.writable) {
			continue
		}
		in, err := m.install(name, search)
		if err != nil {
			continue // It may be on Spec.Path; if not, starting it says so.
		}
		v.readOnly = append(v.readOnly, in.files...)
		v.links = append(v.links, in.links...)
		v.env = append(v.env, in.env...)
		for _, p := range in.programs {
			found[p.foundIn] = append(found[p.foundIn], filepath.Dir(p.path))
		}
	}

	for _, dir := range filepath.SplitList(search) {
		v.path = append(v.path, found[filepath.Clean(dir)]...)
		if filepath.IsAbs(dir) && !isShimDir(dir) && (m.kind == unconfined || withinAny(dir, systemDirs)) {
			v.path = append(v.path, dir)
		}
	}
	if runtime.GOOS != "windows" {
		v.path = append(v.path, "/usr/bin", "/bin")
	}
	v.path, v.readOnly, v.writable, v.links = unique(v.path), unique(v.readOnly), unique(v.writable), unique(v.links)
	return v
}

func (l *launch) programs() []string { return append(l.command.Args[:1:1], l.Tools...) }

func isRelativePath(name string) bool {
	return !filepath.IsAbs(name) && filepath.Base(name) != name
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return fspath.Holds(dir, path) })
}

// unique drops repeats and keeps the order.
func unique[T comparable](items []T) []T {
	var kept []T
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}
