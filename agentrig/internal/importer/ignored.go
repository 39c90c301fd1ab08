package importer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

const personalNote = `not imported, because git ignores it and it may be personal; ` +
	`"agentrig import --include-ignored" takes it`

// destination returns the source that a file would be imported into.
type destination func(name string) string

// withoutIgnored drops the files that git ignores where they are and would not in the sources, or the
// other way round. The first would publish them, and the second take them out of the repository.
func (m *importer) withoutIgnored(files []found, to destination) []found {
	sourceOf := func(file found) string {
		if file.edited != nil {
			return file.edited.Source
		}
		return to(file.path)
	}
	var paths []string
	for _, file := range files {
		paths = append(paths, file.path, sourceOf(file))
	}
	private := m.private(paths...)
	return slices.DeleteFunc(files, func(file found) bool { return !m.admits(file.path, sourceOf(file), private) })
}

// mayMove is withoutIgnored for one file, whose source turns out to be another than the usual one.
func (m *importer) mayMove(from, to string) bool { return m.admits(from, to, m.private(from, to)) }

func (m *importer) private(paths ...string) map[string]bool {
	return m.build.Sources.Config.Private(m.ctx, m.p, paths...)
}

// admits reports whether text may go from one file into another, and says why if not.
func (m *importer) admits(from, to string, private map[string]bool) bool {
	switch {
	case private[from] == private[to]:
		return true
	case m.options.IncludeIgnored:
		if private[to] && !m.p.Exists(to) {
			m.shared = append(m.shared, to)
		}
		return true
	case private[from]:
		m.note(from, personalNote)
	default:
		m.noteIgnoredSource(from, to)
	}
	return false
}

// saveShared lists under include_ignored the ignored sources that were made of shared files,
// so that compile goes on writing those files. A source that had private text before stays private.
func (m *importer) saveShared() error {
	var patterns []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(m.shared))) {
		if m.p.IsStaged(name) {
			patterns = append(patterns, glob.Escape(name))
		}
	}
	if len(patterns) == 0 {
		return nil
	}
	patterns = slices.Concat(m.build.Sources.Config.IncludeIgnored, patterns)
	for i, pattern := range patterns {
		patterns[i] = strconv.Quote(pattern)
	}
	text, err := m.p.Text(m.p.AsSpelled(source.ConfigFile))
	if err != nil {
		return err
	}
	return source.StageSetting(m.p, text, "include_ignored", patterns)
}

func (m *importer) noteIgnoredSource(name, to string) {
	// Naming only the folder lets the files that go to it share one note.
	steps := strings.SplitN(to, "/", 3)
	m.note(name,
		fmt.Sprintf(
			`not imported, because git would ignore it in %s, and a clone would lack it; stop ignoring that, or run "agentrig import --include-ignored"`,
			strings.Join(steps[:min(len(steps), 2)], "/")))
}
