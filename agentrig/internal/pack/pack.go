// Package pack shares sources between repositories. A pack is a git repository. Its files are copied into
// the source folders, where every other command sees them as it does the repository's own, and a lock
// records the commit and their digests. Nothing of a pack's is ever run here.
package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Result is what a staged change does to the packs.
type Result struct {
	Packs []Step `json:"packs"`
	// Programs are those that the user has yet to agree to.
	Programs []Program `json:"programs"`
}

// IsUpdate reports whether the packs were there before, and stay.
func (r *Result) IsUpdate() bool {
	return !slices.ContainsFunc(r.Packs, func(step Step) bool { return step.From == "" || step.To == "" })
}

// Step is the move of one pack from a commit to another. One of the two is empty if it is added or removed.
type Step struct {
	Name string `json:"name"`
	Origin
	From string `json:"from"`
	To   string `json:"to"`
}

// Add stages a new pack, and the compile that follows. Without a name it takes that of its folder or repository.
func Add(ctx context.Context, p *plan.Plan, origin Origin, name string) (Result, error) {
	name = cmp.Or(name, origin.defaultName())
	if ok, _ := regexp.MatchString(`^\w[\w.-]{0,63}$`, name); !ok || !isPortable(name) {
		return Result{}, exitcode.Usage("%q cannot be the name of a pack", name).
			WithHint("give --name up to 64 letters, digits, dots and dashes")
	}
	locks, err := readLocks(p)
	if err != nil {
		return Result{}, err
	}
	if other, err := named(locks, name); err == nil {
		return Result{}, exitcode.New("pack_exists", "the pack %s is already here, from %s", other.Name, other.Origin).
			WithHint(`run "agentrig pack update %s", or give the new one another --name`, other.Name)
	}
	var result Result
	if err := result.bring(ctx, p, &Lock{Name: name, Origin: origin}, RefuseEdits); err != nil {
		return Result{}, err
	}
	return result, compileAll(ctx, p)
}

// Edits says what an update does with a pack's files that someone has edited.
type Edits int

// The choices.
const (
	RefuseEdits  Edits = iota
	KeepEdits          // they become the repository's own, and so win over the pack's
	ReplaceEdits       // after a backup
)

// UpdateOptions are the choices for one update.
type UpdateOptions struct {
	// Name is the pack to update. Without one, all are.
	Name string
	// Ref replaces the pack's branch, tag or commit.
	Ref   string
	Edits Edits
}

// Update stages what the packs' refs name now, and the compile that follows.
func Update(ctx context.Context, p *plan.Plan, options UpdateOptions) (Result, error) {
	locks, err := readLocks(p)
	if err != nil {
		return Result{}, err
	}
	if options.Name != "" || len(locks) == 0 {
		lock, err := named(locks, options.Name)
		if err != nil {
			return Result{}, err
		}
		locks = []*Lock{lock}
	}
	if options.Ref != "" && len(locks) > 1 {
		return Result{}, exitcode.Usage("--ref needs the name of a pack")
	}
	var result Result
	for _, lock := range locks {
		lock.Ref = cmp.Or(options.Ref, lock.Ref)
		if err := result.bring(ctx, p, lock, options.Edits); err != nil {
			return Result{}, err
		}
	}
	return result, compileAll(ctx, p)
}

// Remove stages the removal of a pack, and the compile that follows. What someone edited stays.
func Remove(ctx context.Context, p *plan.Plan, name string) (Result, error) {
	locks, err := readLocks(p)
	if err != nil {
		return Result{}, err
	}
	lock, err := named(locks, name)
	if err == nil {
		err = withdraw(ctx, p, lock)
	}
	if err != nil {
		return Result{}, err
	}
	return Result{Packs: []Step{{Name: lock.Name, Origin: lock.Origin, From: lock.Commit}}}, compileAll(ctx, p)
}

// RemoveAll stages the removal of every pack, for an uninstall.
func RemoveAll(ctx context.Context, p *plan.Plan) error {
	locks, err := readLocks(p)
	for i := 0; err == nil && i < len(locks); i++ {
		err = withdraw(ctx, p, locks[i])
	}
	return err
}

func withdraw(ctx context.Context, p *plan.Plan, lock *Lock) error {
	c := newCopies(p)
	edited, _, err := c.compare(ctx, lock)
	if err != nil {
		return err
	}
	for _, key := range edited {
		p.Note(plan.Note{Path: key, Message: plan.KeptBecauseEdited})
	}
	if err := c.remove(lock, edited, nil); err != nil {
		return err
	}
	return errors.Join(c.flush(), p.Remove(plan.Change{Path: lockPath(lock.Name), Phase: plan.Record}))
}

func compileAll(ctx context.Context, p *plan.Plan) error {
	if _, err := compile.Stage(ctx, p, compile.Options{}); !errors.Is(err, compile.ErrNoSources) {
		return err
	}
	return nil
}

