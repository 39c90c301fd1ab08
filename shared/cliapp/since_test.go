package cliapp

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

func TestParseSince(t *testing.T) {
	now := time.Date(2026, 3, 15, 12, 0, 0, 0, time.FixedZone("", 9*60*60))
	for text, want := range map[string]string{
		"90m":                  "2026-03-15T10:30:00+09:00",
		"7d":                   "2026-03-08T12:00:00+09:00",
		"2w":                   "2026-03-01T12:00:00+09:00",
		"2026-01-31":           "2026-01-31T00:00:00+09:00",
		"2026-01-31T05:00:00Z": "2026-01-31T05:00:00Z",
	} {
		if got, err := ParseSince(text, now); err != nil || got.Format(time.RFC3339) != want {
			t.Errorf("%s is %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "7", "-7d", "-1h", "01/02/2026"} {
		if got, err := ParseSince(text, now); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}
