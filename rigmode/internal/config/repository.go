package config

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/git"
)

const (
	maxPointerSize = 16 * textfile.KiB
	gitTimeout     = time.Second
)

// findRepository returns the top of the work tree that holds dir, or "", and whether git would trust it.
// It follows git's rules itself, since starting git would take longer than all the rest of the hook.
func findRepository(dir string) (top string, trusted bool) {
	var mine bool
	top, found := fspath.Nearest(dir, func(dir string) (valid bool) {
		valid, mine = inspectGitEntry(dir)
		return valid
	})
	if !found {
		return "", false
	}
	info, err := os.Stat(top)
	if err != nil || top != dir && (isPastCeiling(dir, top) || isPastMount(dir, info)) {
		return "", false
	}
	return top, mine && isMine(info) || gitTrusts(top)
}

// inspectGitEntry reports whether dir has a .git that is a repository or names one, and whether that is the user's.
func inspectGitEntry(dir string) (valid, mine bool) {
	entry := filepath.Join(dir, ".git")
	info, err := os.Lstat(entry)
	if err != nil {
		return false, false
	}
	if info.IsDir() {
		return isGitDir(entry), isMine(info)
	}
	gitDir := entry
	if !fspath.IsDir(entry) {
		gitDir = followPointer(entry, "gitdir: ")
	}
	return gitDir != "" && isGitDir(gitDir), isMine(info) && !isForeign(gitDir)
}

func isGitDir(dir string) bool {
	hasStore := func(dir string) bool {
		return dir != "" && fspath.IsDir(filepath.Join(dir, "objects")) && fspath.IsDir(filepath.Join(dir, "refs"))
	}
	return fspath.Taken(filepath.Join(dir, "HEAD")) &&
		(hasStore(dir) || hasStore(followPointer(filepath.Join(dir, "commondir"), "")))
}

// followPointer returns the folder that a file names after prefix, or "".
func followPointer(file, prefix string) string {
	text, err := textfile.Read(file, maxPointerSize)
	target, ok := strings.CutPrefix(strings.TrimRight(text, "\n"), prefix)
	switch {
	case err != nil || !ok || target == "":
		return ""
	case filepath.IsAbs(target):
		return target
	}
	return filepath.Join(fspath.Real(filepath.Dir(file)), target)
}

// isPastCeiling reports whether GIT_CEILING_DIRECTORIES ends the search from dir before it reaches top.
func isPastCeiling(dir, top string) bool {
	return slices.ContainsFunc(filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES")), func(ceiling string) bool {
		return filepath.IsAbs(ceiling) && fspath.ReallyHolds(top, ceiling) &&
			fspath.ReallyHolds(ceiling, filepath.Dir(dir))
	})
}

// isPastMount reports whether top is on another file system than dir, where git looks only if told to.
func isPastMount(dir string, top fs.FileInfo) bool {
	across := strings.ToLower(os.Getenv("GIT_DISCOVERY_ACROSS_FILESYSTEM"))
	if number, _ := strconv.Atoi(across); number != 0 || slices.Contains([]string{"true", "yes", "on"}, across) {
		return false
	}
	info, err := os.Stat(dir)
	return err == nil && !onSameDevice(info, top)
}

// gitTrusts asks git about another user's repository, which safe.directory may allow.
func gitTrusts(top string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	found, err := git.Text(git.New(ctx, top, "rev-parse", "--show-toplevel"))
	return err == nil && fspath.Real(found) == fspath.Real(top)
}

// isForeign reports whether there is something at path that another user owns.
func isForeign(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !isMine(info)
}
