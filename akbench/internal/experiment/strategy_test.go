package experiment

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestPairwiseMeetsEveryPair(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(1, 4), 1, 7).Draw(t, "sizes")
		pinned, largest := Row{}, slices.Max(sizes)
		var factors []*Factor
		for i, size := range sizes {
			f := &Factor{ID: fmt.Sprint(i), Values: []any{0, 1, 2, 3}[:size], Pinned: size - 1}
			factors, pinned[f.ID] = append(factors, f), f.Pinned
		}
		rows, err := pairwise(pinned, factors)
		if err != nil || len(rows) > 2*largest*largest+2 ||
			!slices.ContainsFunc(rows, func(r Row) bool { return cmp.Equal(r, pinned) }) {
			t.Fatalf("too many rows, or not the pinned one: %v, %v", rows, err)
		}
		for j, later := range factors {
			for _, earlier := range factors[:j] {
				met := map[[2]any]bool{}
				for _, r := range rows {
					met[[2]any{r[earlier.ID], r[later.ID]}] = true
				}
				if len(met) != len(earlier.Values)*len(later.Values) {
					t.Fatalf("factors %s and %s meet only as %v", earlier.ID, later.ID, met)
				}
			}
		}
	})
}

func TestHugeProductIsRefusedUnbuilt(t *testing.T) {
	factors := slices.Repeat([]*Factor{{Values: make([]any, 100)}}, 20)
	if _, err := cross(Row{}, factors); err == nil {
		t.Error("100^20 variants were accepted")
	}
}
