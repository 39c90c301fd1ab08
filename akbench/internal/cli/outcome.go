package cli

import (
	"cmp"
	"fmt"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// printOutcome shows how a run ended, and where its files are.
func printOutcome(out *output.Console, run *record.Run, dir string) {
	switch {
	case run.Evaluation != nil:
		printEvaluation(out, *run.Evaluation)
	case run.State == record.Completed:
		out.Printf("%s  not graded\n", output.Green(string(run.State)))
	default:
		out.Printf("%s  %s\n", output.Red(string(run.State)), run.Error)
	}
	if run.LateEvaluation != nil {
		out.Printf("\nIts work when the time was up:\n")
		printEvaluation(out, *run.LateEvaluation)
	}
	seen := run.Observations
	var table output.Table
	table.Add("run", run.UID)
	table.Add("agent", analysis.Name(run.AgentID, run.Control)+" "+run.AgentVersion+" "+seen.ObservedModel)
	table.Add("time", metrics.Format("seconds", &run.Timings.AgentSeconds))
	if usage := seen.TokenUsage; usage != nil {
		table.Add("tokens",
			fmt.Sprintf("%d in, of which %d cached; %d out", usage.Prompt(), usage.CacheRead, usage.Completion()))
	}
	if seen.Cost.USD != nil {
		table.Add("cost", metrics.Format("usd", seen.Cost.USD))
	} else {
		table.Add("cost", "unknown: "+seen.Cost.Reason)
	}
	if seen.ModelCallCount != nil {
		table.Add("runtime", fmt.Sprintf("%s; %s", run.RuntimeID, output.Count(*seen.ModelCallCount, "model call")))
	}
	if seen.ModelFallback != "" {
		table.Add("fallback", output.Yellow(seen.ModelFallback))
	}
	table.Add("sandbox", fmt.Sprintf("%s; network: %s", run.Sandbox, run.Network))
	if image := run.Manifest.Environment.Image; image != nil {
		table.Add("image", cmp.Or(image.RepoDigest, image.Digest))
	}
	if run.NetworkWithheld {
		table.Add("withheld", "the network that the task declares; --task-network gives it to the agent")
	}
	for _, host := range run.RefusedHosts {
		table.Add("refused", host)
	}
	for _, path := range run.LeftOut {
		table.Add("left out", path+", which git ignores")
	}
	for _, p := range run.Plugins {
		table.Add("plugin", p.ID+"@"+p.Version)
		addEvidence(&table, p.Installed, p.Loaded, p.Used)
	}
	if m := run.Memory; m != nil {
		table.Add("memory",
			fmt.Sprintf("%s; %s changed, %d bytes in the store", m.Arm, output.Count(m.Writes, "file"), m.SizeBytes))
	}
	if run.WorkspacePath != "" {
		table.Add("workspace", run.WorkspacePath)
	}
	table.Add("files", dir)
	out.Printf("\n")
	out.Table(&table)
}

// addEvidence adds a row for each of a plugin's three states.
func addEvidence(table *output.Table, installed, loaded, used record.Evidence) {
	table.Add("  installed", fmt.Sprintf("%s: %s", installed.Answer, installed.Detail))
	table.Add("  loaded", fmt.Sprintf("%s: %s", loaded.Answer, loaded.Detail))
	table.Add("  used", fmt.Sprintf("%s: %s", used.Answer, used.Detail))
}
