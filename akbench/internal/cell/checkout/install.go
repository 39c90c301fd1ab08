package checkout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A task's install steps run on its skeleton, which holds no code. So their result can serve every commit
// with the same lock files, and cannot give one task the answer from another.

// The stages of a preparation that can fail. Each but the first is an [ErrSetupFailed] too.
var (
	ErrUnreadable    = errors.New("the source cannot be read")
	ErrInstallFailed = errors.New("an install step failed")
	ErrBuildFailed   = errors.New("a build step failed")
)

// A stageError matches its stage, and keeps its own message.
type stageError struct {
	error
	stage error
}

func (e stageError) Unwrap() []error { return []error{e.error, e.stage} }

// installs are the trees of dependencies that a store and its scratch stores share, by folder.
type installs struct {
	trees concurrent.Memo[string, *workspace.Base]
	// failed holds the error of each that a scratch store could not install.
	failed sync.Map

	mu sync.Mutex
	// spare lists those that scratch stores have installed and no task has kept, the last used at the end.
	spare []string
}

// use moves dir to the end of the spare ones, if it is new or among them.
func (all *installs) use(dir string, isNew bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.takeOut(dir) || isNew {
		all.spare = append(all.spare, dir)
	}
}

func (all *installs) takeOut(dir string) (found bool) {
	at := slices.Index(all.spare, dir)
	if at >= 0 {
		all.spare = slices.Delete(all.spare, at, at+1)
	}
	return at >= 0
}

// install puts the task's dependencies into the tree in root. It returns which files there are shared.
func (st *Start) install(ctx context.Context, tools toolchains, root string) (shared func(string) bool, err error) {
	files, err := filesIn(root)
	if err != nil {
		return nil, err
	}
	skeleton := projectIn(root).Skeleton(toolchain.ManagersIn(toolchain.CommandsOf(st.Task.Install)...), files)
	key := manifest.Bytes(fmt.Appendf(nil, "%q %s %s %q %q", st.Task.Install, st.downloads(), st.store.platform(),
		st.interpreters(tools), skeleton.Key))
	st.installDir = filepath.Join(st.store.dir, "installs", manifest.Hex(key)[:24])

	all := &st.store.installs
	all.use(st.installDir, false)
	tree, err := all.trees.Get(st.installDir, func() (*workspace.Base, error) {
		if failure, known := all.failed.Load(st.installDir); known {
			return nil, failure.(error)
		}
		tree, err := workspace.Open(st.installDir)
		if !errors.Is(err, fs.ErrNotExist) {
			return tree, err
		}
		tree, err = workspace.Build(ctx, st.installDir, st.installRecipe(ctx, tools, skeleton))
		if err == nil {
			all.use(st.installDir, st.store.isScratch)
		} else if errors.Is(err, ErrSetupFailed) {
			if err = (stageError{err, ErrInstallFailed}); st.store.isScratch {
				all.failed.Store(st.installDir, err)
			}
		}
		return tree, err
	})
	if err != nil {
		return nil, err
	}
	// A later command could write to a shared file.
	return tree.InstallInto(root, len(st.Task.Setup)+len(st.Task.Build) == 0)
}

func (st *Start) installRecipe(ctx context.Context, tools toolchains, skeleton toolchain.Skeleton) workspace.Recipe {
	return workspace.Recipe{
		Tags: []string{unversioned},
		Fill: func(dir string) error {
			var files workspace.Diff
			for _, name := range slices.Sorted(maps.Keys(skeleton.Files)) {
				file := &workspace.File{Mode: workspace.Regular, Data: []byte(skeleton.Files[name])}
				files = append(files, workspace.Change{Path: name, New: file})
			}
			return files.Apply(dir)
		},
		Setup: func(dir string) error {
			slog.Debug("installing dependencies", "task", st.Task.UID(), "folder", st.installDir)
			return st.runOnline(ctx, tools, dir, st.Task.Install)
		},
	}
}

// interpreters identifies the programs that installed files may be compiled for, or link to.
func (st *Start) interpreters(tools toolchains) (ids []string) {
	for _, name := range append([]string{"node", tools.python.interpreter}, tools.pinned...) {
		if path, err := st.store.box.LookPath(name); name != "" && err == nil {
			if info, err := os.Stat(path); err == nil {
				path += fmt.Sprint(" ", info.Size())
			}
			ids = append(ids, path)
		}
	}
	return ids
}

// KeepInstall spares the start's dependencies from [Store.DropInstalls].
func (st *Start) KeepInstall() {
	all := &st.store.installs
	all.mu.Lock()
	defer all.mu.Unlock()
	all.takeOut(st.installDir)
}

// DropInstalls deletes the dependencies that scratch stores have installed, but for that many of the last used.
func (s *Store) DropInstalls(but int) {
	all := &s.installs
	all.mu.Lock()
	defer all.mu.Unlock()
	for ; len(all.spare) > but; all.spare = all.spare[1:] {
		all.trees.Forget(all.spare[0])
		workspace.Discard(all.spare[0])
	}
}

// filesIn lists the plain files of a tree that has yet to be set up.
func filesIn(root string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, d fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if err == nil && d.Type().IsRegular() {
			files = append(files, name)
		}
		return err
	})
	return files, err
}

// projectIn follows no link that leads out of root.
func projectIn(root string) toolchain.Project {
	return toolchain.Project{Has: existsIn(root), Read: func(name string) string {
		file, err := os.OpenInRoot(root, name)
		if err != nil {
			return "" // Unreadable says as little as empty.
		}
		defer file.Close()
		data, _ := io.ReadAll(file)
		return string(data)
	}}
}
