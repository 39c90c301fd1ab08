package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// ListFiles returns the files below root that git tracks or would track, slash-separated and sorted.
// Outside git, it returns all the files but those of installed dependencies.
func ListFiles(ctx context.Context, root string) ([]string, error) {
	if files := git.Files(ctx, root); len(files) > 0 {
		return files, ctx.Err()
	}
	return listWithoutGit(ctx, root)
}

func listWithoutGit(ctx context.Context, root string) ([]string, error) {
	files, err := search(root, func(dir string, entries []fs.DirEntry) (files, folders []string) {
		for _, entry := range entries {
			switch name := entry.Name(); {
			case !entry.IsDir():
				files = append(files, dir+name)
			case name != ".git" && name != "venv" && !toolchain.IsArtifact(name) && ctx.Err() == nil:
				folders = append(folders, dir+name)
			}
		}
		return files, folders
	})
	if err != nil {
		return nil, err
	}
	return files, ctx.Err()
}

// foreignFolders hold other people's code, or test data.
var foreignFolders = []string{"vendor", "third_party", "testdata", "fixtures", "__fixtures__", "site-packages", "venv"}

// IsOwnFolder reports whether a folder of that name holds a project's own code, and is not hidden.
func IsOwnFolder(name string) bool {
	return name[0] != '.' && !toolchain.IsArtifact(name) && !slices.Contains(foreignFolders, name)
}

// FindNested returns the sorted paths of all entries with one of the names, in any folder below root but not in
// root itself. It looks only where [IsOwnFolder] holds, and not into other repositories or what the ignore globs
// match. It starts no git, whose index would take longer to read than the rest of a compile.
func FindNested(root string, names, ignore []string) []string {
	ignore = append(plainIgnores(root), ignore...)
	isRepository := func(entry fs.DirEntry) bool { return entry.Name() == ".git" }
	isLeaf := leafTest(root)
	// A root that cannot be read holds nothing to find.
	found, _ := search(root, func(dir string, entries []fs.DirEntry) (found, folders []string) {
		if dir != "" && slices.ContainsFunc(entries, isRepository) {
			return nil, nil
		}
		for _, entry := range entries {
			name := entry.Name()
			if dir != "" && slices.Contains(names, name) {
				found = append(found, dir+name)
			}
			switch {
			case !entry.IsDir() || !IsOwnFolder(name) || glob.Match(ignore, dir+name) || glob.Match(ignore, dir+name+"/"):
			case isLeaf(dir + name):
				found = append(found, findInLeaf(root, dir+name+"/", names)...)
			default:
				folders = append(folders, dir+name)
			}
		}
		return found, folders
	})
	return found
}

// findInLeaf asks a folder without subfolders for each name. Most files lie in such
// folders, and listing them makes a compile among 100,000 files five times as slow.
func findInLeaf(root, dir string, names []string) (found []string) {
	has := func(name string) bool { return fspath.Taken(filepath.Join(root, dir, name)) }
	for _, name := range names {
		if has(name) && !has(".git") {
			found = append(found, dir+name)
		}
	}
	return found
}

// plainIgnores returns the plain names in the root .gitignore, which are mostly large build folders.
// They only save time, so anything subtler is left to git.
func plainIgnores(root string) []string {
	text, _ := textfile.Read(filepath.Join(root, ".gitignore"), textfile.MiB) // none is fine
	var patterns []string
	for line := range strings.Lines(text) {
		name := strings.TrimSuffix(strings.TrimSpace(line), "/")
		switch {
		case name == "" || strings.ContainsAny(name, `#*?[{\`):
		case name[0] == '!':
			return nil
		default:
			patterns = append(patterns, name)
		}
	}
	return patterns
}

// search reads root and the folders that pick asks for, several at a time, and returns the sorted paths that it
// found. The dir that pick gets is "" or ends in a slash. Only an unreadable root is an error.
func search(root string, pick func(dir string, entries []fs.DirEntry) (found, folders []string)) ([]string, error) {
	var (
		all   []string
		mutex sync.Mutex
		group errgroup.Group
		visit func(dir string) error
	)
	group.SetLimit(runtime.GOMAXPROCS(0))
	visit = func(dir string) error {
		entries, err := readFolder(filepath.Join(root, dir))
		found, folders := pick(dir, entries)
		mutex.Lock()
		all = append(all, found...)
		mutex.Unlock()
		for _, folder := range folders {
			if next := func() error { return visit(folder + "/") }; !group.TryGo(next) {
				_ = next()
			}
		}
		return err
	}
	err := visit("")
	_ = group.Wait()
	slices.Sort(all)
	return all, err
}

// readFolder is [os.ReadDir] without the sorting.
func readFolder(dir string) ([]fs.DirEntry, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.ReadDir(-1)
}