// bring stages what a pack's origin holds now in place of what its lock lists.
func (r *Result) bring(ctx context.Context, p *plan.Plan, lock *Lock, edits Edits) error {
	c := newCopies(p)
	edited, _, err := c.compare(ctx, lock)
	if err != nil {
		return err
	}
	if len(edited) > 0 && edits == RefuseEdits {
		return editedError([]Status{{Name: lock.Name, Edited: edited}})
	}
	commit, items, err := download(ctx, p, lock)
	if err != nil {
		return err
	}
	before := map[string]plan.File{}
	for key := range lock.Files {
		before[key], _ = c.read(key) // compare has read it
	}
	if edits == KeepEdits {
		err = c.remove(lock, edited, nil)
	} else {
		err = c.remove(lock, nil, edited)
	}
	if err == nil {
		items, err = c.withoutOverridden(lock.Name, items)
	}
	if err != nil {
		return err
	}
	programs, err := programsIn(lock.Name, items)
	if err != nil {
		return err
	}
	r.Packs = append(r.Packs, Step{lock.Name, lock.Origin, lock.Commit, commit})
	r.Programs = append(r.Programs, lock.approve(programs)...)
	lock.Version, lock.Commit, lock.Files = lockVersion, commit, make(map[string]string, len(items))
	for _, it := range items {
		if err := c.write(it, before[it.key]); err != nil {
			return err
		}
		lock.Files[it.key] = digest(it.data)
	}
	for key := range p.Ignored(ctx, lock.keys()) {
		p.Note(plan.Note{Path: key, Message: `is ignored by git, so clones will lack it; "git add --force" commits it`})
	}
	return errors.Join(c.flush(), lock.checkPrompts(p), lock.stage(p))
}

func download(ctx context.Context, p *plan.Plan, lock *Lock) (commit string, items []item, err error) {
	s, err := fetch(ctx, p.Root(), lock.Origin)
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = s.Close() }() // the next run sweeps up what is left
	if items, err = s.contents(ctx, lock.Name); err == nil && len(items) == 0 {
		err = exitcode.New("not_a_pack", "%s has no rules, skills, commands, roles, guards or servers", lock.Origin).
			WithHint("a pack has folders such as %s, or folders with a %s; --path names a subfolder",
				source.RulesDir, source.SkillFile)
	}
	if err == nil {
		err = checkImports(ctx, p, items)
	}
	return s.commit, items, err
}

// withoutOverridden drops the units that the repository has a namesake of, and the second of two in the pack.
func (c *copies) withoutOverridden(pack string, items []item) ([]item, error) {
	overridden, homes := map[string]bool{}, map[string]string{}
	spellings := map[string]bool{}
	var kept []item
	for _, it := range items {
		unit := unitOf(pack, it.key)
		if home := it.home(); cmp.Or(homes[unit], home) != home {
			if it.server == nil { // a server in both files is one that compile copied
				c.p.Note(plan.Note{
					Path: home, Message: "is left out of the pack " + pack + ", which has two of this name",
				})
			}
			continue
		}
		if spellings[strings.ToLower(it.key)] {
			return nil, refusal("the pack has two files that only letter case tells apart: %s", it.from)
		}
		homes[unit], spellings[strings.ToLower(it.key)], kept = it.home(), true, append(kept, it)
		own, err := c.namesake(pack, it)
		if err != nil {
			return nil, err
		}
		if own != "" && !overridden[unit] {
			overridden[unit] = true
			c.p.Note(plan.Note{Path: own, Message: "wins over its namesake in the pack " + pack})
		}
	}
	return slices.DeleteFunc(kept, func(it item) bool { return overridden[unitOf(pack, it.key)] }), nil
}

// home returns where in the pack an item's unit is: the folder of a skill, or the file of a server.
func (it item) home() string {
	if !isBelowAny(skillDirs, it.key) {
		return cmp.Or(strings.TrimSuffix(it.from, path.Ext(it.from)), it.from)
	}
	return path.Clean(strings.TrimSuffix(it.from, strings.SplitN(it.key, "/", 4)[3]))
}

// checkPrompts refuses a role whose prompt is not the pack's, since compile would copy any file that it names.
func (l *Lock) checkPrompts(p *plan.Plan) error {
	roles, _ := source.Roles(p) // compile reports the problems
	for _, role := range roles {
		if l.Files[role.Path] != "" && l.Files[role.PromptPath] == "" && path.Dir(role.PromptPath) != source.RolesDir {
			return refusal("the prompt of the pack's role %s is %s, which is outside the pack", role.Name,
				role.PromptPath)
		}
	}
	return nil
}

// Diff returns the changes to the packs' own files, without what is compiled from them.
func Diff(changes []plan.Change) string {
	return plan.Diff(slices.DeleteFunc(slices.Clone(changes), func(change plan.Change) bool {
		return !isBelowAny(slices.Concat(sourceDirs, serverFiles, []string{source.PacksDir}), change.Path)
	}))
}

// String says in a line what happens to the pack.
func (s Step) String() string {
	switch {
	case s.To == "":
		return s.Name + ": removed"
	case s.From == "":
		return fmt.Sprintf("%s: %s at %s", s.Name, s.Origin, Short(s.To))
	case s.From == s.To:
		return fmt.Sprintf("%s: stays at %s", s.Name, Short(s.To))
	}
	return fmt.Sprintf("%s: from %s to %s", s.Name, Short(s.From), Short(s.To))
}
