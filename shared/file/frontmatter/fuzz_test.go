package frontmatter_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
)

func FuzzQuotedValuesReadBack(f *testing.F) {
	f.Add(`it's: "a", #1`, "*.{ts,tsx}")
	f.Fuzz(func(t *testing.T, a, b string) {
		if a == "" || b == "" {
			return
		}
		qa, qb := strconv.Quote(a), strconv.Quote(b)
		doc, err := frontmatter.Parse(strings.Join([]string{
			"---", "text: " + qa + " # note", "flow: [" + qa + ", " + qb + "]", "block:", "  - " + qa,
			"  - " + qb + " # note", "---", "",
		}, "\n"))
		if err != nil || doc.Text("text") != a {
			t.Errorf("%s was read as %q, %v", qa, doc.Text("text"), err)
		}
		for _, key := range []string{"flow", "block"} {
			if got := doc.List(key); !slices.Equal(got, []string{a, b}) {
				t.Errorf("the %s list of %s and %s was read as %q", key, qa, qb, got)
			}
		}
	})
}
