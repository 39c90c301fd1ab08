package hook

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// program returns the path under which to register the running program. A link
// to it is best, since an upgrade repoints the link and removes its target.
// Unless force is set, a build that will not last is refused.
func program(force bool) (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	executable = fspath.Resolve(executable)
	if kind := buildKind(executable); kind != "" && !force {
		return "", exitcode.New("temporary_binary", "%s is %s, so the hook would not last", executable, kind).
			WithHint(`install rigmode with "go install" and run that, or pass --force`)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if link, ok := linkTo(executable, filepath.Join(dir, toolName)); ok && filepath.IsAbs(dir) {
			return link, nil
		}
	}
	if link, ok := linkTo(executable, os.Args[0]); ok {
		return filepath.Abs(link)
	}
	return executable, nil
}

// isKept reports whether installing leaves a hook's program as it is.
func (c command) isKept(at config.Place, force bool) bool {
	works, isThis := c.locate(at)
	return c.isPortable() && works && (isThis || !force)
}

// locate reports whether the command's program can be run, and whether it is the one that is running.
func (c command) locate(at config.Place) (works, isThis bool) {
	path, err := exec.LookPath(at.Expand(c.program))
	executable, _ := os.Executable() // without it, the two differ
	return err == nil, err == nil && fspath.Resolve(path) == fspath.Resolve(executable)
}

// OtherCopy returns a warning if the user's hook in the slot runs another rigmode than this one.
func (s Slot) OtherCopy(at config.Place) []finding.Finding {
	h := inspect(s.Agent, at, s)
	if works, isThis := h.entry.locate(at); s.Scope == agent.Project || !works || isThis {
		return nil
	}
	return []finding.Finding{
		finding.Warning("other_copy", "the hook runs %s, which is another copy of rigmode", h.Program).
			At(h.Path, 0).WithHint(`run "rigmode hook install %s --force" to have it run this one`, s),
	}
}

// linkTo reports whether name, as a shell would find it, leads to executable by another path.
func linkTo(executable, name string) (string, bool) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", false
	}
	absolute, err := filepath.Abs(path)
	return path, err == nil && absolute != executable && fspath.Resolve(absolute) == executable
}

// buildKind describes a path that a build tool owns, and is empty for any other.
func buildKind(path string) string {
	const cacheFolderLength = 64 + len("-d") // a digest, in a GOCACHE of any name
	for folder := range strings.SplitSeq(filepath.Dir(path), string(filepath.Separator)) {
		switch {
		case folder == "target":
			return "under target/"
		case strings.HasPrefix(folder, "go-build"), len(folder) == cacheFolderLength && strings.HasSuffix(folder, "-d"):
			return `a temporary build of "go run"`
		}
	}
	return ""
}
