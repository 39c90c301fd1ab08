// Package plan is a repository as it would be after a set of changes.
//
// Every step of a command reads through a Plan and stages its writes in it, so a
// later step sees the work of the earlier ones, and a preview is the real thing.
// Only Apply changes the repository, and OpenLocked where it ends an Apply that was killed.
// Paths are slash-separated and relative to the root.
// A Plan is not safe for concurrent use.
package plan

import (
	"bytes"
	"cmp"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// Action is what a change does to its path.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Remove Action = "remove"
)

// Phase orders the writes of a plan, so that no interruption loses anything.
type Phase int

// The phases. Removals come between Source and Output, but those of records last.
const (
	Source Phase = iota // what people edit
	Output              // what can be made again from the sources
	Record              // what describes the other two
)

// Change is one file to write or remove.
type Change struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
	// Reason says why, in a few words.
	Reason string `json:"reason,omitempty"`
	// Cosmetic marks a change of layout alone, which is not drift.
	Cosmetic bool `json:"cosmetic,omitempty"`
	// Backup is where the file's present content goes first. The plan fills it in.
	Backup string `json:"backup,omitempty"`

	Data       []byte `json:"-"`
	Executable bool   `json:"-"`
	// OwnerOnly closes the file to other users, because it holds a secret.
	OwnerOnly bool  `json:"-"`
	Phase     Phase `json:"-"`
	Keep      Keep  `json:"-"`
	// Derived is set if a program made the file on disk, so that nobody will miss it.
	Derived bool `json:"-"`

	node *node
	// perm is that of the file which this one is a copy of.
	perm fs.FileMode
	// isLink is set if Data is where a link leads.
	isLink bool
}

// Note is something that the user should know and that stops nothing.
type Note struct {
	Path    string `json:"path"`
	Agent   string `json:"agent,omitempty"`
	Message string `json:"message"`
	// Repeated marks a lasting limit that was reported when its source last changed.
	Repeated bool `json:"-"`
}

// Plan is a repository with changes staged over it.
type Plan struct {
	Conflicts []Conflict
	Notes     []Note
	// Fault is set by a step that had to guess, which makes the plan unsafe to apply.
	Fault error

	root      string
	home      *Home // nil for a repository
	top       *node
	staged    []*node
	folders   []string // to make even if they stay empty
	leftovers []string // temporary files of a run that was killed
	skipped   []string // sorted; see SetSkipped
	index     *index   // set by UseIndex
	noted     map[Note]bool
	unlock    func()
	ignores   *git.IgnoreChecker // set by KeepGitRunning
}

// Open starts an empty plan for the folder at root. A plan that will be applied comes from OpenLocked.
func Open(root string) (*Plan, error) { return noteInterrupted(open(root, nil)) }

func noteInterrupted(p *Plan, err error) (*Plan, error) {
	if err == nil && p.hasJournal() {
		p.Note(Note{
			Path: PendingDir,
			Message: "a run was interrupted or is under way, so files may be half done; the next command that " +
				"writes ends it",
		})
	}
	return p, err
}

func open(root string, home *Home) (*Plan, error) {
	absolute, err := filepath.Abs(root)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil || !fspath.IsDir(absolute) {
		return nil, exitcode.New("not_a_folder", "%s is not a folder", root).WithHint("give the path of a repository")
	}
	return newPlan(absolute, home), nil
}

func newPlan(root string, home *Home) *Plan {
	return &Plan{root: root, home: home, top: &node{path: ".", kind: Folder, onDisk: Folder}, noted: map[Note]bool{}}
}

// Root returns the absolute path of the repository.
func (p *Plan) Root() string { return p.root }

// Note adds a note, once.
func (p *Plan) Note(note Note) {
	if !p.noted[note] {
		p.noted[note] = true
		p.Notes = append(p.Notes, note)
	}
}

// Write stages a file. A link is written through, and stays a link.
func (p *Plan) Write(change Change) error {
	target, err := p.find(change.Path, true)
	if err != nil {
		return err
	}
	if target.kind != Missing && target.kind != Regular {
		return inTheWay(target.path, "a file")
	}
	if err := p.makeFolder(target.parent); err != nil {
		return err
	}
	change.Action = Create
	if target.onDisk != Missing {
		change.Action = Update
	}
	target.kind = Regular
	if err := p.stage(target, change); err != nil {
		return err
	}
	for above := target; above != nil; above = above.parent {
		if above.onDisk == Link || above != target && above.onDisk == Regular {
			target.change.Phase = max(target.change.Phase, Output) // once what is in its way is gone
		}
	}
	return nil
}

