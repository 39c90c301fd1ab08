package checkout

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// pins is what a store and its scratch stores have found out about this machine's programs.
type pins struct {
	versions concurrent.Memo[string, string]
	programs concurrent.Memo[toolchain.Pin, string]
}

// versionFolders are where version managers and systems keep each version of a program. They start at the home folder.
var versionFolders = map[string][]string{
	"node": {
		".nvm/versions/node/*/bin", ".local/share/fnm/node-versions/*/installation/bin",
		"Library/Application Support/fnm/node-versions/*/installation/bin", ".volta/tools/image/node/*/bin",
		".nodenv/versions/*/bin", ".asdf/installs/nodejs/*/bin", ".local/share/mise/installs/node/*/bin",
		"/opt/homebrew/opt/node@*/bin",
	},
	"python3": {
		".pyenv/versions/*/bin", ".local/share/uv/python/*/bin", ".asdf/installs/python/*/bin",
		".local/share/mise/installs/python/*/bin",
	},
	"cargo": {".rustup/toolchains/*/bin"},
	"java":  {".sdkman/candidates/java/*/bin", ".asdf/installs/java/*/bin", "/usr/lib/jvm/*/bin"},
	"go":    {"sdk/go*/bin", "go/pkg/mod/golang.org/toolchain@*/bin", ".local/share/mise/installs/go/*/bin"},
}

// pinnedPrograms returns the programs to use in place of those first on PATH, since the repository asks for them.
func (st *Start) pinnedPrograms(ctx context.Context, project toolchain.Project, t toolchains) (paths []string, err error) {
	managers := toolchain.ManagersIn(st.Task.Commands()...)
	for _, program := range []string{"node", "python3", "go", "cargo", "java", "pnpm", "yarn", "bun"} {
		wanted := slices.Contains(st.Task.Tools, program) || slices.Contains(managers, program)
		if !wanted || st.Task.Container != nil { // An image brings its own.
			continue
		}
		if program == "python3" && len(st.Task.Commands()) == 0 {
			continue // It needs the packages that the usual interpreter has.
		}
		pin, found := project.PinOf(program, st.subdir())
		if !found {
			continue
		}
		usual := program
		if program == "python3" && t.python.interpreter != "" {
			usual = t.python.interpreter
		}
		path, err := st.store.pins.programs.Get(pin, func() (string, error) { return st.satisfy(ctx, pin, usual, paths) })
		if err != nil {
			return nil, err
		}
		if path != "" {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// satisfy returns the program that a pin asks for, or "" if the usual one has to do. with holds other pinned ones.
func (st *Start) satisfy(ctx context.Context, pin toolchain.Pin, usual string, with []string) (string, error) {
	version := st.store.versionOf(ctx, usual, with)
	if pin.Accepts(version) {
		return "", nil
	}
	// Failing the very version, one of the same series is the next best.
	series := pin
	if numbers := strings.Split(pin.Version, "."); len(numbers) > 2 && !pin.OrLater {
		if series.Version = numbers[0] + "." + numbers[1]; pin.Program == "node" {
			series.Version = numbers[0]
		}
	}
	// Then comes the nearest later one, since an earlier one may lack what the code uses.
	isLater := func(v string) bool { return toolchain.CompareVersions(v, pin.Version) > 0 }
	closest := ""
	for _, path := range installedVersions(pin.Program) {
		switch found := st.store.versionOf(ctx, path, with); {
		case pin.Accepts(found):
			return path, nil
		case series.Accepts(version):
		case series.Accepts(found), isLater(found) && (!isLater(version) || toolchain.CompareVersions(found, version) < 0):
			closest, version = path, found
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if pin.Package != "" {
		return st.fetchManager(ctx, pin, with)
	}
	if version != "" { // That there is none at all is reported where it is needed.
		slog.Warn(fmt.Sprintf("%s asks for %s, which is not installed, so %s is used", pin.File, pin, version))
	}
	return closest, nil
}

// installedVersions returns every copy of a program on PATH and in the version managers' folders.
func installedVersions(program string) (paths []string) {
	home, _ := os.UserHomeDir() // Without one, the patterns match nothing.
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range versionFolders[program] {
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(home, pattern)
		}
		found, _ := filepath.Glob(pattern)
		dirs = append(dirs, found...)
	}
	for _, dir := range dirs {
		if path := filepath.Join(dir, program); filepath.IsAbs(dir) && fspath.Exists(path) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// versionOf asks a program in the sandbox, without a network. It is empty for one that does not work there.
func (s *Store) versionOf(ctx context.Context, program string, with []string) string {
	version, _ := s.pins.versions.Get(program, func() (string, error) {
		dir, err := os.MkdirTemp("", "akbench-version-")
		if err != nil {
			return "", err
		}
		defer workspace.Discard(dir)
		spec := sandbox.Spec{Dir: dir, Limits: sandbox.Limits{Time: time.Minute}}
		addPrograms(&spec, with)
		ask := "--version"
		if filepath.Base(program) == "go" {
			ask = "version"
		}
		var said sandbox.Tail
		result, err := sandbox.Run(ctx, s.box, spec, sandbox.Command{Args: []string{program, ask}, Stdout: &said})
		if err != nil || !result.OK() {
			return "", ctx.Err()
		}
		return toolchain.VersionIn(said.String()), nil
	})
	return version
}

// addPrograms makes the programs at paths the ones that a run finds.
func addPrograms(spec *sandbox.Spec, paths []string) {
	for _, path := range paths {
		spec.Tools, spec.Path = append(spec.Tools, path), append(spec.Path, filepath.Dir(path))
	}
}
