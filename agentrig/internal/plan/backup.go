package plan

import (
	"bytes"
	"path"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/safefile"
)

// ArchiveDir holds the files that were merged into others. Git ignores it.
const ArchiveDir = ".agentrig/backup"

// Keep says whether a file's present content is saved before a change, and where.
type Keep int

// The places for a backup.
const (
	Nowhere  Keep = iota
	Archived      // under ArchiveDir: its text lives on in another file
	Beside        // at PATH.bak: its text is given up
)

// backupName returns the first of PATH.bak, PATH.bak.2 and so on that is free or already holds the file.
func (p *Plan) backupName(change Change) string {
	before := change.Before()
	if change.Keep == Nowhere || !before.Exists {
		return ""
	}
	first := change.Path + ".bak"
	if change.Keep == Archived {
		first = path.Join(ArchiveDir, first)
	}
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
			writes = append(writes, write{path: found.path, data: file.Data, swap: safefile.Swap{Perm: file.perm, Unmasked: true, Durable: true, Suffix: tempSuffix}})
		}
		return err
	}
	for _, change := range changes {
		if change.Backup == "" {
			continue
		}
		if change.Keep == Archived {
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
