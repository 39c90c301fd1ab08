package host

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// unshim returns the program that a version manager's shim stands for. A shim
// reads the user's settings, so it would not work inside a sandbox.
func unshim(path, search string) (string, error) {
	manager := managerOf(path, search)
	if manager == "" {
		return path, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, manager, "which", filepath.Base(path)).Output()
	if err != nil {
		return "", err
	}
	return exec.LookPath(strings.TrimSpace(string(out)))
}

// managerOf returns the version manager that owns the shim at path, if it is
// one. pyenv, rbenv, asdf and mise keep a shims folder; the shims of rustup and
// Volta are links to a program beside them. All of them answer "which".
func managerOf(path, search string) string {
	dir, name := filepath.Split(path)
	if isShimDir(dir) {
		root := filepath.Dir(filepath.Clean(dir))
		manager := strings.TrimPrefix(filepath.Base(root), ".")
		for _, candidate := range append([]string{filepath.Join(root, "bin")}, filepath.SplitList(search)...) {
			if found, err := exec.LookPath(filepath.Join(candidate, manager)); err == nil {
				return found
			}
		}
	}
	for manager, shim := range map[string]string{"rustup": "rustup", "volta": "volta-shim"} {
		if name != manager && sameFile(path, filepath.Join(dir, shim)) {
			return filepath.Join(dir, manager)
		}
	}
	return ""
}

func isShimDir(dir string) bool { return filepath.Base(dir) == "shims" }

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
