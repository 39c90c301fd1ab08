//go:build unix

package main

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const auditRounds = 7

// audit times eval --static in the repository that unrelated made, with
// instructions whose every claim has to be looked up.
func (b compileBench) audit() error {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "- Area %d starts in `src/m0/p%d/gone.ts`; run `make area%d`.\n", i, i, i)
	}
	if err := errors.Join(b.write("large/src/AGENTS.md", text.String()),
		exec.Command("git", "-C", b.path("large"), "add", "-A").Run()); err != nil {
		return err
	}
	static := b.call("large", "eval", "--static")
	if out, err := static.output(); err != nil || strings.Count(out, "[missing-path]") != 200 {
		return errors.Join(err, errors.New("eval --static did not report the 200 missing paths"))
	}
	times, err := medians(auditRounds, static)
	if err != nil {
		return err
	}
	b.atMost("eval --static among 100,000 files", duration(times[0]), duration(time.Second).of("allowed"), 1)
	peak, err := static.peakMemory()
	b.note("eval --static among 100,000 files", memory(peak), "peak memory")
	return err
}
