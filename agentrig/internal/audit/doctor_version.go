package audit

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"golang.org/x/mod/semver"
)

const latestTimeout = 3 * time.Second

// Provenance says where this program came from, and whether it is the latest.
type Provenance struct {
	Argv1    string `json:"argv1"`
	Realpath string `json:"realpath"`
	// Source is "registry" after go install of a version, "release" for a
	// release archive, "linked-checkout" for a build from a clone, or "unknown".
	Source  string `json:"source"`
	Current string `json:"current"`
	// Latest and Stale are nil when the latest version is unknown.
	Latest *string `json:"latest"`
	Stale  *bool   `json:"stale"`
	// NPMLatest repeats Latest under the name that the npm package used.
	NPMLatest *string `json:"npmLatest"`
}

func provenance(ctx context.Context, version string) Provenance {
	in := Provenance{Argv1: os.Args[0], Source: "unknown", Current: version}
	if self, err := os.Executable(); err == nil {
		in.Realpath, _ = filepath.EvalSymlinks(self) // it may have been deleted
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return in
	}
	released := semver.IsValid("v" + version)
	switch {
	case info.Main.Sum != "":
		in.Source = "registry"
	case released:
		in.Source = "release"
	default:
		in.Source = "linked-checkout"
	}
	if latest := latestVersion(ctx, info.Main.Path); latest != "" {
		in.Latest = new(strings.TrimPrefix(latest, "v"))
		in.NPMLatest = in.Latest
		if released {
			in.Stale = new(semver.Compare("v"+version, latest) < 0)
		}
	}
	return in
}

// latestVersion asks the Go toolchain, which knows the user's proxy. It is "" when that fails.
func latestVersion(ctx context.Context, module string) string {
	ctx, cancel := context.WithTimeout(ctx, latestTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Version}}", module+"@latest")
	cmd.Dir, cmd.WaitDelay = os.TempDir(), 100*time.Millisecond
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOTOOLCHAIN=local", "GOFLAGS=")
	out, err := cmd.Output()
	if version := strings.TrimSpace(string(out)); err == nil && semver.IsValid(version) {
		return version
	}
	return ""
}
