//go:build unix

package host

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// systemSettings are the parts of /etc that programs need. The rest can hold
// credentials, such as a package index's in pip.conf.
var (
	systemFiles    = []string{"ld.so.cache", "passwd", "group", "hosts"}
	systemSettings = append([]string{"alternatives"}, systemFiles...)
)

// Each mount takes time, so these come only with the programs that read them.
var (
	javaPrograms = []string{"java", "javac", "mvn", "gradle"}
	javaSettings = []string{"java*", "maven/m2.conf", "maven/logging"}
)

var (
	networkFiles    = []string{"nsswitch.conf", "services", "protocols", "os-release", "ssl/openssl.cnf"}
	networkSettings = append([]string{
		"resolv.conf", "ssl/certs", "ssl/cert.pem", "pki/tls/certs", "pki/ca-trust", "ca-certificates", "crypto-policies",
	}, networkFiles...)
)

// copiedSettings are small, and do not change during a run.
var copiedSettings = slices.Concat(systemFiles, networkFiles)

// A mount is one file operation of bwrap: its option, and the arguments that
// end with the path inside the sandbox.
type mount []string

func (m mount) path() string { return m[len(m)-1] }

var basicMounts = sync.OnceValue(func() []mount {
	mounts := []mount{{"--proc", "/proc"}, {"--dev", "/dev"}, {"--tmpfs", "/tmp"}}
	for _, dir := range systemDirs {
		if target, err := os.Readlink(dir); err == nil {
			mounts = append(mounts, mount{"--symlink", target, dir})
		} else if fspath.Exists(dir) {
			mounts = append(mounts, mount{"--ro-bind", dir, dir})
		}
	}
	return append(mounts, settingsMounts(systemSettings)...)
})

var networkMounts = sync.OnceValue(func() []mount { return settingsMounts(networkSettings) })

func settingsMounts(patterns []string) []mount {
	var mounts []mount
	for _, pattern := range patterns {
		paths, _ := filepath.Glob("/etc/" + pattern) // The patterns are well formed.
		for _, path := range paths {
			mounts = append(mounts, mount{"--ro-bind-try", path, path})
		}
	}
	return mounts
}

// bubblewrapArgs returns the bwrap command line, up to the program that it runs. Bwrap must inherit the files, from
// descriptor firstFD on, and the caller closes them.
func (m *machine) bubblewrapArgs(l *launch, firstFD int) (args []string, files []*os.File) {
	// Started by root, bwrap keeps its capabilities unless told otherwise.
	args = []string{
		m.launcher, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts",
		"--cap-drop", "ALL", "--as-pid-1",
	}
	if l.Network == sandbox.NoNetwork {
		args = append(args, "--unshare-net")
	}
	for _, mount := range l.mounts() {
		if file := l.copyFor(mount); file != nil {
			mount, files = []string{"--file", strconv.Itoa(firstFD + len(files)), mount.path()}, append(files, file)
		}
		args = append(args, mount...)
	}
	return append(args, "--"), files
}

// copyFor opens the file that a mount shows, if a copy in the sandbox's own root will do. That is much the quicker,
// since bwrap reads the whole table of mounts for each one that it binds.
func (l *launch) copyFor(m mount) *os.File {
	name, inEtc := strings.CutPrefix(m.path(), "/etc/")
	if !inEtc || m[0] != "--ro-bind-try" || !slices.Contains(copiedSettings, name) ||
		withinAny(m.path(), l.view.readOnly) || withinAny(m.path(), l.view.writable) {
		return nil
	}
	file, _ := os.Open(m.path()) // If it cannot be read, it is bound like the rest.
	return file
}

// systemMounts returns what the run sees of the operating system, and the paths that shows.
func (l *launch) systemMounts() (mounts []mount, visible []string) {
	mounts = slices.Clone(basicMounts())
	if l.online() {
		mounts = append(mounts, networkMounts()...)
	}
	if slices.ContainsFunc(l.programs(), func(name string) bool {
		return slices.Contains(javaPrograms, filepath.Base(name))
	}) {
		mounts = append(mounts, settingsMounts(javaSettings)...)
	}
	visible = slices.Clone(systemDirs)
	for _, m := range mounts {
		if m[0] == "--ro-bind-try" {
			visible = append(visible, m.path())
		}
	}
	return mounts, visible
}

// mounts returns the run's mounts, each after those that contain it.
func (l *launch) mounts() []mount {
	mounts, visible := l.systemMounts()
	seen := func(path string) bool { return isVisible(path, visible, l.view.hidden) }

	for _, path := range slices.Sorted(slices.Values(l.view.readOnly)) {
		if !seen(path) || withinAny(path, l.view.writable) {
			mounts = append(mounts, mount{"--ro-bind", path, path})
			visible = append(visible, path)
		}
	}
	for _, path := range l.view.writable {
		if l.Overlay != nil && path == l.Overlay.Dir {
			mounts = append(mounts, overlayMount(l.Overlay))
		} else if l.Overlay == nil || !fspath.Holds(l.Overlay.Dir, path) {
			mounts = append(mounts, mount{"--bind", path, path})
		}
		visible = append(visible, path)
	}
	for _, ln := range l.view.links {
		holdsMount := slices.ContainsFunc(visible, func(path string) bool { return fspath.Holds(ln.path, path) })
		if !seen(ln.path) && !holdsMount {
			mounts = append(mounts, mount{"--symlink", ln.target, ln.path})
			visible = append(visible, ln.path)
		}
	}
	for _, dir := range l.view.hidden {
		if withinAny(dir, visible) && !slices.Contains(visible, dir) && fspath.Exists(dir) {
			mounts = append(mounts, mount{"--tmpfs", dir})
		}
	}
	if self := ownExecutable(); seen(self) && !l.asksFor(self) {
		mounts = append(mounts, mount{"--ro-bind", os.DevNull, self})
	}

	depth := func(m mount) int { return strings.Count(m.path(), "/") }
	slices.SortStableFunc(mounts, func(a, b mount) int { return cmp.Compare(depth(a), depth(b)) })
	return mounts
}

func overlayMount(o *sandbox.Overlay) (m mount) {
	for _, dir := range o.Lower {
		m = append(m, "--overlay-src", dir)
	}
	return append(m, "--overlay", o.Dir, o.Work, o.Dir)
}

// isVisible reports whether the innermost folder that contains path is a visible one.
func isVisible(path string, visible, hidden []string) bool {
	innermost := func(dirs []string) int {
		longest := 0
		for _, dir := range dirs {
			if fspath.Holds(dir, path) {
				longest = max(longest, len(dir))
			}
		}
		return longest
	}
	shown := innermost(visible)
	return shown > 0 && shown >= innermost(hidden)
}

// ownExecutable is kept from runs because it can embed the answers to their tasks.
var ownExecutable = sync.OnceValue(func() string {
	path, _ := os.Executable() // If it is unknown, there is no path to cover.
	return fspath.Real(path)
})

func (l *launch) asksFor(file string) bool {
	return slices.Contains(l.ReadOnly, file) || withinAny(file, l.view.writable) || l.command.Args[0] == file
}
