package verifier

import (
	"regexp"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/output"
)

// The signs in a verifier's output, each at the start of a line, where a test that quotes them does not put them.
type signs struct {
	// tested is a test runner's count of the tests that it ran.
	tested *regexp.Regexp
	// noRunner is a test runner that is missing, or that its launcher could not get.
	noRunner *regexp.Regexp
	// download is an installer's failure, which a script may survive if what it wanted was there already.
	download *regexp.Regexp
	// lacking is a program or a module that is not there.
	lacking *regexp.Regexp
}

var installSigns = sync.OnceValue(func() signs {
	anyLine := func(starts ...string) *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(?:` + strings.Join(starts, "|") + `).*`)
	}
	const notFound = `: (?:command not found|not found|No such file or directory)`
	return signs{
		tested: anyLine(`=* ?(?:\d+ \w+, )*[1-9]\d* (?:passed|failed)\b`, `Ran [1-9]\d* tests? in `,
			`Tests: .*[1-9]\d* total`, `--- (?:PASS|FAIL): `, `test result: `, `# tests [1-9]`, `.{0,12}Tests run: [1-9]`),
		noRunner: anyLine(`/tests/\S+: (?:line )?\d+: (?:uvx?|pytest|py\.test)`+notFound,
			`\S*python[\d.]*: No module named '?pytest\b`,
			`error: (?:Failed to (?:fetch|download|prepare distributions|install|spawn: .pytest)|Request failed after)`,
			` *[×x] (?:Failed to (?:download|fetch|build)|No solution found when resolving)`),
		download: anyLine(`[EW]: (?:Failed to fetch|Unable to (?:locate package|fetch)|Package \S+ has no install)`,
			`E: (?:Could not get lock|Sub-process|The repository)`, `curl: \((?:5|6|22|28|35|56|60)\) `,
			`curl: \(7\) (?:CONNECT|Failed to connect to [a-z][\w-]*\.)`, `wget: (?:unable to resolve|bad address)`,
			`ERROR: (?:Could not (?:find a version|install packages)|No matching distribution|unable to select packages)`,
			`error: externally-managed-environment`,
			`npm (?:ERR!|error) (?:network|code E(?:NOTFOUND|AI_AGAIN|CONN\w+|TIMEDOUT|40\d|50\d))`),
		lacking: anyLine(`/tests/\S+: (?:line )?\d+: [\w.+-]+: (?:command )?not found`, `.*\bNo module named `,
			`.*\bCannot find (?:module|package) `, `npm (?:ERR!|error) `),
	}
})

// FailedInstall returns the line of a verifier's output which shows that it could not install its tools, or "".
// The usual script goes on, and writes a reward of 0. That is fatal if no test then ran for lack of those tools: the
// zero says nothing about the work. Once tests have run, a failed download may be their own finding.
func FailedInstall(log []byte, reportedTests bool) (line string, fatal bool) {
	s := installSigns()
	download := s.download.Find(log)
	found := download
	if !reportedTests && !s.tested.Match(log) {
		noRunner := s.noRunner.Find(log)
		if fatal = noRunner != nil || download != nil && s.lacking.Match(log); found == nil {
			found = noRunner
		}
	}
	return output.Clip(strings.TrimSpace(strings.ToValidUTF8(string(found), "")), 200), fatal
}
