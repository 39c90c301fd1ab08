package checkout

import (
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"log/slog"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Go tasks share one build cache. It holds only the standard library and other
// people's modules, so it gives no answer away, and runs get it read-only, so
// none can poison it.

// goCache returns the shared cache, which lasts from project to project.
// Unconfined runs could write to theirs, so they have another.
func (s *Store) goCache() string {
	dir := os.Getenv("AKBENCH_CACHE_DIR")
	if dir == "" {
		if dir, _ = os.UserCacheDir(); dir == "" {
			dir = s.dir
		}
		dir = filepath.Join(dir, "akbench")
	}
	dir, _ = filepath.Abs(dir) // Without a current folder there would be no project.
	return filepath.Join(dir, "go-build-"+s.platform())
}

func (st *Start) goModules() string { return filepath.Join(st.downloads(), "go") }

// linkGoCache gives a run a cache of its own in dir, made of links to the shared one.
func (s *Store) linkGoCache(spec *sandbox.Spec, dir string) error {
	shared := s.goCache()
	spec.Env = append(spec.Env, "GOCACHE="+dir)
	spec.ReadOnly, spec.Writable = append(spec.ReadOnly, shared), append(spec.Writable, dir)
	trimmed := filepath.Join(dir, "trim.txt")
	if fspath.Exists(trimmed) {
		return nil // An earlier run has left it for this one.
	}
	if err := errors.Join(os.MkdirAll(shared, 0o755), os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	buckets, err := filepath.Glob(filepath.Join(shared, "[0-9a-f][0-9a-f]"))
	if err != nil {
		return err
	}
	link := os.Symlink
	if runtime.GOOS == "windows" {
		link = os.Link
	}
	for _, bucket := range buckets {
		own := filepath.Join(dir, filepath.Base(bucket))
		entries, err := os.ReadDir(bucket)
		if err := errors.Join(err, os.Mkdir(own, 0o755)); err != nil {
			return err
		}
		for _, entry := range entries {
			_ = link(filepath.Join(bucket, entry.Name()), filepath.Join(own, entry.Name())) // Go rebuilds what it lacks.
		}
	}
	// Otherwise Go would first drop the entries that look old.
	return os.WriteFile(trimmed, strconv.AppendInt(nil, time.Now().Unix(), 10), 0o644)
}

// warmFor is how long the caches are taken to stay filled. Go drops an entry
// after five days in which it could not mark it as used.
const warmFor = 24 * time.Hour

// fillGoCaches downloads the task's modules, and compiles them and the standard
// packages that its code, its hidden tests and its solution import.
func (st *Start) fillGoCaches(ctx context.Context) error {
	if !st.tools.usesGo() {
		return nil
	}
	if err := os.MkdirAll(st.goModules(), 0o755); err != nil {
		return err
	}
	compiler, err := st.store.box.LookPath("go")
	if err != nil {
		return nil //nolint:nilerr // An evaluator that needs Go says so.
	}
	needs, err := st.goNeeds()
	if err != nil {
		return err
	}
	if st.Images == nil { // An image's compiler is named by its cache.
		info, err := os.Stat(compiler)
		if err != nil {
			return err
		}
		compiler += fmt.Sprint(info.ModTime(), info.Size())
	}
	key := manifest.Bytes(fmt.Append(nil, compiler, st.store.goCache(), needs.imports,
		needs.moduleFiles, st.subdir(), len(needs.others)))
	marker := filepath.Join(st.downloads(), "go-ready", manifest.Hex(key))
	_, err = st.store.warmed.Get(marker, func() (struct{}, error) {
		_, cacheErr := os.Stat(filepath.Join(st.store.goCache(), "00"))
		if info, err := os.Stat(marker); err == nil && cacheErr == nil && time.Since(info.ModTime()) < warmFor {
			return struct{}{}, nil
		}
		if err := st.compileImports(ctx, needs); err != nil {
			return struct{}{}, err
		}
		return struct{}{}, errors.Join(os.MkdirAll(filepath.Dir(marker), 0o755), os.WriteFile(marker, nil, 0o644))
	})
	return err
}

// announceCompiling speaks once, though mining has a Store for each commit that it tries.
var announceCompiling = sync.OnceFunc(func() { slog.Info("compiling Go's standard library, once for all tasks") })

func (st *Start) compileImports(ctx context.Context, needs goNeeds) error {
	st.store.compiling.Lock()
	defer st.store.compiling.Unlock()
	root, err := os.MkdirTemp("", "akbench-go-")
	if err != nil {
		return err
	}
	defer workspace.Discard(root)
	spec, err := st.onlineSpec(st.tools, root)
	cache := st.store.goCache()
	if err := errors.Join(err, st.Copy(root), os.MkdirAll(cache, 0o755)); err != nil {
		return err
	}
	spec.Env, spec.Writable = append(spec.Env, "GOCACHE="+cache), append(spec.Writable, cache)
	if !fspath.Exists(filepath.Join(cache, "00")) {
		announceCompiling()
	}

	if err := st.fetchModule(ctx, spec, st.subdir(), needs.imports); err != nil {
		return err
	}
	return st.fetchOtherModules(ctx, spec, root, needs)
}

// fetchModule downloads what the module in dir requires, and compiles those of imports that it can reach.
func (st *Start) fetchModule(ctx context.Context, spec sandbox.Spec, dir string, imports []string) error {
	if st.Has(path.Join(dir, "go.sum")) && !st.Has(path.Join(dir, "vendor")) {
		if err := st.mustRun(ctx, spec, "go mod download", "go", "mod", "download"); err != nil {
			return err
		}
	}
	list := append([]string{"go", "list", "-e", "-export", "-deps", "-f", "{{\"\"}}", "--"}, imports...)
	return st.mustRun(ctx, spec, "go list", list...)
}

// goNeeds is what a task's Go code needs from outside its repository.
type goNeeds struct {
	imports     []string
	moduleFiles []string // the content of each go.mod
	others      []toolchain.Suite
}

func (st *Start) goNeeds() (goNeeds, error) {
	files := slices.Clone(st.Solution)
	hidden, _ := workspace.Overlay(st.Task.Path(st.Task.HiddenTests), "") // There may be none.
	files = append(files, hidden...)
	for _, name := range st.Paths() {
		if path.Base(name) == "go.mod" || strings.HasSuffix(name, ".go") && !strings.Contains("/"+name, "/vendor/") {
			file, err := st.File(name)
			if err != nil {
				return goNeeds{}, err
			}
			files = append(files, workspace.Change{Path: name, New: file})
		}
	}

	var needs goNeeds
	var ownModules []string
	imports := map[string]bool{"testing": true, "testing/internal/testdeps": true}
	for _, c := range files {
		switch {
		case c.New == nil:
		case path.Base(c.Path) == "go.mod":
			needs.moduleFiles = append(needs.moduleFiles, string(c.New.Data))
			ownModules = append(ownModules, modfile.ModulePath(c.New.Data))
		case strings.HasSuffix(c.Path, ".go"):
			for _, name := range goImports(c.New.Data) {
				imports[name] = true
			}
		}
	}
	needs.imports = slices.DeleteFunc(slices.Sorted(maps.Keys(imports)), func(name string) bool {
		isOwn := func(own string) bool { return strings.HasPrefix(name+"/", own+"/") }
		return slices.ContainsFunc(ownModules, isOwn) || module.CheckImportPath(name) != nil ||
			slices.Contains(goPatterns, name)
	})
	needs.others = st.otherGoModules(ownModules)
	return needs, nil
}

// goPatterns are names that the go command does not take as one package.
var goPatterns = []string{"C", "all", "std", "cmd", "tool", "work"}

func goImports(code []byte) (names []string) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", code, parser.ImportsOnly) // Broken code gives what came before.
	for _, spec := range file.Imports {
		if name, err := strconv.Unquote(spec.Path.Value); err == nil {
			names = append(names, name)
		}
	}
	return names
}
