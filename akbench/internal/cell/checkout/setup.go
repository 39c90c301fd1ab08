package checkout

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// ErrSetupFailed is a setup command that did not succeed.
const ErrSetupFailed exitcode.Kind = "setup_failed"

// setupTimeout limits each command that prepares a task.
const setupTimeout = 30 * time.Minute

// setUp installs, sets up and builds the tree in root. It returns which files there are shared with other starts.
func (st *Start) setUp(ctx context.Context, root string) (shared func(path string) bool, err error) {
	// A setup that makes its own repository would find nothing to commit in ours.
	if slices.ContainsFunc(st.Task.Setup, func(command string) bool { return strings.Contains(command, "git init") }) {
		if err := workspace.Remove(filepath.Join(root, ".git")); err != nil {
			return nil, err
		}
	}
	tools, err := st.detectToolchains(ctx, projectIn(root))
	if err != nil {
		return nil, err
	}
	if len(st.Task.Install) > 0 {
		if shared, err = st.install(ctx, tools, root); err != nil {
			return nil, err
		}
	}
	var setup []toolchain.Step
	for _, command := range withVirtualEnv(st.Task.Setup) {
		setup = append(setup, toolchain.Step{In: st.subdir(), Run: command})
	}
	if err := st.runOnline(ctx, tools, root, setup); err != nil {
		return nil, err
	}
	return shared, st.build(ctx, tools, root)
}

// runOnline runs steps that may fetch packages on the tree in root.
func (st *Start) runOnline(ctx context.Context, tools toolchains, root string, steps []toolchain.Step) error {
	if len(steps) == 0 {
		return nil
	}
	spec, err := st.onlineSpec(tools, root)
	if err != nil {
		return err
	}
	if spec.Home, err = os.MkdirTemp("", "akbench-setup-"); err != nil {
		return err
	}
	defer workspace.Discard(spec.Home)
	if tools.packages { // What the setup made stays out of every diff.
		if err := os.MkdirAll(filepath.Join(root, packageHomes), 0o755); err != nil {
			return err
		}
	}
	if tools.usesGo() {
		if err := st.store.linkGoCache(&spec, filepath.Join(spec.Home, "go-build")); err != nil {
			return err
		}
	}
	if slices.Contains(toolchain.ManagersIn(toolchain.CommandsOf(steps)...), "yarn") {
		turn, err := lockFolder(ctx, st.downloads()) // Two installs of Yarn 1 at once damage their cache.
		if err != nil {
			return err
		}
		defer turn.Close() //nolint:errcheck // It was only locked.
	}

	for _, step := range steps {
		slog.Debug("running setup", "task", st.Task.UID(), "command", step.Run)
		if err := workspace.MakeFolder(root, step.Dir()); err != nil {
			return err
		}
		spec.Dir = filepath.Join(root, step.Dir())
		if err := st.mustRun(ctx, spec, step.Run, "sh", "-c", step.Run); err != nil {
			return err
		}
	}
	return nil
}

// onlineSpec returns a sandbox that may fetch packages. No agent's code runs in one.
func (st *Start) onlineSpec(tools toolchains, root string) (sandbox.Spec, error) {
	downloads := st.downloads()
	spec := st.spec(tools, root)
	spec.Network = sandbox.OpenNetwork
	spec.Writable = append(spec.Writable, downloads)
	settings, _ := mirrorSettings()
	spec.Env = append(spec.Env, settings...)
	spec.Env = append(spec.Env, "GOMODCACHE="+st.goModules(), "PIP_CACHE_DIR="+downloads+"/pip",
		"UV_CACHE_DIR="+downloads+"/uv",
		"npm_config_cache="+downloads+"/npm", "YARN_CACHE_FOLDER="+downloads+"/yarn", "CI=true",
		"YARN_GLOBAL_FOLDER="+downloads+"/yarn-global", "BUN_INSTALL_CACHE_DIR="+downloads+"/bun",
		"POETRY_CACHE_DIR="+downloads+"/poetry",
		"npm_config_update_notifier=false", // Each run has a new HOME, so npm would ask every time.
		// By default npm and pnpm wait over a minute before they say that the registry cannot be reached.
		"npm_config_fetch_retry_mintimeout=2000", "npm_config_fetch_retry_maxtimeout=8000",
		"pnpm_config_fetch_retry_mintimeout=2000", "pnpm_config_fetch_retry_maxtimeout=8000")
	if slices.Contains(toolchain.ManagersIn(st.Task.Commands()...), "pnpm") { // npm would complain of the first.
		spec.Env = append(spec.Env, "npm_config_store_dir="+downloads+"/pnpm", "pnpm_config_store_dir="+downloads+"/pnpm")
	}
	return spec, os.MkdirAll(downloads, 0o755)
}

// mustRun runs a step of the preparation, which errors call name.
func (st *Start) mustRun(ctx context.Context, spec sandbox.Spec, name string, args ...string) error {
	var output sandbox.Tail
	spec.Limits.Time = setupTimeout
	result, err := sandbox.Run(ctx, st.store.box, spec, sandbox.Command{Args: args, Stdout: &output, Stderr: &output})
	if err != nil || result.OK() {
		return err
	}
	hint := "correct the task's setup, and list the programs that it needs under tools"
	if _, stripped := mirrorSettings(); len(stripped) > 0 {
		hint += "; if it needs your login and you trust the repository, set " + trustedVariable + "=" +
			strings.Join(stripped, ",")
	}
	said := redact.ForOutput(TrustedVariables()...).String(output.String(), nil)
	return ErrSetupFailed.New("%q %s:\n%s", name, result, said).AsTemporary().WithHint("%s", hint)
}
