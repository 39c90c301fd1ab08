package host

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// An install is what must be visible for one program to work.
type install struct {
	programs []program // the program, then its interpreters
	files    []string
	links    []link
	env      []string
}

type program struct {
	path    string
	foundIn string // the folder on PATH that led to it
}

type installKey struct{ name, search string }

// maxIndirection bounds chains of links and of interpreters.
const maxIndirection = 16

// LookPath returns the file that a run would execute for name, seeing through
// the shims of version managers. The error is a *StartError.
func (m *machine) LookPath(name string) (string, error) {
	in, err := m.install(name, os.Getenv("PATH"))
	if err != nil {
		return "", err
	}
	return in.programs[0].path, nil
}

// install finds a program once for all runs, since asking a version manager is slow.
func (m *machine) install(name, search string) (install, error) {
	find, _ := m.installs.LoadOrStore(installKey{name, search}, sync.OnceValues(func() (install, error) {
		var in install
		if !in.add(name, search, m.hidden) {
			return in, &sandbox.StartError{Program: name, Reason: "it is not installed, or not on PATH"}
		}
		return in, nil
	}))
	return find.(func() (install, error))()
}

// add adds a program and the interpreter that its first line names.
func (in *install) add(name, search string, hidden []string) bool {
	p, ok := findProgram(name, search)
	if !ok || len(in.programs) > maxIndirection {
		return false
	}
	in.programs = append(in.programs, p)

	path := p.path
	for range maxIndirection {
		dir := filepath.Dir(path)
		if resolved := fspath.Real(dir); resolved != dir && !withinAny(dir, systemDirs) {
			in.links = append(in.links, link{dir, resolved})
		}
		path = filepath.Join(fspath.Real(dir), filepath.Base(path))
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		in.links = append(in.links, link{path, target})
		if venv := filepath.Dir(filepath.Dir(path)); fspath.Exists(filepath.Join(venv, "pyvenv.cfg")) {
			in.files = append(in.files, installedFiles(path, hidden)...)
		}
		path = target
	}
	if !withinAny(path, systemDirs) || withinAny(path, hidden) {
		in.files = append(in.files, installedFiles(path, hidden)...)
	}
	if strings.HasPrefix(filepath.Base(path), "python") {
		in.addUserSitePackages()
	}
	if interpreter := interpreterOf(path); interpreter != "" {
		in.add(interpreter, search, hidden)
	}
	return true
}

// addUserSitePackages keeps what "pip install --user" installed importable
// although HOME is different.
func (in *install) addUserSitePackages() {
	home, err := os.UserHomeDir()
	if err != nil {
		return
	}
	base := filepath.Join(home, ".local")
	if sites, _ := filepath.Glob(filepath.Join(base, "lib", "python3*", "site-packages")); len(sites) > 0 {
		in.files = append(in.files, sites...)
		in.env = append(in.env, "PYTHONUSERBASE="+base)
	}
}

// prefixParts are the parts of an installation prefix that hold code. Settings
// and credentials lie elsewhere, as in ~/.cargo/credentials.toml and ~/.local/share.
var prefixParts = []string{"bin", "lib", "lib64", "libexec", "include", "conf", "ssl", "pyvenv.cfg"}

// homebrewParts are Homebrew's packages, and what its OpenSSL reads when Node or Python starts.
// The rest of etc holds servers' settings and private keys.
var homebrewParts = []string{
	"Cellar", "opt", "etc/openssl@3/openssl.cnf", "etc/openssl@3/cert.pem", "etc/openssl@3/certs",
}

// installedFiles returns the files and folders that belong to the program at path.
func installedFiles(path string, hidden []string) []string {
	if before, _, ok := strings.Cut(path, "/node_modules/"); ok {
		return []string{before + "/node_modules"}
	}
	dir := filepath.Dir(path)
	prefix := filepath.Dir(dir)
	holdsHidden := slices.ContainsFunc(hidden, func(h string) bool { return fspath.Holds(prefix, h) })
	switch {
	case filepath.Base(dir) != "bin" || holdsHidden:
		return []string{path}
	case fspath.Exists(filepath.Join(prefix, "pkg", "tool")): // a Go toolchain
		return []string{prefix}
	}
	// Homebrew's programs link to the libraries of other packages.
	if brew, _, ok := strings.Cut(path, "/Cellar/"); ok {
		return existing(brew, slices.Concat(homebrewParts, prefixParts))
	}
	return existing(prefix, prefixParts)
}

func existing(dir string, names []string) []string {
	var paths []string
	for _, name := range names {
		if path := filepath.Join(dir, name); fspath.Exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// interpreterOf returns the program that a script's #! line runs, if any.
func interpreterOf(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	head := make([]byte, 256)
	n, _ := f.Read(head)
	line, _, _ := bytes.Cut(head[:n], []byte("\n"))
	command, isScript := strings.CutPrefix(string(line), "#!")
	if !isScript {
		return ""
	}
	for word := range strings.FieldsSeq(command) {
		if filepath.Base(word) != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}

func findProgram(name, search string) (program, bool) {
	if filepath.IsAbs(name) {
		path, err := exec.LookPath(name)
		return program{path: path}, err == nil
	}
	for _, dir := range filepath.SplitList(search) {
		if !filepath.IsAbs(dir) {
			continue
		}
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil {
			path, err = unshim(path, search)
		}
		if err == nil {
			return program{path, filepath.Clean(dir)}, true
		}
	}
	return program{}, false
}
