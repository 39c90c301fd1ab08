package project

import (
	"slices"
	"strings"
	"testing"
)

func FuzzDotenv(f *testing.F) {
	f.Add(`p=ss "word" # x`)
	f.Fuzz(func(t *testing.T, value string) {
		if got := parseDotenv(value); len(got) > strings.Count(value, "\n")+1 {
			t.Errorf("%q gave %q", value, got)
		}
		if strings.ContainsAny(value, "'\n") {
			return
		}
		if got := parseDotenv("export A = '" + value + "' # note\nB=b # note\n"); !slices.Equal(got,
			[]string{"A=" + value, "B=b"}) {
			t.Errorf("%q was read as %q", value, got)
		}
	})
}
