//go:build unix

package main

import (
	"errors"
	"fmt"
	"strings"
)

// benchHistory shows how the commands that read a history grow with it.
func benchHistory(l *lab) error {
	binary, buildErr := l.build("akbench")
	seeder, seederErr := l.build("akbench/internal/history/historytest/seed")
	if err := errors.Join(buildErr, seederErr); err != nil {
		return err
	}
	var projects []project
	for _, runs := range []int{100_000, 10_000} {
		l.console.Notef("making up %d runs", runs)
		p, err := l.newProject(binary, fmt.Sprint("history-", runs), 0)
		seed := p.call("-runs", fmt.Sprint(runs))
		seed.args[0] = seeder
		if err := errors.Join(err, prints(seed, ""),
			prints(p.call("history", "verify"), fmt.Sprint(runs, " runs checked"))); err != nil {
			return err
		}
		projects = append(projects, p)
	}
	for _, call := range []string{"history runs --json", "experiment compare made-up", "report all", "history verify"} {
		large, small := projects[0].call(strings.Fields(call)...), projects[1].call(strings.Fields(call)...)
		times, err := medians(growthRounds, large, small)
		peak, peakErr := large.peakMemory()
		if err := errors.Join(err, peakErr); err != nil {
			return err
		}
		l.atMost(call+", 100,000 runs", duration(times[0]), duration(times[1]).of("at 10,000"), linearGrowth)
		l.note(call+", 100,000 runs, peak memory", memory(peak), "")
	}
	return nil
}
