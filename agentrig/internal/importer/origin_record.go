package importer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// RecordOrigin stages the record of a plan that sets agentrig up. It comes after all else.
// It does nothing without a commit.
func RecordOrigin(ctx context.Context, p *plan.Plan, items []Item) error {
	if p.IsPersonal() || !p.IsStaged(state.Path) && len(items) == 0 {
		return nil
	}
	if p.Exists(originPath) {
		return recordLater(ctx, p, items)
	}
	head := git.Head(ctx, p.Root())
	if head.Commit == "" || head.Files[state.Path].Object != "" {
		return nil
	}
	st, err := state.Load(p)
	if err != nil {
		return err
	}
	r := originRecord{Commit: head.Commit, Files: map[string]originEntry{}}
	var uncommitted []string
	for _, change := range p.Changes() {
		was := head.Files[change.Path]
		if change.Action != plan.Create && !change.Derived && (was.Object == "" || was.Modified) {
			uncommitted = append(uncommitted, change.Path)
		}
		if change.Action == plan.Create && !outlastsUninstall(st, change) || change.Phase == plan.Record {
			continue
		}
		if change.Action == plan.Create {
			was = git.Tracked{} // it may have been deleted on purpose
		}
		r.Files[change.Path] = originEntryOf(p, change.Path, was)
	}
	for name := range st.Outputs { // a file that was already as compile wants it
		if was := head.Files[name]; was.Object != "" && !was.Modified && r.Files[name] == (originEntry{}) {
			r.Files[name] = originEntryOf(p, name, was)
		}
	}
	r.markUncommitted(uncommitted, items)
	for name := range p.Ignored(ctx, slices.Collect(maps.Keys(r.Files))) {
		delete(r.Files, name) // even its name may be personal
	}
	if len(r.Files) == 0 {
		return nil
	}
	return p.Write(plan.Change{
		Path: originPath, Phase: plan.Record, Data: []byte(r.text()), Reason: "what uninstall --restore needs",
	})
}

// outlastsUninstall reports whether a new file is one that a plain uninstall may leave.
func outlastsUninstall(st *state.State, change plan.Change) bool {
	if st.Outputs[change.Path] != "" {
		return slices.Contains(st.Adopted, change.Path)
	}
	return !st.Templates[change.Path].Covers(change.Path, change.Data)
}

func originEntryOf(p *plan.Plan, name string, was git.Tracked) originEntry {
	e := originEntry{Mode: was.Mode, Object: was.Object}
	if file, _ := p.Read(name); file.Exists && source.IsPlainName(name) { // what cannot be read counts as gone
		e.After = state.FingerprintOf(name, ownText(file.Data))
	}
	return e
}

// markUncommitted marks the files, and the sources that their text went into.
func (r originRecord) markUncommitted(files []string, items []Item) {
	places := slices.Clone(files)
	for _, item := range items {
		from, _, _ := strings.Cut(item.From, "#")
		if slices.ContainsFunc(files, func(name string) bool { return within(name, from) }) {
			places = append(places, item.To)
		}
	}
	for name := range r.Files {
		if slices.ContainsFunc(places, func(place string) bool { return within(name, place) }) {
			r.Files[name] = originEntry{Uncommitted: true}
		}
	}
}

func within(name, place string) bool { return name == place || strings.HasPrefix(name, place+"/") }
