package report

import (
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// facts is a definition list that skips what is empty.
type facts struct{ strings.Builder }

func (f *facts) add(term string, parts ...string) {
	if parts = slices.DeleteFunc(parts, func(p string) bool { return p == "" }); len(parts) > 0 {
		f.WriteString("<dt>" + escape(term) + "</dt><dd>" +
			escape(output.CleanLine(strings.Join(parts, " · "))) + "</dd>")
	}
}

// factsHTML gives a run's conditions, evidence and provenance.
func factsHTML(run history.Run) template.HTML {
	var f facts
	seen := run.Observations
	f.add("Run", run.UID, run.StartedAt.UTC().Format(time.DateTime+" MST"), run.Worker)
	f.add("Agent", run.AgentID, run.AgentVersion, settings(run.AgentParameters))
	f.add("Model asked for", run.RequestedModel)
	f.add("Model seen", seen.ObservedModel)
	f.add("Runtime", run.RuntimeID)
	if config := run.RuntimeConfig; config != nil {
		f.add("Asked of it", settings(config.Requested))
		f.add("Read from it", settings(config.Effective), config.Status)
	}
	f.add("Sandbox", run.Sandbox)
	f.add("Network", string(run.Network))
	f.add("Refused hosts", slices.Clone(run.RefusedHosts)...)
	if u := seen.TokenUsage; u != nil {
		f.add("Tokens", fmt.Sprintf("%d input · %d cache read · %d cache write · %d output · %d reasoning", u.Input,
			u.CacheRead, u.CacheWrite, u.Output, u.Reasoning))
	}
	if seen.ModelCallCount != nil {
		f.add("Metered", output.Count(*seen.ModelCallCount, "model call"), output.Count(seen.ModelErrorCount, "error"),
			metrics.Format("seconds", seen.ActiveSeconds))
	}
	f.add("Cost", strings.ReplaceAll(string(seen.Cost.Source), "_", " "), seen.Cost.Reason)
	f.add("Tools", settings(seen.ToolNames))
	for _, p := range run.Plugins {
		f.add("Plugin "+p.ID, evidence("installed", p.Installed), evidence("loaded", p.Loaded), evidence("used", p.Used))
	}
	if m := run.Memory; m != nil {
		f.add("Memory", string(m.Arm), m.ScenarioType, output.Count(m.Writes, "write"), textfile.Size(m.SizeBytes))
	}
	if n := len(run.Regrades); n > 0 {
		f.add("Regraded", output.Count(n, "time"), "last with task "+run.Regrades[n-1].TaskDigest)
	}
	f.add("Task", run.TaskUID, run.Manifest.Task.Digest)
	f.add("Commit", run.Manifest.Repository.Commit)
	f.add("Manifest", run.ManifestDigest)
	for _, a := range run.Artifacts {
		f.add(a.Path, textfile.Size(a.Size), a.Checksum)
	}
	return template.HTML(f.String())
}

func evidence(state string, e record.Evidence) string {
	if e.Detail == "" {
		return fmt.Sprintf("%s: %s", state, e.Answer)
	}
	return fmt.Sprintf("%s: %s (%s)", state, e.Answer, e.Detail)
}

// settings spells a map as "a=1, b=2".
func settings[V any](values map[string]V) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, fmt.Sprintf("%s=%v", name, values[name]))
	}
	return strings.Join(pairs, ", ")
}
