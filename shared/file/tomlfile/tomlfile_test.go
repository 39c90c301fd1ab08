package tomlfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
)

func TestEachLimitIsExact(t *testing.T) {
	numbered := func(format string, n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	for name, test := range map[string]struct {
		limit int
		text  func(n int) string
	}{
		"bytes":       {tomlfile.MaxSize, func(n int) string { return strings.Repeat("#", n) }},
		"keys":        {tomlfile.MaxKeys, func(n int) string { return numbered("k%d = 1\n", n) }},
		"tables":      {tomlfile.MaxKeys, func(n int) string { return strings.Repeat("[[t]]\n", n) }},
		"inline keys": {tomlfile.MaxKeys, func(n int) string { return "a = [" + numbered("{k = %d},", n-1) + "]" }},
		"dotted key":  {tomlfile.MaxDepth, func(n int) string { return strings.Repeat("a.", n-1) + "a = 1" }},
		"lists": {tomlfile.MaxDepth, func(n int) string {
			return "a = " + strings.Repeat("[", n-1) + strings.Repeat("]", n-1)
		}},
	} {
		if err := tomlfile.Unmarshal([]byte(test.text(test.limit)), new(any)); err != nil {
			t.Errorf("%s, at the limit: %v", name, err)
		}
		if err := tomlfile.Unmarshal([]byte(test.text(test.limit+1)), new(any)); err == nil ||
			!strings.Contains(err.Error(), "limit of") {
			t.Errorf("%s, past the limit: %v", name, err)
		}
	}
}

func TestAByteOrderMarkIsNoPartOfTheFirstKey(t *testing.T) {
	var got struct{ Name string }
	if err := tomlfile.Unmarshal([]byte("\ufeffname = 'a'\r\n"), &got); err != nil || got.Name != "a" {
		t.Errorf("got %q, %v", got.Name, err)
	}
}
