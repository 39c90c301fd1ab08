// Package scan finds files of a few known names in a repository of any size.
package scan

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// foreign names the folders that hold other people's code, or test data.
var foreign = []string{"vendor", "third_party", "testdata", "fixtures", "__fixtures__", "site-packages", "venv"}

// PassesOver reports whether Subfolders never looks into a folder of that name.
func PassesOver(name string) bool {
	return name[0] == '.' || toolchain.IsArtifact(name) || slices.Contains(foreign, name)
}

type scanner struct {
	root   string
	names  []string
	ignore []string
	// countsSubfolders is set where a folder's link count tells whether it has subfolders.
	countsSubfolders bool

	spare chan struct{} // one token for each further goroutine that may run
	group sync.WaitGroup
	mutex sync.Mutex
	found []string
}

// Subfolders returns the sorted paths of all entries with one of the names, in any folder
// below root but not in root itself. It passes over hidden and foreign folders, other
// repositories, links, folders that it may not read, and those that the ignore globs match.
func Subfolders(root string, names, ignore []string) []string {
	s := &scanner{root: root, names: names, ignore: append(ignoredByGit(root), ignore...), spare: make(chan struct{},
		runtime.GOMAXPROCS(0)-1)}
	entries := s.list("")
	folders := len(slices.DeleteFunc(slices.Clone(entries), func(entry fs.DirEntry) bool { return !entry.IsDir() }))
	s.countsSubfolders = linkCount(root) == 2+folders
	s.descend("", entries)
	s.group.Wait()
	slices.Sort(s.found)
	return s.found
}

// ignoredByGit returns the plain names in the root .gitignore, which are mostly large build folders.
// They only save time, so anything subtler is left to git.
func ignoredByGit(root string) []string {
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

func (s *scanner) list(dir string) []fs.DirEntry {
	folder, err := os.Open(s.root + "/" + dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(-1) // what could be read is enough
	return entries
}

// descend visits the subfolders of dir, which is "" or ends in a slash.
func (s *scanner) descend(dir string, entries []fs.DirEntry) {
	var folders []string
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && !PassesOver(name) && !s.ignores(dir+name) {
			folders = append(folders, dir+name+"/")
		}
	}
	s.visitAll(folders)
}

// visitAll hands half of the folders to another goroutine whenever one may start.
func (s *scanner) visitAll(folders []string) {
	for len(folders) > 0 {
		select {
		case s.spare <- struct{}{}:
			half := folders[len(folders)/2:]
			folders = folders[:len(folders)/2]
			s.group.Go(func() {
				s.visitAll(half)
				<-s.spare
			})
		default:
			s.visit(folders[0])
			folders = folders[1:]
		}
	}
}

func (s *scanner) ignores(dir string) bool {
	return glob.Match(s.ignore, dir) || glob.Match(s.ignore, dir+"/")
}

func (s *scanner) visit(dir string) {
	// Most files lie in folders without subfolders. Asking those for the names, in
	// place of listing them, makes the cost independent of how many files they hold.
	if s.countsSubfolders && linkCount(s.root+"/"+dir) == 2 {
		for _, name := range s.names {
			if s.has(dir+name) && !s.has(dir+".git") {
				s.add(dir + name)
			}
		}
		return
	}
	entries := s.list(dir)
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }) {
		return
	}
	for _, entry := range entries {
		if slices.Contains(s.names, entry.Name()) {
			s.add(dir + entry.Name())
		}
	}
	s.descend(dir, entries)
}

func (s *scanner) has(name string) bool {
	return fspath.Taken(s.root + "/" + name)
}

func (s *scanner) add(name string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.found = append(s.found, name)
}
