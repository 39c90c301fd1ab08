//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// command is a process to run, perhaps many times.
type command struct {
	args   []string
	dir    string
	env    []string
	stdin  string       // the path of a file, or empty
	status int          // the exit status that it should give
	before func() error // runs, untimed, ahead of each run
}

// medians runs the commands in turn, so that a busy spell slows all alike, and
// returns each one's median time over the rounds.
func medians(rounds int, commands ...command) ([]time.Duration, error) {
	samples := make([][]time.Duration, len(commands))
	for range rounds {
		for i, c := range commands {
			elapsed, err := c.time()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], elapsed)
		}
	}
	result := make([]time.Duration, len(commands))
	for i, times := range samples {
		result[i] = median(times)
	}
	return result, nil
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// time runs c once. Its output goes to the null device, as pipes would add to the time.
func (c command) time() (time.Duration, error) {
	var elapsed time.Duration
	err := c.with(func(process *exec.Cmd) error {
		start := time.Now()
		err := process.Run()
		if elapsed = time.Since(start); *byCPU && process.ProcessState != nil {
			elapsed = process.ProcessState.UserTime() + process.ProcessState.SystemTime()
		}
		return err
	})
	if err != nil {
		if _, again := c.output(); again != nil {
			return 0, again // this one has the program's own words
		}
	}
	return elapsed, err
}

// output runs c once and returns what it printed on stdout.
func (c command) output() (string, error) {
	var stdout, stderr strings.Builder
	err := c.with(func(process *exec.Cmd) error {
		process.Stdout, process.Stderr = &stdout, &stderr
		return process.Run()
	})
	if err != nil {
		return "", fmt.Errorf("%w\n%.2000s%.2000s", err, stdout.String(), stderr.String())
	}
	return stdout.String(), nil
}

func (c command) with(run func(*exec.Cmd) error) error {
	if c.before != nil {
		if err := c.before(); err != nil {
			return err
		}
	}
	process := exec.Command(c.args[0], c.args[1:]...)
	process.Dir, process.Env = c.dir, c.env
	if c.stdin != "" {
		file, err := os.Open(c.stdin)
		if err != nil {
			return err
		}
		defer file.Close()
		process.Stdin = file
	}
	if err := run(process); process.ProcessState == nil || process.ProcessState.ExitCode() != c.status {
		return errors.Join(fmt.Errorf("%s did not exit %d", strings.Join(c.args, " "), c.status), err)
	}
	return nil
}

// prints runs c once, and checks that its output holds want.
func prints(c command, want string) error {
	printed, err := c.output()
	if err == nil && !strings.Contains(printed, want) {
		err = fmt.Errorf("%s did not print %q", strings.Join(c.args, " "), want)
	}
	return err
}

// peakMemory runs c once and returns the peak resident bytes of its largest process.
func (c command) peakMemory() (int64, error) {
	sampler, buildErr := clitest.Build("shared/internal/bench/sample")
	samples, err := os.CreateTemp("", "rigkit-samples-")
	if err := errors.Join(buildErr, err); err != nil {
		return 0, err
	}
	c.args = append([]string{sampler, "-to", samples.Name(), "--"}, c.args...)
	runErr := prints(c, "")
	_, costs, err := readSamples(samples.Name())
	return costs[""].peak, errors.Join(runErr, err, samples.Close(), os.Remove(samples.Name()))
}
