package yamlfile_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// What was read once must read the same from JSON, in which descriptors travel to workers.
func FuzzValuesSurviveJSON(f *testing.F) {
	f.Add("a: &x [1, 2.5, yes, ~, 'it''s']\nb: {c: *x}\nd: >\n  folded\n  text\n")
	f.Add(strings.Repeat("k", 50) + ": |\n  " + strings.Repeat("long ", 20))
	f.Fuzz(func(t *testing.T, text string) {
		first, err := yamlfile.ParseOne("f", strings.ToValidUTF8(text, ""))
		if err != nil {
			return
		}
		data := must.Value(json.Marshal(first.Value()))
		second, err := yamlfile.ParseOne("f", string(data))
		if err != nil {
			t.Fatalf("%s: %v", data, err)
		}
		var want, got any
		must.OK(t, json.Unmarshal(data, &want), json.Unmarshal(must.Value(json.Marshal(second.Value())), &got))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestLongKeysAndTextsKeepTheirValues(t *testing.T) {
	long, digits := strings.Repeat("x", 99), "0."+strings.Repeat("5", 99)
	var got struct {
		Texts  map[string]string `json:"texts"`
		Number float64           `json:"number"`
	}
	text := "texts:\n  " + long + ": &" + long + " '" + long + "'\n  alias: *" + long + "\n  block: |-\n    " + long +
		"\nnumber: " + digits
	must.OK(t, yamlfile.Unmarshal("f", text, &got))
	if diff := cmp.Diff(map[string]string{long: long, "alias": long, "block": long}, got.Texts); diff != "" ||
		got.Number != 5.0/9 {
		t.Errorf("number %v\n%s", got.Number, diff)
	}
}
