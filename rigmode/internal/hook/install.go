package hook

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// Install registers the hook in the slot, and reports whether that changed anything.
// A project's hook finds rigmode on PATH. A user's runs this very program, unless it
// already works without naming this machine's paths, as in shared dotfiles. Force
// accepts a program that will not last, and takes the hook from another copy.
func (s Slot) Install(at config.Place, force bool) (changed bool, err error) {
	path, before, entries, err := s.open(at)
	if err != nil {
		return false, err
	}
	c := command{Slot: s, program: toolName}
	switch {
	case s.Scope == agent.Project:
	case len(entries) > 0 && entries[0].isKept(at, force):
		if len(entries) == 1 && entries[0].Scope == agent.User && !s.Agent.Hooks.Plugin {
			return false, nil // any change would cost it Codex's trust
		}
		c.program, c.spelling = entries[0].program, entries[0].spelling
	default:
		if c.program, err = program(force); err != nil {
			return false, err
		}
	}
	after, err := registryOf(s.Agent).add(before, c)
	if err != nil || bytes.Equal(before, after) {
		return false, leftAlone(path, err)
	}
	if len(entries) == 0 {
		stripped, err := s.strip(path, after)
		if err == nil {
			err = saveUndo(at, path, stripped, before)
		}
		if err != nil {
			return false, err
		}
	}
	return true, safefile.Write(path, after, 0o666)
}

// Uninstall removes the hook from the slot, and reports whether it was there.
func (s Slot) Uninstall(at config.Place) (changed bool, err error) {
	path, before, entries, err := s.open(at)
	if err != nil || len(entries) == 0 {
		return false, err
	}
	after, err := s.strip(path, before)
	if err != nil {
		return false, err
	}
	if after = applyUndo(at, path, after); after != nil {
		err = safefile.Write(path, after, 0o666)
	} else if err = os.Remove(path); s.Scope == agent.Project {
		for dir := filepath.Dir(path); dir != at.Root && removeEmptyDir(dir); {
			dir = filepath.Dir(dir)
		}
	}
	if err != nil {
		return false, err
	}
	dropUndo(at, path)
	return true, nil
}

func removeEmptyDir(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && os.Remove(dir) == nil
}

// open reads the slot's file for editing.
func (s Slot) open(at config.Place) (path string, content []byte, entries []entry, err error) {
	path = s.Path(at)
	if s.isUsersToo(at) {
		return "", nil, nil, exitcode.New("not_a_project", "%s holds your own settings, not a project's", path).
			WithHint("run this inside a repository, or without --project")
	}
	if err := at.RequireOwnProject(); s.Scope == agent.Project && err != nil {
		return "", nil, nil, err
	}
	if s.Scope == agent.Project && !config.InWorkTree(at.Root, path) {
		return "", nil, nil, exitcode.New("outside_repository", "%s links to outside the repository", path).
			WithHint("replace the link with a real file or folder")
	}
	if content, err = settings.Read(path); err != nil {
		return "", nil, nil, err
	}
	entries, err = registryOf(s.Agent).find(content)
	return path, content, entries, leftAlone(path, err)
}

// strip returns content without the hook, or nil if the file can go.
func (s Slot) strip(path string, content []byte) ([]byte, error) {
	rest, empty, err := registryOf(s.Agent).remove(content)
	if _, notLink := os.Readlink(path); empty && notLink != nil {
		rest = nil
	}
	return rest, leftAlone(path, err)
}

// leftAlone words the error for a file that cannot be edited safely.
func leftAlone(path string, err error) error {
	if malformed, ok := errors.AsType[*safefile.JSONError](err); ok {
		return exitcode.New("bad_settings", "%s:%d: %s", path, malformed.Line, malformed.Problem).
			WithHint("correct that line, then try again; the file was not changed")
	}
	if errors.Is(err, errForeignPlugin) {
		return exitcode.New("bad_settings", "%s: %w", path, err).WithHint("rename that file, then try again")
	}
	return err
}
