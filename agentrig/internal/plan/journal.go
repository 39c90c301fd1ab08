package plan

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// PendingDir holds a transaction while it is under way: the journal, the files that are yet to be
// moved into place, and those that have been removed. Only its owner can read it, and git ignores it.
const PendingDir = ".agentrig-pending"

const (
	journalPath    = PendingDir + "/journal.json"
	journalVersion = 1
	ignoreFile     = ".gitignore"
)

// journal lists all that a transaction does. It is written once: which steps have been
// taken shows in where their files are, so there is no progress to record.
type journal struct {
	Version int    `json:"version"`
	Steps   []step `json:"steps"`
	// Folders are those that the transaction makes, each after its parent.
	Folders []rawPath `json:"folders,omitempty"`
}

// stage orders the steps, so that no text is lost even if the journal is.
type stage int

const (
	ignoring stage = iota // a .gitignore comes before what it hides
	backingUp
	writingSources
	removing
	writingOutputs
	writingRecords
	removingRecords
	unignoring // and goes after it
)

// step moves one file out of PendingDir into its place or, as a removal, the other way.
type step struct {
	Path   rawPath `json:"path"`
	Action Action  `json:"action"`
	Stage  stage   `json:"stage"`
	// Before and After are digests of the content, and empty where there is no file.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Old and OldPerm are the file that an update replaces.
	Old     []byte      `json:"old,omitempty"`
	OldPerm fs.FileMode `json:"oldPerm,omitempty"`

	// slot is the step's file in PendingDir.
	slot string
	// content is what goes into the slot. It is not known to a later run.
	content write
}

func (s step) path() string { return string(s.Path) }

// rawPath is a path that survives JSON even if it is not UTF-8.
type rawPath string

func (r rawPath) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(r))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

func (r *rawPath) UnmarshalText(text []byte) error {
	name, err := strconv.Unquote(`"` + string(text) + `"`)
	*r = rawPath(name)
	return err
}

// newJournal turns changes into steps.
func (p *Plan) newJournal(changes []Change) (*journal, error) {
	backups, err := p.backups(changes)
	if err != nil {
		return nil, err
	}
	movesText := len(backups) > 0 ||
		slices.ContainsFunc(changes, func(c Change) bool { return c.Action == Remove && c.Phase == Source })
	j := &journal{Version: journalVersion, Steps: make([]step, 0, len(backups)+len(changes))}
	for _, backup := range backups {
		j.Steps = append(j.Steps, writeStep(backup, backingUp, File{}))
	}
	for _, change := range changes {
		if change.Action != Remove {
			// Personal text may have come from a file that only its owner could read.
			if p.IsPersonal() && (change.Action == Create || path.Ext(change.Path) == ".md") {
				change.OwnerOnly = true
			}
			j.Steps = append(j.Steps, writeStep(change.write(movesText), change.stage(), change.Before()))
			continue
		}
		before, err := p.digest(change.node)
		if err != nil {
			return nil, err
		}
		j.Steps = append(j.Steps, step{Path: rawPath(change.Path), Action: Remove, Stage: change.stage(), Before: before})
	}
	slices.SortStableFunc(j.Steps, func(a, b step) int { return int(a.Stage - b.Stage) })
	j.assignSlots()
	j.Folders = p.newFolders(j.Steps)
	return j, nil
}

func (c Change) stage() stage {
	switch {
	case c.Phase == Record && c.Action == Remove && path.Base(c.Path) == ignoreFile:
		return unignoring
	case c.Phase == Record && c.Action == Remove:
		return removingRecords
	case c.Phase == Record:
		return writingRecords
	case c.Action == Remove:
		return removing
	case c.Phase == Output:
		return writingOutputs
	}
	return writingSources
}

func writeStep(w write, at stage, before File) step {
	s := step{Path: rawPath(w.path), Action: Create, Stage: at, After: manifest.Bytes(w.data), content: w}
	if w.isLink {
		s.After = linkDigest(string(w.data))
	}
	if before.Exists {
		s.Action, s.Before, s.Old, s.OldPerm = Update, manifest.Bytes(before.Data), before.Data, before.perm
	}
	if at < removing && path.Base(w.path) == ignoreFile {
		s.Stage = ignoring
	}
	return s
}

func (j *journal) assignSlots() {
	for i := range j.Steps {
		j.Steps[i].slot = PendingDir + "/" + strconv.Itoa(i)
	}
}

// newFolders returns the folders that the plan needs and the disk lacks.
func (p *Plan) newFolders(steps []step) []rawPath {
	needed := slices.Clone(p.folders)
	for _, s := range steps {
		if s.Action == Create {
			needed = append(needed, path.Dir(s.path()))
		}
	}
	var folders []rawPath
	for _, name := range slices.Compact(needed) {
		for dir, err := p.find(name, false); err == nil && dir.onDisk != Folder; dir = dir.parent {
			folders = append(folders, rawPath(dir.path))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// digest identifies what is on disk at a node. It is empty if that is nothing, or a folder.
func (p *Plan) digest(found *node) (string, error) {
	switch found.onDisk {
	case Missing, Folder:
		return "", nil
	case Link:
		target, err := os.Readlink(p.abs(found.path))
		return linkDigest(target), err
	case Special:
		return "special", nil
	default:
		file, err := p.onDisk(found)
		return manifest.Bytes(file.Data), err
	}
}

func linkDigest(target string) string { return "link:" + manifest.Name(target) }

// readJournal returns the journal in PendingDir, or nil if no transaction got as far as a whole one.
func (p *Plan) readJournal() (*journal, error) {
	file := p.abs(journalPath)
	if info, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	j := &journal{}
	whole := json.Unmarshal(data, j) == nil
	if j.Version > journalVersion {
		return nil, NewerFormat(journalPath, j.Version, journalVersion)
	}
	if !whole || !j.staysInside() {
		return nil, nil
	}
	j.assignSlots()
	return j, nil
}

// staysInside reports whether all paths are in the working tree. A journal may have come with a clone.
func (j *journal) staysInside() bool {
	outside := func(name rawPath) bool {
		return name == "." || slices.ContainsFunc(strings.Split(string(name), "/"), func(part string) bool {
			return part == "" || part == "." || part == PendingDir || leavesTree(part)
		})
	}
	return !slices.ContainsFunc(j.Folders, outside) &&
		!slices.ContainsFunc(j.Steps, func(s step) bool { return outside(s.Path) })
}

// hasJournal reports whether a transaction has begun to change the repository, and has not ended.
func (p *Plan) hasJournal() bool { return fspath.Taken(p.abs(journalPath)) }
