package output_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/output"
)

func printed(write func(*output.Console)) string {
	var b strings.Builder
	write(&output.Console{In: strings.NewReader("y\n"), Out: &b, Err: &b})
	return b.String()
}

func TestArgumentsCannotSteerTheTerminal(t *testing.T) {
	got := printed(func(c *output.Console) {
		c.Printf("%s|%v|%-*s|%s|%.1f\n", "\x1b[2J\r", errors.New("\u009b\u202e"), 3, output.Red("a"),
			[]string{"\a"}, 0.25)
	})
	if want := `\x1b[2J\r|\u009b\u202e|a  |[\a]|0.2` + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTableAlignsByDisplayWidth(t *testing.T) {
	table := output.NewTable("mode", "n", "note")
	table.Add("レビュー", 12, "")
	table.Add(output.Green("pr"), 3, "a\nb")
	want := "mode      n   note\nレビュー  12\npr        3   a\\nb\n"
	if diff := cmp.Diff(want, printed(func(c *output.Console) { c.Table(table) })); diff != "" {
		t.Error(diff)
	}
}

func TestListsAreNeverNull(t *testing.T) {
	type inner struct{ List []int }
	type document struct {
		inner
		Pointer *inner
		Unknown *inner
		Nested  []inner
		Named   map[string][]int
		Omitted []int `json:",omitempty"`
		At      time.Time
	}
	given := document{Pointer: &inner{}, Nested: []inner{{}}, Named: map[string][]int{"<": nil}}
	var b strings.Builder
	if err := output.WriteJSON(&b, &given); err != nil {
		t.Fatal(err)
	}
	want := `{"List":[],"Pointer":{"List":[]},"Unknown":null,"Nested":[{"List":[]}],"Named":{"<":[]},"At":"0001-01-01T00:00:00Z"}`
	if got := strings.Join(strings.Fields(b.String()), ""); got != want {
		t.Errorf("got %s", got)
	}
	if given.List != nil || given.Pointer.List != nil || given.Nested[0].List != nil {
		t.Error("the caller's value was changed")
	}
}

func TestListsBehindAnEmbeddedPointerAreNeverNull(t *testing.T) {
	type inner struct{ List []int }
	var b strings.Builder
	if err := output.WriteJSON(&b, struct{ *inner }{&inner{}}); err != nil ||
		!strings.Contains(b.String(), `"List": []`) {
		t.Errorf("got %s, %v", &b, err)
	}
}

func TestPipesGetNoPromptOrProgressBar(t *testing.T) {
	got := printed(func(c *output.Console) {
		if c.Confirm("Delete?") {
			t.Error("confirmed without a terminal")
		}
		progress := c.Progress()
		progress.Update(1, 2, "working")
		progress.Done()
	})
	if got != "" {
		t.Errorf("printed %q", got)
	}
}
