package scaffold

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// A Candidate is a variant that has one version of a plugin, and some other plugins beside it.
type Candidate struct {
	// Name is what the version is called. Candidates with the same version share the first one's.
	Name string
	// Type and Path are the version's. Without a path, the candidate has none.
	Type, Path string
	// With holds the ids of declared plugins.
	With []string
}

type candidate struct {
	version string
	with    []string
}

func (d *Draft) addCandidates() error {
	for _, c := range d.Candidates {
		added := candidate{with: c.With}
		if c.Path != "" {
			declared, err := d.declare(pluginArgument{kind: c.Type, path: c.Path}, c.Name)
			if err != nil {
				return err
			}
			added.version = declared.ID
		}
		d.candidates = append(d.candidates, added)
	}
	return nil
}

// SavePlugins writes the descriptors that [Compose] made to a folder of descriptors other
// than the project's. Workers are sent files, so they can only then run the draft.
func (d *Draft) SavePlugins(descriptors string) error {
	dir := filepath.Join(descriptors, descriptor.KindPlugin.Folder())
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, p := range d.registry.Plugins.All() {
		if text, unwritten := d.files[p.File]; unwritten {
			p.File = filepath.Join(dir, filepath.Base(p.File))
			if err := safefile.Write(p.File, []byte(text), 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeCandidates lists a row for each candidate. The versions are one factor, unless some candidate has none.
func (d *Draft) writeCandidates(line func(string, ...any)) {
	var versions, switches []string
	for _, c := range d.candidates {
		versions, switches = append(versions, c.version), append(switches, c.with...)
	}
	if versions = experiment.Distinct(versions); slices.Contains(versions, "") || len(versions) == 1 {
		switches, versions = append(slices.DeleteFunc(versions, func(id string) bool { return id == "" }), switches...), nil
	}
	switches = experiment.Distinct(switches)
	factor := "version"
	for slices.Contains(switches, factor) {
		factor += "-of-the-text"
	}

	var rows []string
	for _, c := range d.candidates {
		var values []string
		if versions != nil {
			values = append(values, factor+": "+scalar(c.version))
		}
		for _, id := range switches {
			values = append(values, fmt.Sprint(scalar(id), ": ", id == c.version || slices.Contains(c.with, id)))
		}
		rows = append(rows, strings.Join(values, ", "))
	}
	line("  factors:")
	line("    strategy: custom_matrix")
	line("    dimensions:")
	if versions != nil {
		line("      - {id: %s, plugins: %s}", factor, flowList(versions))
	}
	for _, id := range switches {
		line("      - {id: %s, values: [false, true]}", scalar(id))
	}
	line("    baseline: {%s}", rows[0])
	line("    combinations:")
	for _, row := range rows {
		line("      - {%s}", row)
	}
}
