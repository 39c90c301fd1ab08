package origin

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

// Move is a file, a folder or a part of a file whose text went into a source.
type Move struct{ From, To string }

// Record stages the record of a plan that sets agentrig up. It does nothing later on, or without a commit.
func Record(ctx context.Context, p *plan.Plan, moves []Move) error {
	if p.IsPersonal() || p.Exists(Path) || !p.IsStaged(state.Path) && len(moves) == 0 {
		return nil
	}
	head := git.Head(ctx, p.Root())
	if head.Commit == "" || head.Files[state.Path].Object != "" {
		return nil
	}
	st, err := state.Load(p)
	if err != nil {
		return err
	}
	r := record{Commit: head.Commit, Files: map[string]entry{}}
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
		r.Files[change.Path] = entryOf(p, change.Path, was)
	}
	for name := range st.Outputs { // a file that was already as compile wants it
		if was := head.Files[name]; was.Object != "" && !was.Modified && r.Files[name] == (entry{}) {
			r.Files[name] = entryOf(p, name, was)
		}
	}
	r.markUncommitted(uncommitted, moves)
	for name := range p.Ignored(ctx, slices.Collect(maps.Keys(r.Files))) {
		delete(r.Files, name) // even its name may be personal
	}
	if len(r.Files) == 0 {
		return nil
	}
	return p.Write(plan.Change{
		Path: Path, Phase: plan.Record, Data: []byte(r.text()), Reason: "what uninstall --restore needs",
	})
}

// outlastsUninstall reports whether a new file is one that a plain uninstall may leave.
func outlastsUninstall(st *state.State, change plan.Change) bool {
	if st.Outputs[change.Path] != "" {
		return slices.Contains(st.Adopted, change.Path)
	}
	return !st.Templates[change.Path].Covers(change.Path, change.Data)
}

func entryOf(p *plan.Plan, name string, was git.Tracked) entry {
	e := entry{Mode: was.Mode, Object: was.Object}
	if file, _ := p.Read(name); file.Exists && source.IsPlainName(name) { // what cannot be read counts as gone
		e.After = state.FingerprintOf(name, ownText(file.Data))
	}
	return e
}

// markUncommitted marks the files, and the sources that their text went into.
func (r record) markUncommitted(files []string, moves []Move) {
	within := func(name, place string) bool { return name == place || strings.HasPrefix(name, place+"/") }
	places := slices.Clone(files)
	for _, move := range moves {
		from, _, _ := strings.Cut(move.From, "#")
		if slices.ContainsFunc(files, func(name string) bool { return within(name, from) }) {
			places = append(places, move.To)
		}
	}
	for name := range r.Files {
		if slices.ContainsFunc(places, func(place string) bool { return within(name, place) }) {
			r.Files[name] = entry{Uncommitted: true}
		}
	}
}
