package pack

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// Status is how a pack stands in a repository.
type Status struct {
	Name string `json:"name"`
	Origin
	Commit string `json:"commit"`
	// Items names what it brought, such as "rule security".
	Items []string `json:"items"`
	// Edited lists its files and servers that have changed or are gone.
	Edited []string `json:"edited"`
}

// List returns the status of each pack. It needs no network.
func List(ctx context.Context, p *plan.Plan) ([]Status, error) {
	locks, err := readLocks(p)
	if err != nil {
		return nil, err
	}
	statuses := make([]Status, len(locks))
	for i, lock := range locks {
		edited, missing, err := newCopies(p).compare(ctx, lock)
		if err != nil {
			return nil, err
		}
		var units []string
		for key := range lock.Files {
			units = append(units, unitOf(lock.Name, key))
		}
		slices.Sort(units)
		statuses[i] = Status{lock.Name, lock.Origin, lock.Commit, slices.Compact(units), append(edited, missing...)}
	}
	return statuses, nil
}

// Check fails if a file of a pack is not as its lock has it.
func Check(ctx context.Context, p *plan.Plan) error {
	statuses, err := List(ctx, p)
	if err != nil {
		return err
	}
	return editedError(statuses)
}

// NoteEdits is Check for a compile that goes ahead. It looks only if there is something to compile anew.
func NoteEdits(ctx context.Context, p *plan.Plan) {
	if !p.Exists(source.PacksDir) || len(p.Changes()) == 0 {
		return
	}
	statuses, _ := List(ctx, p) // a broken lock does not stand in the way of a compile
	for _, status := range statuses {
		for _, key := range status.Edited {
			p.Note(plan.Note{
				Path: key, Message: "belongs to the pack " + status.Name + ", so --check fails on this edit",
			})
		}
	}
}

func editedError(statuses []Status) error {
	var lines []string
	for _, status := range statuses {
		for _, key := range status.Edited {
			lines = append(lines, key+" belongs to the pack "+status.Name+", and has been edited or removed")
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return exitcode.New("pack_edited", "%s", strings.Join(lines, "\n  ")).
		WithHint(`make the change in the pack; "agentrig pack update --force" restores the file, ` +
			`and --keep-edits makes an edited one your own`)
}

// Summary counts the pack's items by kind.
func (s Status) Summary() string {
	counts := map[string]int{}
	for _, item := range s.Items {
		kind, _, _ := strings.Cut(item, " ")
		counts[kind]++
	}
	var parts []string
	for _, kind := range []string{"rule", "skill", "command", "role", "server", "script"} {
		if counts[kind] > 0 {
			parts = append(parts, output.Count(counts[kind], kind))
		}
	}
	if counts["guards"] > 0 {
		parts = append(parts, "guards")
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing that the repository does not have")
}
