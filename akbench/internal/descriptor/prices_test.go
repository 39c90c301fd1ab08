package descriptor_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

func TestCost(t *testing.T) {
	dir := t.TempDir()
	models := `
- {id: plain, version: "1", model: {prices: {input: 10, output: 50, cache_write: 12}}}
- {id: tiered, version: "1", model: {prices: {input: 10, output: 50, cache_write_1h: 15, long_context: {above: 1000, input: 20, output: 70}}}}
- {id: gpt-5-mini, version: "1", model: {prices: {input: 7, output: 0}}}
- {id: flat, version: "1", model: {prices: {input: 10, output: 50, long_context: {input: 10, output: 50}}}}
`
	if os.Mkdir(filepath.Join(dir, "models"), 0o700) != nil ||
		os.WriteFile(filepath.Join(dir, "models", "m.yaml"), []byte(models), 0o600) != nil {
		t.Fatal("cannot write the descriptors")
	}
	registry, err := descriptor.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		charge     transcript.Charge
		millionths float64
		unknown    bool
	}{
		{transcript.Charge{
			Model: "plain-20260101", Usage: transcript.Usage{Input: 1, CacheRead: 1, Reasoning: 1},
		}, 70, false},
		{transcript.Charge{Model: "plain", Usage: transcript.Usage{CacheWrite: 3}, HourCacheWrite: 2}, 52, false},
		{transcript.Charge{Model: "tiered", Usage: transcript.Usage{CacheWrite: 2}, HourCacheWrite: 2}, 30, false},
		{transcript.Charge{Model: "tiered", Usage: transcript.Usage{Input: 1000, Output: 1}}, 10_050, false},
		{transcript.Charge{
			Model: "tiered", Usage: transcript.Usage{Input: 1, CacheRead: 1000, Output: 1},
		}, 20_090, false},
		{transcript.Charge{Model: "tiered", Usage: transcript.Usage{Input: 2000}, Summed: true}, 20_000, true},
		{transcript.Charge{Model: "plain", Usage: transcript.Usage{Input: 300_000}}, 3e6, true},
		{transcript.Charge{Model: "flat", Usage: transcript.Usage{Input: 300_000}}, 3e6, false},
		{transcript.Charge{Model: "flat", Usage: transcript.Usage{Input: 300_000}, Summed: true}, 3e6, false},
		{transcript.Charge{Model: "gpt-5.4-2026-03-05", Usage: transcript.Usage{Input: 2, Output: 1}}, 20, false},
		{transcript.Charge{Model: "gpt-5.4", Usage: transcript.Usage{Input: 300_000, Output: 2}}, 1_500_045, false},
		{transcript.Charge{Model: "claude-sonnet-4.6", Usage: transcript.Usage{CacheWrite: 4}}, 15, false},
		{transcript.Charge{Model: "gpt-5-mini-2025-08-07", Usage: transcript.Usage{Input: 1}}, 7, false},
		{transcript.Charge{Model: "gpt-5.4-pro", Usage: transcript.Usage{Input: 1}}, 0, true},
		{transcript.Charge{Model: "plain-mini", Usage: transcript.Usage{Input: 1}}, 0, true},
	} {
		if got, err := registry.Cost(test.charge, ""); math.Abs(got*1e6-test.millionths) > 1e-6 ||
			(err != nil) != test.unknown {
			t.Errorf("%+v: $%g, %v", test, got, err)
		}
	}
}
