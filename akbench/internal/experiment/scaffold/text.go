package scaffold

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

func (d *Draft) title() string {
	if d.Title != "" {
		return d.Title
	}
	var names []string
	for _, a := range d.arms {
		names = append(names, strings.TrimSpace(a.agent+" "+a.model))
	}
	title := strings.Join(names, " vs ")
	if len(d.versions) > 0 {
		title += ": " + strings.Join(d.versions, " vs ")
	}
	if len(d.groups) > 0 {
		title += ": the parts of " + d.Ablate.Plugin
	}
	if len(d.plugins) > 0 {
		title += " with " + strings.Join(d.plugins, ", ")
	}
	return title
}

// text writes the experiment's file.
func (d *Draft) text() string {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	first := d.arms[0]
	agentsVary := slices.ContainsFunc(d.arms, func(a arm) bool { return a.agent != first.agent })
	modelsVary := slices.ContainsFunc(d.arms, func(a arm) bool { return a.model != first.model })

	line("id: %s", scalar(d.ID))
	line(`version: "1.0.0" # raise it after any change, once runs are stored`)
	line("title: %s", scalar(fmt.Sprintf("%.255s", d.title())))
	line("experiment:")
	if agentsVary {
		line("  type: agent_comparison")
	} else if modelsVary {
		line("  type: model_comparison")
	}
	if first.model != "" && !modelsVary {
		line("  agent: {id: %s, config: {model: %s}}", scalar(first.agent), scalar(first.model))
	} else {
		line("  agent: {id: %s}", scalar(first.agent))
	}
	if d.Runtime != "" {
		line("  execution: {mode: runtime, runtime: {id: %s}}", scalar(d.Runtime))
	}
	line("  dataset:")
	line("    filters: {%s} # categories, difficulties and task_ids narrow the tasks", d.filters())
	if c := d.chosen; c != nil {
		line("    chosen: {from: %d, by: %s} # their runs chose the task_ids", c.From, flowList(c.By))
	}
	if d.Sample > 0 {
		line("    sample: %d # drawn at random", d.Sample)
	}
	switch {
	case len(d.groups) > 0:
		d.writeParts(line)
		d.writeDecision(line)
	case len(d.candidates) > 0:
		d.writeCandidates(line)
		d.writeDecision(line)
	case agentsVary || modelsVary || len(d.plugins)+len(d.versions) > 0:
		d.writeFactors(line, agentsVary, modelsVary)
		d.writeDecision(line)
	}
	if len(d.Checks) > 0 {
		line("  evaluation:")
		line("    checks: %s # judged on every run, with no say in its verdict", flowList(d.Checks))
	}
	line("  execution_policy:")
	line("    repetitions: %d # more tasks sharpen a verdict more than repetitions do", d.Repetitions)
	line("    concurrency: %d", d.Concurrency)
	line("    timeout_seconds: %s # a run that takes longer counts as a failure",
		strconv.FormatFloat(d.TimeoutSeconds, 'f', -1, 64))
	return b.String()
}

func (d *Draft) margin() float64 {
	switch {
	case d.Margin != nil:
		return *d.Margin
	case len(d.Compare)+len(d.groups) > 0:
		return experiment.DefaultMargin
	default:
		return 0
	}
}

func (d *Draft) writeDecision(line func(string, ...any)) {
	line("  decision:")
	// An ablation would seldom stop, with so many questions open, yet would pay for its looks.
	line("    stop_early: %t # true ends it once the answer is in, or none will come", !d.Full && len(d.groups) == 0)
	if margin := d.margin(); margin != 0 {
		line("    margin_points: %s # the loss in success to rule out", strconv.FormatFloat(margin, 'f', -1, 64))
	}
	if d.SealedUse > 0 {
		line("    sealed_use: %d # each test on these tasks after the first halves the level", d.SealedUse)
	}
}

func (d *Draft) filters() string {
	var difficulties, filters []string
	for _, difficulty := range d.Filters.Difficulties {
		difficulties = append(difficulties, string(difficulty))
	}
	for i, values := range [][]string{d.Filters.Categories, difficulties, d.Filters.TaskIDs} {
		if len(values) > 0 {
			filters = append(filters, []string{"categories", "difficulties", "task_ids"}[i]+": "+flowList(values))
		}
	}
	return strings.Join(filters, ", ")
}

func (d *Draft) writeFactors(line func(string, ...any), agentsVary, modelsVary bool) {
	var agents, models, baseline []string
	for _, a := range d.arms {
		agents, models = append(agents, a.agent), append(models, a.model)
	}
	line("  factors:")
	line("    dimensions:")
	dimension := func(id string, values []string) {
		line("      - {id: %s, values: %s}", id, flowList(experiment.Distinct(values)))
		baseline = append(baseline, id+": "+scalar(values[0]))
	}
	if agentsVary {
		dimension("agent", agents)
	}
	if modelsVary {
		dimension("model", models)
	}
	if len(d.versions) > 0 {
		line("      - {id: %s, plugins: %s} # one of them in each variant", d.versionFactor, flowList(d.versions))
		baseline = append(baseline, d.versionFactor+": "+scalar(d.versions[0]))
	}
	for _, id := range d.plugins {
		line("      - {id: %s, values: [false, true]} # a plugin, off and on", scalar(id))
		baseline = append(baseline, scalar(id)+": false")
	}
	line("    baseline: {%s} # what the other variants are compared with", strings.Join(baseline, ", "))
	if agentsVary && modelsVary {
		line("    strategy: custom_matrix # each agent runs only with its own model")
		line("    combinations:")
		for _, r := range d.combinations() {
			line("      - {%s}", r)
		}
	}
}

// combinations crosses the arms with the versions and the plugins' settings.
func (d *Draft) combinations() (rows []string) {
	for _, a := range d.arms {
		rows = append(rows, "agent: "+scalar(a.agent)+", model: "+scalar(a.model))
	}
	cross := func(id string, values ...string) {
		var crossed []string
		for _, r := range rows[:min(len(rows), experiment.MaxVariants)] { // the plan refuses more
			for _, value := range values {
				crossed = append(crossed, r+", "+scalar(id)+": "+value)
			}
		}
		rows = crossed
	}
	if len(d.versions) > 0 {
		cross(d.versionFactor, scalars(d.versions)...)
	}
	for _, id := range d.plugins {
		cross(id, "false", "true")
	}
	return rows
}

func flowList(values []string) string { return "[" + strings.Join(scalars(values), ", ") + "]" }

func scalars(values []string) []string {
	spelled := make([]string, len(values))
	for i, value := range values {
		spelled[i] = scalar(value)
	}
	return spelled
}

// scalar spells a text in YAML, with quotes only where it needs them. An empty one is null.
func scalar(text string) string {
	if text == "" {
		return "null"
	}
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./ "
	if strings.Trim(text, plain) == "" && text[0] != '-' { // outside brackets, a dash would open a list
		if node, err := yamlfile.ParseOne("", "["+text+"]"); err == nil && len(node.Items()) == 1 &&
			node.Items()[0].Value() == text {
			return text
		}
	}
	return strconv.Quote(text)
}
