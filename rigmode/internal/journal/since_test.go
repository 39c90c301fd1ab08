package journal

import (
	"strings"
	"testing"
	"time"
)

func FuzzAnAgeLiesInThePast(f *testing.F) {
	for _, text := range []string{"7d", "65535w", "1h30m", "2026-01-31"} {
		f.Add(text)
	}
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		if since, err := ParseSince(text, now); err == nil && since.After(now) && strings.Count(text, "-") < 2 {
			t.Errorf("%q is %v", text, since)
		}
	})
}