// WriteText stages a text with LF line endings in place of a file that people edit.
// The file keeps its own line endings and mode, and its bytes if the text is the same.
func (p *Plan) WriteText(change Change, text string) error {
	present, err := p.Read(change.Path)
	if err != nil {
		return err
	}
	if old, err := p.Text(change.Path); err == nil && present.Exists && old == text {
		return nil
	}
	change.Data, change.Executable = present.Encode(text), change.Executable || present.Executable
	return p.Write(change)
}

// Copy stages a copy of a file that no more people may read than the file itself.
func (p *Plan) Copy(from string, change Change) error {
	file, err := p.Read(from)
	if err != nil {
		return err
	}
	change.Data, change.Executable, change.perm = file.Data, file.Executable, file.perm
	return p.Write(change)
}

// Link stages a link in place of a file, or of a folder that the plan empties. A link that is there stays.
func (p *Plan) Link(change Change, to string) error {
	link, err := p.find(change.Path, false)
	if err != nil || link.kind == Link {
		return err
	}
	if left, _ := p.Walk(change.Path); len(left) > 0 || link.kind == Special {
		p.Note(Note{Path: change.Path, Message: "is not made a link to " + to + ", because there are other files in it"})
		return nil
	}
	if err := p.makeFolder(link.parent); err != nil {
		return err
	}
	change.Action, change.Data, change.isLink = Create, []byte(to), true
	if link.onDisk == Regular {
		change.Action = Update
	}
	link.kind, link.target = Link, link.parent.path+"/"+to
	if err := p.stage(link, change); err != nil {
		return err
	}
	link.change.Phase = Output // once what is in its way is gone
	return nil
}

// Remove stages the removal of a file, or of a link and not its target.
func (p *Plan) Remove(change Change) error {
	target, err := p.find(change.Path, false)
	if err != nil || target.kind != Regular && target.kind != Link {
		return err
	}
	change.Action, change.Data = Remove, nil
	target.kind = Missing
	return p.stage(target, change)
}

// Mkdir stages a folder that is to exist even if it stays empty.
func (p *Plan) Mkdir(name string) error {
	target, err := p.find(name, true)
	if err != nil || target.kind == Folder {
		return err
	}
	p.folders = append(p.folders, target.path)
	return p.makeFolder(target)
}

func (p *Plan) makeFolder(dir *node) error {
	switch dir.kind {
	case Folder:
		return nil
	case Missing:
		dir.kind = Folder
		return p.makeFolder(dir.parent)
	default:
		return inTheWay(dir.path, "a folder")
	}
}

func inTheWay(name, wanted string) error {
	return exitcode.New("in_the_way", "%s has to be %s, and is not", name, wanted).
		WithHint(`move it away, or run "agentrig import" if it holds instructions`)
}

// stage records a change, folding it into any earlier one of the same file.
func (p *Plan) stage(target *node, change Change) error {
	if _, err := p.onDisk(target); err != nil {
		return err
	}
	change.Path, change.node = target.path, target
	if earlier := target.change; earlier == nil {
		p.staged = append(p.staged, target)
	} else {
		if earlier.Action != Remove {
			change.Phase = min(change.Phase, earlier.Phase)
		}
		change.Reason = cmp.Or(earlier.Reason, change.Reason)
		change.Keep = max(change.Keep, earlier.Keep)
		change.Derived = change.Derived || earlier.Derived
		change.Cosmetic = change.Cosmetic && earlier.Cosmetic
	}
	target.change = &change
	return nil
}

// Changes returns the staged changes that make a difference, by path.
func (p *Plan) Changes() []Change {
	changes := make([]Change, 0, len(p.staged))
	for _, target := range p.staged {
		if change := *target.change; !change.isIdle() {
			changes = append(changes, change)
		}
	}
	p.nameBackups(changes)
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

func (c Change) isIdle() bool {
	if c.Action == Remove {
		return c.node.onDisk == Missing
	}
	before := c.Before()
	return before.Exists && !c.isLink && bytes.Equal(before.Data, c.Data) && before.HasMode(c.Executable)
}

// Before returns the file as it is on disk.
func (c Change) Before() File {
	if c.node.disk == nil {
		return File{}
	}
	return *c.node.disk
}

// IsOwnerOnly reports whether the file on disk is closed to other users.
func (f File) IsOwnerOnly() bool { return f.perm != 0 && f.perm&othersPerm == 0 }

// HasMode reports whether the file's executable bit is as wanted, on systems that have one.
func (f File) HasMode(executable bool) bool {
	return f.Executable == executable || runtime.GOOS == "windows"
}

// IsStaged reports whether the plan writes or removes the file at name.
func (p *Plan) IsStaged(name string) bool {
	found, err := p.find(name, true)
	return err == nil && found.change != nil
}

// Staged returns the paths that the plan writes or removes.
func (p *Plan) Staged() []string {
	paths := make([]string, len(p.staged))
	for i, target := range p.staged {
		paths[i] = target.path
	}
	return paths
}
