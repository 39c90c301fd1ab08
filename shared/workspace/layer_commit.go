package workspace

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/git"
)

// A sharedCommit is the base's commit, as far as a layer needs to know it to make its own.
type sharedCommit struct {
	tree  string         // the id of its top folder
	heads []string       // the ids of the commit, its tags and that folder
	uses  map[string]int // how often it holds each object below those
	index []indexEntry
}

func (l *lower) sharedCommit(ctx context.Context, b *Base) (*sharedCommit, error) {
	l.Lock()
	defer l.Unlock()
	if l.commit != nil {
		return l.commit, nil
	}
	template := filepath.Join(b.dir, gitDir) // Its one pack is quicker to read.
	tree, treeErr := git.Text(ownGit(ctx, template, b.tree(), "rev-parse", "HEAD^{tree}"))
	objects, listErr := git.Records(ownGit(ctx, template, b.tree(), "ls-tree", "-r", "-t", "-z", "HEAD"))
	refs, refsErr := git.Text(ownGit(ctx, template, b.tree(), "for-each-ref", "--format=%(objectname)"))
	index, indexErr := readIndex(filepath.Join(b.lowerGit(), ".git", "index"))
	if err := errors.Join(treeErr, listErr, refsErr, indexErr); err != nil {
		return nil, err
	}
	l.commit = &sharedCommit{tree: tree, uses: make(map[string]int, len(objects)), index: index}
	for _, line := range objects {
		l.commit.uses[strings.Fields(line[:strings.IndexByte(line, '\t')])[2]]++ // mode type id
	}
	l.commit.heads = append(strings.Fields(refs), tree)
	return l.commit, nil
}

// A layerCommit replaces, in one layer, the base's commit with one of the files as they are.
type layerCommit struct {
	*Base
	shared    *sharedCommit
	dir, repo string
}

// commitLayer is MakeRepository for a layer. Only the index, which git keeps in one file, is written whole.
func (b *Base) commitLayer(ctx context.Context, dir string) error {
	s := &survey{base: b, dir: dir, withCaches: true}
	if err := s.compare(func(string) bool { return false }); err != nil {
		return err
	}
	c := layerCommit{Base: b, dir: dir, repo: filepath.Join(dir, ".git")}
	if len(MountOf(dir).Lower) == 1 {
		if err := os.Symlink(b.lowerGit(), filepath.Join(dir+mountSuffix, "1")); err != nil {
			return err
		}
	}
	if len(s.changed)+len(s.deleted) == 0 {
		return nil
	}
	if err := initRepository(c.repo, listing{Tracked: s.changed}.gitInfo()); err != nil {
		return err
	}
	changed, err := c.withoutIgnored(ctx, s.changed)
	if err != nil {
		return err
	}
	if c.shared, err = b.lower.sharedCommit(ctx, b); err != nil {
		return err
	}
	id, err := load(c.git(ctx, importArgs...), func(w io.Writer) error {
		return writeImport(w, dir, listing{Tracked: changed, Tags: b.listing.Tags}, c.shared.tree, s.deleted)
	})
	if err != nil || id == b.Commit() {
		return err
	}
	changes, err := c.changes(ctx, id)
	if err != nil {
		return err
	}
	if err := c.writeIndex(ctx, changes); err != nil {
		return err
	}
	return c.hideOldObjects(changes)
}

// git runs outside the sandbox, where the layer's repository must be told of the base's objects.
func (c layerCommit) git(ctx context.Context, args ...string) *exec.Cmd {
	cmd := ownGit(ctx, c.repo, c.dir, args...)
	objects := strings.Trim(quotePath(filepath.Join(c.lowerGit(), ".git", "objects")), `"`)
	cmd.Env = append(cmd.Env, `GIT_ALTERNATE_OBJECT_DIRECTORIES="`+objects+`"`)
	return cmd
}

func (c layerCommit) withoutIgnored(ctx context.Context, changed []entry) ([]entry, error) {
	var added []entry
	rules := map[string]bool{}
	for _, e := range changed {
		if c.Has(e.Path) {
			continue
		}
		added = append(added, e)
		for dir := e.Path; dir != "."; {
			dir = path.Dir(dir)
			rules[path.Join(dir, ".gitignore")] = true
		}
	}
	if !slices.ContainsFunc(added, func(e entry) bool { return rules[e.Path] }) {
		maps.DeleteFunc(rules, func(name string, _ bool) bool { return !c.Has(name) })
	}
	if len(rules) == 0 {
		return changed, nil
	}
	if err := Expose(c.dir, slices.Collect(maps.Keys(rules))...); err != nil {
		return nil, err
	}
	// Rules too costly to match leave the files in the commit, which is no reason to give up.
	ignored, _ := ignoredAmong(ctx, c.repo, c.dir, added)
	return slices.DeleteFunc(changed, func(e entry) bool { return ignored[e.Path] }), nil
}

