package plan

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// ArchiveDir holds the files that were merged into others, and the backups of private ones. Git ignores it.
const ArchiveDir = ".agentrig/backup"

// Keep says whether a file's present content is saved before a change, and where.
type Keep int

// The places for a backup.
const (
	Nowhere  Keep = iota
	Archived      // under ArchiveDir: its text lives on in another file
	Beside        // at PATH.bak, unless it is private: its text is given up
)

// nameBackups fills in where the changes save their files. A backup goes beside its
// file only if that gives git nothing to stage which it ignored, and no second copy of a secret.
func (p *Plan) nameBackups(changes []Change) {
	var beside []*Change
	var paths []string
	for i := range changes {
		switch change := &changes[i]; {
		case change.Keep == Nowhere || !change.Before().Exists:
		case change.Keep == Archived || holdsSecret(change.Before().Data):
			change.Backup = p.backupName(*change, ArchiveDir)
		default:
			change.Backup = p.backupName(*change, ".")
			beside, paths = append(beside, change), append(paths, change.Path)
		}
	}
	// Listing the changes cannot fail or be interrupted. If git gives no answer, the archive is the safe place.
	ignored, err := git.Ignored(context.Background(), p.root, paths)
	slices.Sort(ignored)
	for _, change := range beside {
		if _, isIgnored := slices.BinarySearch(ignored, change.Path); isIgnored || err != nil {
			change.Backup = p.backupName(*change, ArchiveDir)
		}
	}
}

func holdsSecret(data []byte) bool {
	return slices.ContainsFunc(redact.New(nil).Find(data), func(m redact.Match) bool { return m.Certain })
}

// backupName returns the first of PATH.bak, PATH.bak.2 and so on below dir that is free or already holds the file.
func (p *Plan) backupName(change Change, dir string) string {
	before, first := change.Before(), path.Join(dir, change.Path+".bak")
	for name, n := first, 2; ; name, n = first+"."+strconv.Itoa(n), n+1 {
		found, err := p.find(name, false)
		if err != nil || found.kind == Missing {
			return name // Apply reports a place that cannot be reached
		}
		if earlier, err := p.onDisk(found); err == nil && earlier.Exists && bytes.Equal(earlier.Data, before.Data) {
			return name
		}
	}
}

// IsBackup reports whether a file's name is that of a backup.
func IsBackup(name string) bool {
	return strings.HasSuffix(name, ".bak") || strings.HasSuffix(strings.TrimRight(name, "0123456789"), ".bak.")
}

// backups returns the writes that save what changes will replace.
func (p *Plan) backups(changes []Change) ([]write, error) {
	var writes []write
	add := func(name string, file File) error {
		found, err := p.find(name, false)
		if err == nil && found.kind == Missing {
			found.kind = Regular
			writes = append(writes, write{path: found.path, data: file.Data, swap: safefile.Swap{
				Perm: file.perm, Unmasked: true, Durable: true, Suffix: tempSuffix,
			}})
		}
		return err
	}
	for _, change := range changes {
		if change.Backup == "" {
			continue
		}
		if strings.HasPrefix(change.Backup, ArchiveDir+"/") {
			if err := add(ArchiveDir+"/.gitignore", File{Data: []byte("*\n"), perm: 0o644}); err != nil {
				return nil, err
			}
		}
		if err := add(change.Backup, change.Before()); err != nil {
			return nil, err
		}
	}
	return writes, nil
}
