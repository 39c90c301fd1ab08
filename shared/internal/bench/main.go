//go:build unix

// Bench times the built tools beside their peers and baselines, and prints the
// tables of each tool's docs/reference/speed.md. scripts/bench runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// suite is a group of measurements that can be asked for by name.
type suite struct {
	name string
	run  func(*lab) error
}

var suites = []suite{
	{"rigmode", benchRigmode},
	{"rigmode-commands", surveyOf("rigmode")},
	{"akbench-commands", surveyOf("akbench")},
	{"akbench-runs", benchRuns},
	{"akbench-containers", benchContainers},
	{"akbench-trees", benchTrees},
	{"akbench-mining", benchMining},
	{"akbench-history", benchHistory},
	{"akbench-workers", benchWorkers},
	{"akbench-meter", benchMeter},
	{"agentrig", benchAgentrig},
	{"agentrig-usage", benchUsage},
	{"agentrig-commands", surveyOf("agentrig")},
}

var (
	scale        = flag.Int("scale", 1, "multiply both inputs of the -commands suites by `N`")
	surveyRounds = flag.Int("rounds", growthRounds, "play the -commands, -mining and -containers suites `N` times")
	byCPU        = flag.Bool("cpu", false, "count CPU time, which a busy machine disturbs less")
)

func main() {
	if len(os.Args) > 2 && os.Args[1] == callerFlag {
		os.Exit(reportCallTime(os.Args[2]))
	}
	agenttest.Isolate() // neither an agent nor a peer can reach, or wait for, a network
	flag.Parse()
	console := output.Stdio()
	if err := run(console, flag.Args()); err != nil {
		console.Fail("bench", err, false)
		os.Exit(exitcode.Of(err))
	}
}

func run(console *output.Console, chosen []string) error {
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return exitcode.Unknown("suite", name, names).WithStatus(exitcode.WrongUsage)
		}
	}
	var failures []error
	for _, s := range suites {
		if len(chosen) > 0 && !slices.Contains(chosen, s.name) {
			continue
		}
		if err := runSuite(console, s); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
	}
	return errors.Join(failures...)
}

func runSuite(console *output.Console, s suite) error {
	dir, err := os.MkdirTemp("", "rigkit-bench-")
	if err != nil {
		return err
	}
	console.Printf("\n%s\n\n", output.Bold(s.name))
	l := &lab{dir: dir, console: console, header: []string{"Work", "Measured", "Beside", "Result", "Target"}}
	err = s.run(l)
	l.printTable()
	if l.missed > 0 {
		err = errors.Join(err, fmt.Errorf("%s missed", output.Count(l.missed, "target")))
	}
	return errors.Join(err, workspace.Remove(dir))
}
