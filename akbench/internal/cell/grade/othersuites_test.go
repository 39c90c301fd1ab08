package grade_test

import (
	"testing"
)

func TestOtherSuitesGuardTheTask(t *testing.T) {
	t.Parallel()
	const inLib = "repository: {source: src, subdir: lib}\n"
	const nodeCommand = "'node --test --test-reporter=junit --test-reporter-destination={report} two.test.js'"
	nodeLib := `-- src/lib/package.json --
{}
-- src/lib/calc.js --
exports.one = () => 1
-- task/hidden_tests/two.test.js --
require('node:test').test('works', () => { require('./calc').two() })
` + patchOf("lib/calc.js", "exports.one = () => 1", "exports.one = exports.two = () => 1")
	const nodeFix = "echo 'exports.two = () => 2' >>lib/calc.js"

	for name, test := range map[string]struct {
		keys, archive, fix, damage string
		programs                   []string
	}{
		"a Go module that go.work leaves out": {
			keys: inLib + minedKeys("junit_evaluator", nodeCommand, "works"), programs: []string{"node", "go"},
			archive: nodeLib + `-- src/tools/go.work --
go 1.21
-- src/tools/one/go.mod --
module one
-- src/tools/one/one.go --
package one; const One = 1
-- src/tools/one/one_test.go --
package one; import "testing"; func TestOne(t *testing.T) { _ = One }
`,
			fix: nodeFix, damage: "rm tools/one/one.go",
		},
		"a package whose test is named like the task's": {
			keys: inLib + "setup: ['mkdir ../node_modules; ln -s ../lib ../node_modules/lib']\n" +
				minedKeys("junit_evaluator", nodeCommand, "works"), programs: []string{"node"},
			archive: nodeLib + `-- src/app/package.json --
{}
-- src/app/one.spec.js --
require('node:test').test('works', () => { require('lib/calc').one() })
`,
			fix: nodeFix, damage: "echo 'delete exports.one' >>lib/calc.js",
		},
		"hidden tests in another language": {
			keys: inLib + minedKeys("junit_evaluator", nodeCommand, "works"), programs: []string{"node", "pytest"},
			archive: nodeLib + `-- src/lib/py/pyproject.toml --
-- src/lib/py/src/rates.py --
ONE = 1
-- task/hidden_tests/py/tests/test_rates.py --
import rates
def test_one(): assert rates.ONE == 1
`,
			fix: nodeFix, damage: "echo 'ONE = 2' >lib/py/src/rates.py",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newFixture(t, test.keys, test.archive, test.programs...).expect(t,
				attempt{"fixes", test.fix, passed},
				attempt{"fixes and breaks", test.fix + "; " + test.damage, regression})
		})
	}
}
