package report

import (
	"html/template"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
)

// versionView is one version of a plugin, with what sets it apart from the baseline's.
type versionView struct {
	history.Version
	Changes template.HTML
}

func versionViews(versions []history.Version) []versionView {
	views := make([]versionView, len(versions))
	for i, v := range versions {
		views[i] = versionView{v, diffHTML(clip(v.Diff, 2*maxDiff))}
	}
	return views
}

// Origin says where the version was taken from.
func (v versionView) Origin() string {
	switch {
	case v.Path == "":
		return "as each task's repository has it"
	case v.Ref == "":
		return v.Path + ", as it was on disk"
	}
	origin := v.Path + " at " + v.Ref + " (" + v.Commit[:min(len(v.Commit), 10)] + ")"
	if v.Absent {
		origin += ", which does not have the plugin"
	}
	return origin
}
