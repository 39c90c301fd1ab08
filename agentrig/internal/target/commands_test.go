package target

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
)

func TestACommandComesBackFromEachForm(t *testing.T) {
	t.Parallel()
	words := rapid.SampledFrom([]string{
		"$ARGUMENTS", "$1", "$2", "$9", "$10", "$5.00", "!`git log $1`", "!`ls $ARGUMENTS`", "awk '{print $1}'",
		`"""`, `\`, "naïve", "\n\nIn the text above, x.", "\n- item", "`code`", "wow!`no`", "`!` or `x`",
		"\n```sql\nLIMIT $1\n```",
	})
	rapid.Check(t, func(t *rapid.T) {
		command := source.Command{
			Name: "git/ship", Description: `Say "hi": now`,
			Body: "Do " + strings.Join(rapid.SliceOfN(words, 1, 8).Draw(t, "words"), " "),
		}
		for _, a := range All {
			if a.Commands == nil {
				continue
			}
			form := a.CommandForms()[0]
			back, err := form.Parse(form.Path(command.Name), form.Render(&command, "# A comment.\n"))
			if err != nil || back.Body != command.Body || len(back.Extra) > 0 ||
				!form.Bare && back.Description != command.Description {
				t.Fatalf("%s gave back %+v (%v)", a.ID, back, err)
			}
		}
	})
}

func TestANumberInACodeSampleIsNoArgument(t *testing.T) {
	t.Parallel()
	const sample = "\n```sql\nLIMIT $1\n```"
	for want, command := range map[string]source.Command{
		"Use $ARGUMENTS" + sample:   {Hint: "TABLE", Body: "Use $ARGUMENTS" + sample},
		"Query" + sample:            {Body: "Query" + sample},
		"Take $0\n```sql\nLIMIT $0": {Body: "Take $1" + sample},
		"Query\n```sql\nLIMIT $0":   {Hint: "N", Body: "Query" + sample},
	} {
		if got := All[0].CommandForms()[0].Render(&command, ""); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func FuzzCommand(f *testing.F) {
	f.Add("---\ndescription: d\nopencode:\n  agent: plan\n---\nShip $1 !`ls` $ARGUMENTS")
	f.Add("prompt = 'Do {{args}} !{ls}'")
	f.Fuzz(func(t *testing.T, text string) {
		for _, a := range All {
			for _, form := range a.CommandForms() {
				command, err := form.Parse("file", text)
				if err != nil {
					continue
				}
				if _, err := source.ParseCommand("source", CommandText(&command)); err != nil {
					t.Errorf("%s: what import would write cannot be read: %v", a.ID, err)
				}
			}
		}
	})
}
