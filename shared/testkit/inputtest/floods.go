package inputtest

import (
	"fmt"
	"strings"
)

// A Flood is a text of a shape that readers tend to handle badly.
type Flood struct {
	Name string
	// Want is part of the message, for a text past a limit.
	Want string
	Text func() string
}

// Repeat returns a flood of n times unit, between before and after. A unit with %d is numbered.
func Repeat(name, want, before, unit string, n int, after string) Flood {
	return Flood{name, want, func() string {
		if !strings.Contains(unit, "%d") {
			return before + strings.Repeat(unit, n) + after
		}
		var units strings.Builder
		for i := range n {
			fmt.Fprintf(&units, unit, i)
		}
		return before + units.String() + after
	}}
}

// YAML returns floods on both sides of the limits of package yamlfile.
func YAML() []Flood {
	var laughs strings.Builder
	laughs.WriteString("a0: &a0 [x]\n")
	for i := range 40 {
		fmt.Fprintf(&laughs, "a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	return []Flood{
		Repeat("one long line", "", "a: ", "x ", 500_000, ""),
		Repeat("many keys", "", "", "k%d: 1\n", 4_990, ""),
		Repeat("many items under a long key", "", strings.Repeat("k", 900_000)+": [", "a,", 24_900, "]"),
		Repeat("too many keys", "5000 keys", "", "k%d: 1\n", 90_000, ""),
		Repeat("too deep", "levels deep", "", "[", 190_000, ""),
		Repeat("too many marks", "marks", "", "|\n", 500_000, ""),
		Repeat("too many tabs", "tabs", `a: "`, "\t", 1_000_000, `x"`),
		{"aliases of aliases", "aliases expand", laughs.String},
	}
}

// TOML returns floods on both sides of the limits of package tomlfile, each under 256 KiB.
func TOML() []Flood {
	return []Flood{
		Repeat("a long list", "", "a = [", "1,", 130_000, "]"),
		Repeat("many keys and faults", "", "", "k%d=1\n", 9_900, strings.Repeat("x=\n", 30)),
		Repeat("too many keys", "limit", "", "k%d=1\n", 29_000, ""),
		Repeat("too deep a key", "limit", "", "a.", 130_000, "a = 1"),
		Repeat("too deep a list", "nested", "a = ", "[", 250_000, ""),
	}
}

// JSON returns floods on both sides of the limits of safefile.ParseJSON, each under 512 KiB.
func JSON() []Flood {
	return []Flood{
		Repeat("many values", "", `{"a": [`, "{},", 49_000, "1]}"),
		Repeat("many keys", "", "{", `"%d":1,`, 45_000, `"z":1}`),
		Repeat("too many values", "limit", `{"a": [`, "1,", 250_000, "1,]}"),
		Repeat("too deep", "deep", "", "[", 500_000, ""),
	}
}

// Markdown returns floods of nearly 1 MiB, which is far more than an agent can use.
func Markdown() []Flood {
	return []Flood{
		Repeat("one long line", "", "", "word ", 200_000, ""),
		Repeat("open links", "", "", "[a](", 250_000, ""),
		Repeat("nested lists and quotes", "", "", "- > ", 240_000, "[a](b)"),
		Repeat("many items", "", "", "- `a`\n", 150_000, "[a](b)"),
		Repeat("imports", "", "", "@AGENTS.md\n", 90_000, ""),
		Repeat("quotes in a list", "", "---\ntriggers: ", ",'", 250_000,
			"\nglobs: "+strings.Repeat(`,\"`, 150_000)+"\n---\n"),
	}
}
