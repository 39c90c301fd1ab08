package pack

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

const (
	lockVersion = 1
	maxLockSize = 4 * textfile.MiB
)

// Origin is where a pack comes from.
type Origin struct {
	URL string `json:"url"`
	// Ref is a branch, tag or commit. Without one the pack follows the default branch.
	Ref string `json:"ref,omitempty"`
	// Path is the subfolder that holds the pack.
	Path string `json:"path,omitempty"`
}

// Lock records what was copied from one pack. Each has a file of its own, so that two branches can each add one.
type Lock struct {
	Version int    `json:"version"`
	Name    string `json:"-"`
	Origin
	Commit string `json:"commit"`
	// Files holds a digest for each path in the repository, and for each server under FILE#NAME.
	Files map[string]string `json:"files"`
	// Approved holds the digests of the programs that the user has agreed to.
	Approved []string `json:"approved,omitempty"`
}

func lockPath(name string) string { return source.PacksDir + "/" + name + "/lock.json" }

// readLocks returns the packs of a repository, by name.
func readLocks(p *plan.Plan) ([]*Lock, error) {
	names, err := p.List(source.PacksDir)
	if err != nil {
		return nil, err
	}
	var locks []*Lock
	for _, name := range names {
		if !p.Exists(lockPath(name)) {
			continue
		}
		lock, err := readLock(p, name)
		if err != nil {
			return nil, err
		}
		locks = append(locks, lock)
	}
	return locks, nil
}

// named returns the pack of that name.
func named(locks []*Lock, name string) (*Lock, error) {
	names := make([]string, len(locks))
	for i, lock := range locks {
		if names[i] = lock.Name; strings.EqualFold(lock.Name, name) {
			return lock, nil
		}
	}
	if len(locks) == 0 {
		return nil, exitcode.New("unknown_pack", "this repository has no packs").
			WithHint(`add one with "agentrig pack add URL"`)
	}
	return nil, exitcode.Unknown("pack", name, names)
}

func readLock(p *plan.Plan, name string) (*Lock, error) {
	file := lockPath(name)
	text, err := p.Text(file)
	if err != nil {
		return nil, err
	}
	if len(text) > maxLockSize {
		return nil, textfile.TooLarge(file, maxLockSize)
	}
	lock := &Lock{Name: name}
	err = json.Unmarshal([]byte(text), lock)
	if lock.Version > lockVersion {
		return nil, plan.NewerFormat(file, lock.Version, lockVersion)
	}
	if err == nil {
		err = lock.validate()
	}
	if err != nil {
		return nil, exitcode.New("bad_lock", "%s: %w", file, err).
			WithHint(`restore it from git; after a merge conflict, take one side and run "agentrig pack update --force"`)
	}
	return lock, nil
}

// validate keeps a wrong line in a lock from ever removing a file that no pack could have brought.
func (l *Lock) validate() error {
	if l.Version == 0 || l.URL == "" || l.Commit == "" {
		return errors.New("it lacks a version, a url or a commit")
	}
	for key := range l.Files {
		if unitOf(l.Name, key) == "" {
			return errors.New("no pack can hold " + key)
		}
	}
	return nil
}

func (l *Lock) stage(p *plan.Plan) error {
	data, _ := json.MarshalIndent(l, "", "  ") // strings always encode
	return p.WriteText(plan.Change{Path: lockPath(l.Name), Phase: plan.Record}, string(data)+"\n")
}

func (l *Lock) keys() []string { return slices.Sorted(maps.Keys(l.Files)) }

// Short returns as much of a commit as people read.
func Short(commit string) string { return commit[:min(len(commit), 12)] }

// digest identifies content whatever line endings git checks it out with, and without the lines that compile adds.
func digest(data []byte) string {
	return manifest.Bytes(compile.WithoutPolicy(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))))
}
