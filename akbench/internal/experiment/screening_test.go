package experiment

import (
	"fmt"
	"testing"
)

func TestScreeningDesignsAreBalanced(t *testing.T) {
	pinned, sizes := Row{}, map[int]int{1: 2, 3: 4, 4: 8, 10: 12, 11: 12, 15: 16, 23: 24, MaxScreened: 48}
	var factors []*Factor
	for n := 1; n <= MaxScreened; n++ {
		id := fmt.Sprint("f", n)
		factors, pinned[id] = append(factors, &Factor{ID: id, Values: []any{false, true}, Pinned: true}), true
		rows, _ := screen(pinned, factors, false)
		if rows = Distinct(rows); sizes[n] != 0 && len(rows) != sizes[n] || !Same(rows[0], pinned) {
			t.Errorf("%d factors take %d rows, starting with %v", n, len(rows), rows[0])
		}
		mirrored, _ := screen(pinned, factors, true)
		mirrored = Distinct(mirrored)
		for i, a := range factors {
			for _, b := range factors[:i] {
				if lean(rows, a) != 0 || lean(rows, a, b) != 0 || lean(mirrored, a, b) != 0 ||
					lean(mirrored, a, b, factors[n/2]) != 0 {
					t.Fatalf("among %d factors, %s and %s are not balanced", n, a.ID, b.ID)
				}
			}
		}
	}
	if _, err := screen(pinned, []*Factor{{ID: "model", Values: []any{"a", "b", "c"}, Pinned: "a"}}, false); err == nil {
		t.Error("a factor of three values was accepted")
	}
}

// lean sums the products of the factors' values, taken as 1 and -1.
func lean(rows []Row, factors ...*Factor) (sum int) {
	for _, row := range rows {
		product := 1
		for _, f := range factors {
			if row[f.ID] == false {
				product = -product
			}
		}
		sum += product
	}
	return sum
}
