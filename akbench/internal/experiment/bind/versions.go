package bind

import (
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// maxVersionDiff is how much of the diff between two versions the history keeps.
const maxVersionDiff = 256 * textfile.KiB

// IdenticalVersions is the code of the finding that two versions do not differ.
const IdenticalVersions = "versions_identical"

// resolveVersions notes how each version of a plugin differs from the baseline's.
func (b *variantBuilder) resolveVersions() {
	baseline := b.Variants[slices.IndexFunc(b.Variants, func(v *Variant) bool { return v.Baseline })]
	for _, f := range b.FactorsThat(experiment.PicksPlugin) {
		first, _ := b.registry.Plugins.Find(fmt.Sprint(baseline.Values[f.ID])) // the variants have found them all
		found := false
		for _, value := range f.Values {
			d, _ := b.registry.Plugins.Find(fmt.Sprint(value))
			at := b.locate(d)
			version := history.Version{
				Factor: f.ID, Plugin: d.ID, Path: d.Path, Ref: d.Ref, Commit: at.Commit, Absent: at.Absent(),
			}
			// Without a path, a plugin is something else in each task.
			if d != first && !shipped(d) && !shipped(first) {
				version.Against, version.Diff = first.ID, b.diff(first, d)
			}
			b.Versions, found = append(b.Versions, version), found || !version.Absent
		}
		if !found {
			b.Fail(experiment.AtDimensions, "plugin_missing", "correct the path, or commit the files",
				"%s holds nothing for a plugin of type %s, at any of the revisions", first.Path, first.Type)
		}
	}
}

func shipped(d *descriptor.Plugin) bool {
	return d.Path == "" && len(d.Servers) == 0 && d.Memory == nil
}

func (b *variantBuilder) diff(from, to *descriptor.Plugin) string {
	changes, err := plugin.Changes(b.locate(from), b.locate(to))
	if !b.Failed(experiment.AtDimensions, "plugin_unreadable", err) && len(changes) == 0 {
		b.Warn(experiment.AtDimensions, IdenticalVersions, "a revision holds only what was committed",
			"%s and %s are the same", from.ID, to.ID)
	}
	var text []byte
	for i, change := range changes {
		patch := workspace.Diff{change}.Patch()
		if change.Binary() {
			patch = fmt.Appendf(nil, "diff --git a/%s b/%[1]s\nBinary files differ\n", change.Path)
		}
		if text = append(text, b.screen.Bytes(patch, nil)...); len(text) > maxVersionDiff {
			return fmt.Sprintf("%s\n[the rest of %s left out]\n", output.Clip(string(text), maxVersionDiff),
				output.Count(len(changes)-i, "file"))
		}
	}
	return string(text)
}

// locate finds each plugin's files once.
func (b *variantBuilder) locate(d *descriptor.Plugin) plugin.Location {
	if _, known := b.locations[d]; !known {
		at, err := plugin.Locate(b.project, d)
		b.Failed("plugins", "plugin_unreadable", err)
		b.locations[d] = at
	}
	return b.locations[d]
}

// Revisions returns the files of the plan's plugins that come from git, by the name under which workers look for them.
func (p *Plan) Revisions() map[string]string {
	tops := map[string]string{}
	for d, at := range p.locations {
		if d.Ref != "" && !at.Absent() {
			source, name := at.Upload()
			tops[name] = source
		}
	}
	return tops
}
