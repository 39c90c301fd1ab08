package importer

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// laterDir has a file for each import after the first, so that two branches which import do not conflict.
const laterDir = ".agentrig/imports"

func laterRecords(p *plan.Plan) []string {
	files, _ := p.Walk(laterDir) // as many as can be found
	return slices.DeleteFunc(files, func(name string) bool { return path.Ext(name) != ".json" })
}

// loadOrigins returns the first record, with the later ones that this clone can undo whole.
// A squash drops the only commit that had a file which one branch both added and imported.
func loadOrigins(ctx context.Context, p *plan.Plan) (originRecord, error) {
	all, err := loadOrigin(p, originPath)
	if err != nil || all.Files == nil {
		return all, err
	}
	for _, file := range laterRecords(p) {
		later, err := loadOrigin(p, file)
		if err != nil {
			return all, err
		}
		if slices.ContainsFunc(slices.Collect(maps.Keys(later.Files)), func(name string) bool {
			e, known := later.Files[name], all.Files[name]
			if e.Object == "" {
				return false
			}
			_, err := git.CheckedOut(ctx, p.Root(), name, git.Tracked{Mode: e.Mode, Object: e.Object})
			return err != nil || known != originEntry{} && known.Object != e.Object
		}) {
			continue
		}
		for name, e := range later.Files {
			if known, ok := all.Files[name]; ok {
				known.After = known.After.Or(e.After)
				e = known
			}
			all.Files[name] = e
		}
	}
	return all, nil
}

// recordLater records the moves of a later import that can be undone without losing a line:
// those of committed files into a new source, or into an AGENTS.md that holds nothing but imported text.
func recordLater(ctx context.Context, p *plan.Plan, items []Item) error {
	if !slices.ContainsFunc(items, func(item Item) bool { return !item.Edit }) {
		return nil
	}
	known, err := loadOrigins(ctx, p)
	if err != nil {
		return err
	}
	head, changes := git.Head(ctx, p.Root()), p.Changes()
	r := originRecord{Commit: head.Commit, Files: map[string]originEntry{}}
	byPlace := map[string][]Item{}
	for _, item := range items {
		byPlace[item.To] = append(byPlace[item.To], item)
	}
	isWhole := true
	for to, group := range byPlace {
		entries, ok := known.moveEntries(p, head, changes, to, group)
		if ok && !slices.Contains(slices.Collect(maps.Values(p.Ignored(ctx, slices.Collect(maps.Keys(entries))))), true) {
			maps.Copy(r.Files, entries)
		} else {
			isWhole = false
		}
	}
	if len(r.Files) == 0 {
		return nil
	}
	st, err := state.Load(p)
	if err != nil {
		return err
	}
	for _, change := range changes { // what took the place of a file under another name
		if isWhole && change.Action == plan.Create && st.Outputs[change.Path] != "" && outlastsUninstall(st, change) {
			r.Files[change.Path] = originEntryOf(p, change.Path, git.Tracked{})
		}
	}
	data := []byte(r.text())
	id, _, _ := strings.Cut(string(state.FingerprintOf("", data)), ":")
	return p.Write(plan.Change{
		Path: laterDir + "/" + id + ".json", Phase: plan.Record, Data: data, Reason: "what uninstall --restore needs",
	})
}

// moveEntries returns the entries that undo the import of some items into one place, if there are any.
func (r originRecord) moveEntries(p *plan.Plan, head git.Snapshot, changes []plan.Change, to string, items []Item,
) (map[string]originEntry, bool) {
	if slices.ContainsFunc(items, func(item Item) bool { return item.Edit || strings.Contains(item.From, "#") }) {
		return nil, false
	}
	entries, moved := map[string]originEntry{}, false
	for _, change := range changes {
		earlier, recorded := r.Files[change.Path]
		was := head.Files[change.Path]
		switch {
		case slices.ContainsFunc(items, func(item Item) bool { return within(change.Path, item.From) }):
			if recorded || was.Object == "" || was.Modified {
				return nil, false
			}
			entries[change.Path], moved = originEntryOf(p, change.Path, was), true
		case !within(change.Path, to):
		case change.Action == plan.Create && !recorded,
			change.Path == source.InstructionsFile && recorded && !earlier.isEdited(change.Path, change.Before()):
			entries[change.Path] = originEntryOf(p, change.Path, git.Tracked{})
		default:
			return nil, false
		}
	}
	return entries, moved
}
