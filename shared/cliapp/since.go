package cliapp

import (
	"strconv"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// ParseSince reads the start of a period: an age such as 12h, 7d or 2w, a local
// date, or an RFC 3339 time.
func ParseSince(text string, now time.Time) (time.Time, error) {
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		if digits, ok := strings.CutSuffix(text, unit); ok {
			if count, err := strconv.ParseUint(digits, 10, 16); err == nil {
				return now.AddDate(0, 0, -int(count)*days), nil
			}
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if start, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return start, nil
		}
	}
	return time.Time{}, exitcode.Usage("--since %q is neither an age nor a date", text).
		WithHint("write it like 12h, 7d, 2w or 2026-01-31")
}
