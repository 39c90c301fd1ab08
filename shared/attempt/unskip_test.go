package attempt

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func TestRestoredTestsStayUnskipped(t *testing.T) {
	for name, tt := range map[string]struct{ old, edited, want string }{
		"and are not weakened": {
			"test.skip('a', () => {\n  check(1)\n})\n", "test('a', () => {\n})\n", "test('a', () => {\n  check(1)\n})\n",
		},
		"one of two": {
			"xit('a', f)\r\nxit('b', f)\r\n", "xit('a', f)\nit('b', f)\n", "xit('a', f)\r\nit('b', f)\r\n",
		},
		"a decorator": {"@pytest.mark.skip\ndef test_a(): f()\n", "def test_a(): f()\n", "def test_a(): f()\n"},
		"a statement": {
			"func TestA() {\n\tt.Skip()\n\n\tf()\n}\n", "func TestA() {\n\tf()\n}\n", "func TestA() {\n\n\tf()\n}\n",
		},
		"not if deleted": {
			"import a\n@unittest.skip('')\ndef test_a(): f()\n", "import a\n",
			"import a\n@unittest.skip('')\ndef test_a(): f()\n",
		},
		"no skip gets in":      {"test('a', f)\n", "test.skip('a', f)\n", "test('a', f)\n"},
		"not if commented out": {"#[ignore]\nfn a() {}\n", "// fn a() {}\n", "#[ignore]\nfn a() {}\n"},
	} {
		got := withoutRemovedSkips(workspace.Change{Old: text(tt.old), New: text(tt.edited)})
		if diff := cmp.Diff(tt.want, string(got.Data)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
