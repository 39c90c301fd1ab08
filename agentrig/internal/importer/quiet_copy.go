package importer

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// worthMoving is the size below which a text that loads twice costs less than a copy in an unusual place.
const worthMoving = textfile.KiB

// chooseQuietCopies records that a copy of AGENTS.md goes to its agent's quiet place: where the repository had it
// there, or where another agent would load it a second time, as Cursor does CLAUDE.md.
// An import in place of the copy is no cure, since Claude Code drops it when started in a subfolder.
func chooseQuietCopies(ctx context.Context, p *plan.Plan) error {
	sources := source.Load(ctx, p) // the compile that follows reports any problem
	agents, _ := target.Configured(p, sources.Config.Targets)
	size := len(sources.Instructions)
	for _, rule := range sources.Rules {
		if rule.Activation == source.Always && rule.Targets == nil {
			size += len(rule.Body)
		}
	}
	at := slices.IndexFunc(agents, func(a *target.Target) bool { return a.QuietCopy != "" })
	if at < 0 || size < worthMoving {
		return nil
	}
	a := agents[at]
	st, err := state.Load(p)
	if err != nil || p.InRepository(a.Copy) || p.IsLink(a.Copy) || p.InRepository(a.QuietCopy) || isLinkedTo(p, a.Copy) {
		return err
	}
	wasAtRoot := slices.Contains(st.Adopted, a.Copy)
	wasQuiet := slices.Contains(st.Adopted, a.QuietCopy) && !wasAtRoot
	loadsTwice := slices.ContainsFunc(agents, func(other *target.Target) bool {
		reads := other.Instructions
		return other != a && !reads.DropsIdentical && slices.Contains(reads.Root[0], a.Copy)
	})
	ignored := p.Ignored(ctx, []string{a.Copy, a.QuietCopy})
	if !wasQuiet && (!loadsTwice || ignored[a.QuietCopy] && !ignored[a.Copy]) {
		return nil
	}
	if !wasQuiet && ignored[a.Copy] && !ignored[a.QuietCopy] {
		if !p.IsStaged(plan.IgnoreFile) { // only the takeover of a generator has shown that outputs are ignored
			return nil
		}
		text, _ := p.Text(plan.IgnoreFile) // it has just been written
		text = strings.TrimSuffix(text, "\n") + "\n/" + a.QuietCopy + "\n"
		if err := p.WriteText(plan.Change{Path: plan.IgnoreFile}, text); err != nil {
			return err
		}
	}
	if wasAtRoot {
		st.Adopted = append(st.Adopted, a.QuietCopy)
	}
	st.Outputs[a.QuietCopy] = state.FingerprintOf(a.QuietCopy, nil) // compile records what it writes
	return st.Save(p)
}

// isLinkedTo reports whether a page at the root has a link to a file there.
func isLinkedTo(p *plan.Plan, file string) bool {
	names, _ := p.List(".") // a root that cannot be listed has failed long before
	return slices.ContainsFunc(names, func(name string) bool {
		if path.Ext(name) != ".md" {
			return false
		}
		text, _ := p.Text(name) // what is not text has no links
		return strings.Contains(text, "]("+file) || strings.Contains(text, "](./"+file)
	})
}
