//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

const (
	// readOnlyLimit is how many empty Go programs a command that reads a small project may take.
	readOnlyLimit = 25
	// linearGrowth is how much more time or memory ten times the input may take.
	linearGrowth = 12
	growthRounds = 3
)

// A survey times every command of a tool, by playing its story in
// scripts/lib/bench on a small project and on one of ten times the size.
type survey struct {
	*lab
	tool     string
	database *pgtest.Server
}

func surveyOf(tool string) func(*lab) error {
	return func(l *lab) (err error) {
		s := survey{lab: l, tool: tool}
		_, toolErr := l.build(tool)
		_, sampleErr := l.build("shared/internal/bench/sample")
		_, emptyErr := l.empty()
		if err := errors.Join(checkComplete(tool), toolErr, sampleErr, emptyErr); err != nil {
			return err
		}
		if tool == "akbench" {
			if s.database, err = pgtest.Start(); err != nil {
				return err
			}
			defer func() { err = errors.Join(err, s.database.Close()) }()
		}
		for round := range *surveyRounds {
			l.console.Notef("round %d of %d", round+1, *surveyRounds)
			if err := s.play("small", *scale); err != nil {
				return err
			}
			if err := s.play("large", 10**scale); err != nil {
				return err
			}
		}
		return s.tabulate()
	}
}

func storyPath(tool string) string {
	return filepath.Join(clitest.Root(), "scripts", "lib", "bench", tool+".sh")
}

// checkComplete fails unless the story times each command of the reference, which a test keeps true.
func checkComplete(tool string) error {
	story, storyErr := os.ReadFile(storyPath(tool))
	reference, referenceErr := os.ReadFile(filepath.Join(clitest.Root(), tool, "docs", "reference", "commands.md"))
	errs := []error{storyErr, referenceErr}
	for line := range strings.Lines(string(reference)) {
		name, isCommand := strings.CutPrefix(strings.TrimSpace(line), "## ")
		if isCommand && !regexp.MustCompile(`(?m)^[^#]*?\b(reads|timed) '`+regexp.QuoteMeta(name)+`[ ,']`).Match(story) {
			errs = append(errs, fmt.Errorf("%s does not time %q: add a line for it", storyPath(tool), name))
		}
	}
	return errors.Join(errs...)
}

// play runs the story once, in a new folder, and adds to the samples of that size.
func (s survey) play(size string, scale int) error {
	dir, err := os.MkdirTemp(s.dir, size)
	if err != nil {
		return err
	}
	model := agenttest.Start(func(r agenttest.Request) agenttest.Step {
		act, _ := os.ReadFile(filepath.Join(dir, "act")) // without one, the story's checks fail
		return agenttest.Steps(agenttest.Shell(string(act)), agenttest.Say("Done."))(r)
	})
	defer model.Close()
	env, err := model.Environ(filepath.Join(dir, "home"))
	if err != nil {
		return err
	}
	env = append(slices.Concat(env, clitest.GitEnv()), "BIN="+s.path("bin"), "SAMPLES="+s.path(size+".samples"),
		fmt.Sprint("N=", scale))
	if s.database != nil {
		url, err := s.database.NewDatabase()
		if err != nil {
			return err
		}
		env = append(env, "DATABASE="+url)
	}
	return prints(command{args: []string{"bash", storyPath(s.tool)}, dir: dir, env: env}, "")
}

func (s survey) tabulate() error {
	labels, small, smallErr := readSamples(s.path("small.samples"))
	_, large, largeErr := readSamples(s.path("large.samples"))
	s.header = []string{
		"Command", "Small", "In empty programs", "Ten times the input", "Growth", "Peak memory", "Targets",
	}
	for _, label := range labels {
		a, b := small[label], large[label]
		growth, multiple := b.time.Seconds()/a.time.Seconds(), ""
		met := growth <= linearGrowth && b.peak <= linearGrowth*a.peak
		if empty, reads := small["+"+label]; reads {
			ratio := a.time.Seconds() / empty.time.Seconds()
			multiple, met = fmt.Sprintf("%.1f", ratio), met && ratio <= readOnlyLimit
		}
		call, remark, _ := strings.Cut(label, ",")
		s.add(strings.TrimSuffix("`"+call+"`,"+remark, ","), duration(a.time).text, multiple, duration(b.time).text,
			fmt.Sprintf("%.1f", growth), fmt.Sprintf("%d to %d MiB", a.peak>>20, b.peak>>20), s.verdict(met))
	}
	return errors.Join(smallErr, largeErr)
}

// cost is the median time and peak memory of a command.
type cost struct {
	time time.Duration
	peak int64
}

// readSamples reads what the sample program wrote. The labels are in order, without those of baselines.
func readSamples(path string) (labels []string, costs map[string]cost, err error) {
	text, err := os.ReadFile(path)
	times, peaks := map[string][]time.Duration{}, map[string][]int64{}
	for line := range strings.Lines(string(text)) {
		var label string
		var c cost
		var cpu time.Duration
		if _, err := fmt.Sscanf(line, "%q %d %d %d", &label, &c.time, &cpu, &c.peak); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", path, err)
		}
		if *byCPU {
			c.time = cpu
		}
		if times[label] == nil && !strings.HasPrefix(label, "+") {
			labels = append(labels, label)
		}
		times[label], peaks[label] = append(times[label], c.time), append(peaks[label], c.peak)
	}
	costs = map[string]cost{}
	for label := range times {
		costs[label] = cost{median(times[label]), median(peaks[label])}
	}
	return labels, costs, err
}
