package report

import (
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// toRoot leads from an experiment's or task's page to the site's folder.
const toRoot = "../../"

// links knows which other pages a page can lead to. For one that stands alone, there are none.
type links struct {
	exists func(href string) bool
}

// wholeSite is for pages that are written together with all the others.
func wholeSite() links { return links{func(string) bool { return true }} }

// existingLinks is for a page that is written on its own, among those that are already there.
func (s *Site) existingLinks() links {
	return links{func(href string) bool { return fspath.Exists(s.file(href)) }}
}

func (l links) to(href string) string {
	if l.exists == nil || !l.exists(href) {
		return ""
	}
	return toRoot + href
}

// IndexHref leads to the index, or is empty.
func (l links) IndexHref() string { return l.to(indexFile) }

// TaskHref leads to a task's page, or is empty.
func (l links) TaskHref(uid string) string { return l.to(pageOf(tasksDir, uid)) }

// ExperimentHref leads to an experiment's page, or is empty.
func (l links) ExperimentHref(uid string) string { return l.to(pageOf(experimentsDir, uid)) }

// rowID identifies a task's row in the grid of runs.
func rowID(taskUID string) string { return "task-" + manifest.Name(taskUID)[:10] }
