package mode

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/rigmode/internal/rawfile"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

const (
	maxFileSize   = textfile.MiB
	maxFolderSize = 32 * textfile.MiB
)

// Load returns the modes in folders, in order, each folder's by file name. Of
// two with the same name the first wins, unless it is an unedited starter and the second is the team's.
func Load(folders []Folder) ([]*Mode, []finding.Finding) {
	return new(loader).load(folders)
}

// LoadWanted is [Load] for the hook, which has no use for findings or for most
// modes. It may leave out those whose front matter wanted refuses, and wanted must not keep those.
func LoadWanted(folders []Folder, wanted func(*Mode) bool) []*Mode {
	modes, _ := (&loader{wanted: wanted}).load(folders)
	return modes
}

type loader struct {
	wanted func(*Mode) bool // nil for all
	modes  []*Mode
	byName map[string]owner
	// spare takes the next header. Only a wanted mode keeps its own, since fresh memory is slow to touch.
	spare    *Mode
	findings []finding.Finding
}

// An owner is the file that has a name. Its mode is nil if it is not wanted.
type owner struct {
	path   string
	source Source
	mode   *Mode
}

func (l *loader) load(folders []Folder) ([]*Mode, []finding.Finding) {
	for _, folder := range folders {
		l.loadFolder(folder)
	}
	return l.modes, l.findings
}

func (l *loader) report(findings ...finding.Finding) { l.findings = append(l.findings, findings...) }

func (l *loader) loadFolder(folder Folder) {
	dir, err := rawfile.OpenDir(folder.Path)
	if errors.Is(err, fs.ErrNotExist) {
		if !folder.optional {
			l.report(finding.Warning("missing_folder", "the modes folder does not exist").At(folder.Path, 0).
				WithHint(`create it, or run "rigmode init" for starter modes`))
		}
		return
	}
	if err == nil {
		defer dir.Close()
		err = l.loadFiles(folder, dir)
	}
	if err != nil {
		l.report(finding.Unreadable(folder.Path, err))
	}
}

func (l *loader) loadFiles(folder Folder, dir *os.File) error {
	if l.escapes(folder, folder.Path) {
		return nil
	}
	entries, err := dir.ReadDir(0)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	if l.byName == nil {
		l.byName = make(map[string]owner, len(entries))
	}
	size := 0
	for _, entry := range entries {
		if size > maxFolderSize {
			return exitcode.New("too_large", "the files from %s on are skipped: the folder holds more than %s",
				entry.Name(), textfile.Size(maxFolderSize)).
				WithHint("move out what is not a mode")
		}
		if isModeFile(entry) {
			size += l.loadFile(folder, dir, entry)
		}
	}
	return err
}

// isModeFile passes over the companion files of macOS and Emacs.
func isModeFile(entry fs.DirEntry) bool {
	name := entry.Name()
	return !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".md") && !strings.HasPrefix(name, "._") &&
		!strings.HasPrefix(name, ".#")
}

// escapes reports a path by which a repository would get an outside file into a prompt.
func (l *loader) escapes(folder Folder, path string) bool {
	if folder.root == "" || config.InWorkTree(folder.root, path) {
		return false
	}
	l.report(finding.Error("outside_repository", "skipped: it links to something that is not a file of the repository").
		At(path, 0).WithHint("replace the link with a copy"))
	return true
}

// loadFile returns the number of bytes that it read.
func (l *loader) loadFile(folder Folder, dir *os.File, entry fs.DirEntry) (size int) {
	path := folder.Path + string(filepath.Separator) + entry.Name()
	if !entry.Type().IsRegular() && l.escapes(folder, path) {
		return 0
	}
	err := rawfile.Read(dir, path, maxFileSize, func(data []byte) error {
		size = len(data)
		return l.loadMode(path, folder.Source, data)
	})
	if err != nil {
		l.report(finding.Unreadable(path, err))
	}
	return size
}

func (l *loader) loadMode(path string, source Source, data []byte) error {
	m, body := l.readHeader(path, data)
	if m != nil && !l.wanted(m) {
		l.claimName(m.Name, owner{path, source, nil})
		return nil
	}
	if m != nil {
		data = body
	}
	text, err := textfile.Decode(path, data)
	if err != nil {
		return err
	}
	if m != nil {
		l.spare, m.Body = nil, strings.TrimSpace(text)
	} else {
		var findings []finding.Finding
		m, findings = new(Mode).read(path, text, l.wanted == nil)
		l.report(findings...)
	}
	if m == nil {
		return nil
	}
	m.Source = source
	if l.wanted == nil {
		l.report(m.lint()...)
	}
	if l.claimName(m.Name, owner{path, source, m}) {
		l.modes = append(l.modes, m)
	}
	return nil
}

// readHeader lets the hook judge a plainly saved file without copying its body. For others it returns nil.
func (l *loader) readHeader(path string, data []byte) (m *Mode, body []byte) {
	const fence = "\n---\n"
	end := bytes.Index(data, []byte(fence))
	if l.wanted == nil || end < 0 || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, nil
	}
	header, err := textfile.Decode(path, data[:end+len(fence)])
	if err != nil {
		return nil, nil
	}
	if l.spare == nil {
		l.spare = new(Mode)
	}
	// A body here means that a fence of another spelling came first.
	if m, _ = l.spare.read(path, header, false); m == nil || !m.CanAttach() || m.Body != "" {
		return nil, nil
	}
	return m, data[end+len(fence)-1:] // from the line end, so that its start is not taken for a BOM
}

// claimName reports whether next is the file that goes by the name.
func (l *loader) claimName(name string, next owner) bool {
	first, taken := l.byName[name]
	switch {
	case !taken:
	case first.source != User || next.source != Project:
		l.report(finding.Warning("duplicate_name", "skipped: %s already has the name %q", first.path, name).
			At(next.path, 0).WithHint("rename one of them"))
		return false
	case givesWay(name, first.path, next.path):
		l.modes = slices.DeleteFunc(l.modes, func(m *Mode) bool { return m == first.mode })
	case l.wanted == nil && !first.mode.sameAs(next.mode) && !first.mode.IsStarter():
		l.report(finding.Warning("overridden_mode", "your own %s is used instead", first.path).At(next.path, 0).
			WithHint("rename or remove yours to use the repository's"))
		return false
	default:
		return false
	}
	l.byName[name] = next
	return true
}
