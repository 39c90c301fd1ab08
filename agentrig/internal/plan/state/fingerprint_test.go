package state

import "testing"

func TestLayoutIsNoEdit(t *testing.T) {
	for _, c := range []struct{ name, written, formatted, edited string }{
		{"a.md", "* a\n", "- a\r\n", "- b\n"},
		{"a.json", `{"a":[1]}`, "{\n  \"a\": [1]\n}\n", `{"a":[2]}`},
		{"a.yml", "a: {b: 'c'} # d\n", "a:\n  b: \"c\" # d\n", "a: {b: 'c'} # e\n"},
		{"a.toml", "a = 'b'\n", "a=\"b\"\n\n", "a = 'b'\n# mine\n"},
		{"a.py", "if a:\n  b\n", "if a:\r\n  b\r\n", "if a:\nb\n"},
		{"a.png", "\x00\r\n", "\x00\r\n", "\x00\n"},
	} {
		record := FingerprintOf(c.name, []byte("earlier")).Or(FingerprintOf(c.name, []byte(c.written)))
		if !record.Covers(c.name, []byte(c.formatted)) || record.Covers(c.name, []byte(c.edited)) {
			t.Errorf("%s: layout and edits are not told apart", c.name)
		}
	}
}