// An objectChange is a file or folder whose object differs between two commits. One that is absent has only zeros.
type objectChange struct{ path, oldMode, newMode, oldID, newID string }

func isFileMode(mode string) bool { return mode != "000000" && mode != "040000" }

func (c layerCommit) changes(ctx context.Context, id string) (changes []objectChange, err error) {
	records, err := git.Records(c.git(ctx, "diff-tree", "-r", "-t", "-z", c.shared.tree, id))
	for pair := range slices.Chunk(records, 2) {
		if fields := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(pair) == 2 && len(fields) == 5 {
			changes = append(changes, objectChange{pair[1], fields[0], fields[1], fields[2], fields[3]})
		}
	}
	return changes, err
}

// hideOldObjects hides what only the base's commit holds, so that git cannot tell what a changed file was.
func (c layerCommit) hideOldObjects(changes []objectChange) error {
	gained := map[string]int{}
	for _, id := range c.shared.heads {
		gained[id] = 0
	}
	for _, change := range changes {
		gained[change.oldID]--
		gained[change.newID]++
	}
	objects := layer{filepath.Join(c.repo, "objects"), filepath.Join(c.lowerGit(), ".git", "objects")}
	for id, n := range gained {
		if n > 0 || c.shared.uses[id]+n != 0 {
			continue
		}
		state, err := objects.enter(id[:2], false)
		if err == nil && state == merged {
			err = objects.delete(id[:2]+"/"+id[2:], state)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeIndex has git index the new files alone, and puts those entries among the base's.
func (c layerCommit) writeIndex(ctx context.Context, changes []objectChange) error {
	var info strings.Builder
	isNew := map[string]bool{}
	for _, change := range changes {
		if isFileMode(change.newMode) {
			isNew[change.path] = true
			fmt.Fprintf(&info, "%s %s\t%s\x00", change.newMode, change.newID, change.path)
		} else if isFileMode(change.oldMode) && !isNew[change.path] {
			isNew[change.path] = false
		}
	}
	update := c.git(ctx, "update-index", "--index-version=2", "--force-write-index", "-z", "--index-info")
	update.Stdin = strings.NewReader(info.String())
	if err := git.Run(update); err != nil {
		return err
	}
	file := filepath.Join(c.repo, "index")
	fresh, err := readIndex(file)
	if err != nil {
		return err
	}

	entries, rest := make([]indexEntry, 0, len(c.shared.index)+len(fresh)), c.shared.index
	for _, name := range slices.Sorted(maps.Keys(isNew)) {
		at, found := slices.BinarySearchFunc(rest, []byte(name), func(e indexEntry, name []byte) int {
			return bytes.Compare(e.name(), name)
		})
		if entries, rest = append(entries, rest[:at]...), rest[at:]; found {
			rest = rest[1:]
		}
		if !isNew[name] {
			continue
		}
		if len(fresh) == 0 || string(fresh[0].name()) != name { // Git has passed over it.
			return fmt.Errorf("invalid path %q", name)
		}
		entries, fresh = append(entries, fresh[0]), fresh[1:]
	}
	return writeIndex(file, append(entries, rest...))
}

// An indexEntry is one file in version 2 of git's index: fixed fields, the path, and 1 to 8 NULs that make its
// length a multiple of 8.
type indexEntry []byte

const (
	indexSignature = "DIRC\x00\x00\x00\x02" // The number of entries follows.
	indexFields    = 62                     // bytes
)

func (e indexEntry) name() []byte { return bytes.TrimRight(e[indexFields:], "\x00") }

// readIndex leaves out the extensions, which are only caches.
func readIndex(file string) ([]indexEntry, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	damaged := fmt.Errorf("%s is not a git index of version 2", file)
	data, ok := bytes.CutPrefix(data, []byte(indexSignature))
	if !ok || len(data) < 4 {
		return nil, damaged
	}
	var entries []indexEntry
	for count, rest := binary.BigEndian.Uint32(data), data[4:]; count > 0; count-- {
		length := bytes.IndexByte(rest[min(indexFields, len(rest)):], 0)
		size := (indexFields + length + 8) &^ 7
		if length <= 0 || size > len(rest) {
			return nil, damaged
		}
		entries, rest = append(entries, rest[:size]), rest[size:]
	}
	return entries, nil
}

func writeIndex(name string, entries []indexEntry) error {
	if err := os.Remove(name); err != nil { // Some file systems write a truncated file to the disk at once.
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	sum := sha1.New()
	w := bufio.NewWriterSize(io.MultiWriter(file, sum), 256<<10)
	_, _ = w.Write(binary.BigEndian.AppendUint32([]byte(indexSignature), uint32(len(entries)))) // It keeps its error.
	for _, e := range entries {
		_, _ = w.Write(e)
	}
	if err = w.Flush(); err == nil {
		_, err = file.Write(sum.Sum(nil))
	}
	return errors.Join(err, file.Close())
}
