package clitest

import "testing"

func TestUnprinted(t *testing.T) {
	const printed = "create  a.md   1.5 KiB\nupdate  b.md\n2 files changed.\n"
	for shown, want := range map[string]string{
		"create a.md 20 KiB\n...\n3 files changed.\n": "",
		"create ... KiB\n":                            "",
		"create a.md\n":                               "create a.md",
		"remove b.md\n":                               "remove b.md",
		"2 files changed.\nupdate b.md\n":             "update b.md",
	} {
		if got := unprinted(shown, printed); got != want {
			t.Errorf("unprinted(%q) = %q, want %q", shown, got, want)
		}
	}
}
