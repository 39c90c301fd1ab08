package markdown

import (
	"strings"
	"testing"
)

func FuzzSidesAndUnionLoseNoLine(f *testing.F) {
	f.Add("a\nb", "a\n\nc\n")
	f.Fuzz(func(t *testing.T, ours, theirs string) {
		if union := Union(ours, theirs); DroppedLines(ours, union) != nil || DroppedLines(theirs, union) != nil {
			t.Errorf("the union of %q and %q is %q", ours, theirs, union)
		}
		if left, right, conflicted := ConflictSides(ours); !conflicted && (left != ours || right != ours) {
			t.Errorf("%q has no conflict, but gave %q and %q", ours, left, right)
		}
		if ours, theirs = terminated(ours), terminated(theirs); strings.ContainsAny(ours+theirs, "<|=>") {
			return
		}
		left, right, _ := ConflictSides("top\n<<<<<<< a\n" + ours + "||||||| base\nold\n=======\n" + theirs + ">>>>>>> b\n")
		if left != "top\n"+ours || right != "top\n"+theirs {
			t.Errorf("%q against %q gave %q and %q", ours, theirs, left, right)
		}
	})
}
