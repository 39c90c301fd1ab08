package output_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestAStreamedListReadsAsIfWrittenWhole(t *testing.T) {
	type item struct{ Words []string }
	type document struct {
		Items []item `json:"items"`
		*output.Outcome
	}
	broken := errors.New("the disk is gone")
	for _, items := range [][]item{nil, {{}}, {{[]string{"a\nb", "<c>"}}, {}}} {
		for failure, outcome := range map[error]*output.Outcome{nil: nil, broken: new(output.OutcomeOf(broken))} {
			var got, want strings.Builder
			err := output.JSONList(&output.Console{Out: &got}, "items", func(yield func(item, error) bool) {
				for _, i := range items {
					yield(i, nil)
				}
				if failure != nil {
					yield(item{}, failure)
				}
			})
			must.OK(t, output.WriteJSON(&want, document{items, outcome}))
			if diff := cmp.Diff(want.String(), got.String()); diff != "" || !errors.Is(err, failure) {
				t.Errorf("error %v, want %v; -whole +streamed:\n%s", err, failure, diff)
			}
		}
	}
}
