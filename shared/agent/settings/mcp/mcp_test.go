package mcp_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

const handWritten = `# top
[mcp_servers.a] # mine
command = "old" # why
args = [
  "x",
]
startup_timeout_sec = 5

[mcp_servers.a.env]
K = "v" # note

[other]
command = "same"
`

// edited returns a Codex file after an edit.
func edited(text string, edit func(*mcp.Document) error) (string, error) {
	doc, err := mcp.For(agent.Codex.Servers).Parse("config.toml", text)
	if err != nil {
		return "", err
	}
	err = edit(doc)
	return doc.Text(), err
}

func putNew(doc *mcp.Document) error {
	return doc.Put("a", mcp.Entry{"command": "new", "env": map[string]string{"K": "w"}})
}

func TestTOMLKeepsCommentsAndOtherKeys(t *testing.T) {
	got, err := edited(handWritten, putNew)
	want := "# top\n[mcp_servers.a] # mine\ncommand = \"new\" # why\nstartup_timeout_sec = 5\nenv = { K = \"w\" }\n# " +
		"note\n\n[other]\ncommand = \"same\"\n"
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if _, err := edited("[mcp_servers]\na = { command = \"x\" }\n", putNew); err == nil ||
		!strings.Contains(err.Error(), "inline table") {
		t.Errorf("an inline table gave %v", err)
	}
}

func TestAServerIsRemovedFromAnInlineListOfThem(t *testing.T) {
	text := "mcp_servers = { a = { command = 'x' }, b = { command = 'y', args = ['z'], enabled = false } } # mine\n"
	got, err := edited(text, func(doc *mcp.Document) error { return doc.Remove("a") })
	want := `mcp_servers = { b = { args = ["z"], command = "y", enabled = false } } # mine` + "\n"
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func FuzzTOML(f *testing.F) {
	f.Add(handWritten)
	f.Add("mcp_servers.a.command = 'x'\n[[ \"mcp_servers\" . a.env ]]")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = edited(text, func(doc *mcp.Document) error { return doc.Remove("a") })
		_, _ = edited(text, func(doc *mcp.Document) error {
			if err := putNew(doc); err != nil {
				return err
			}
			if entry, _ := doc.Entry("a"); string(entry.Canonical()) != `{"command":"new","env":{"K":"w"}}` {
				t.Errorf("%q has %s after the edit", text, entry.Canonical())
			}
			return nil
		})
	})
}
