package attempt

import (
	"regexp"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/workspace"
)

var (
	// skipInCall matches the part of a JavaScript or Ruby test's opening that skips it. The groups hold the rest.
	skipInCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(test|it|describe|suite)\.skip\b|\bx(test|it|describe)\b`)
	})
	// skipLine matches a line that does nothing but skip a test, in Python, Go, Rust or Java.
	skipLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(@(pytest\.mark|unittest)\.skip|@Disabled|@Ignore|#\[ignore|t\.Skip(f|Now)?\()`)
	})
)

// withoutRemovedSkips returns what a changed test file goes back to: the old one, less the skips that
// the agent took out. That only adds to what must pass, and it may be the very task.
func withoutRemovedSkips(c workspace.Change) *workspace.File {
	if c.Old == nil || c.New == nil {
		return c.Old
	}
	has, adjacent := map[string]bool{}, map[[2]string]bool{}
	above := ""
	for line := range strings.Lines(string(c.New.Data)) {
		if line = strings.TrimSpace(line); line != "" {
			has[line], adjacent[[2]string{above, line}], above = true, true, line
		}
	}
	lines := strings.SplitAfter(string(c.Old.Data), "\n")
	above = ""
	for i, line := range lines {
		text := strings.TrimSpace(line)
		switch enabled := skipInCall().ReplaceAllString(line, "$1$2"); {
		case text == "":
			continue
		case skipLine().MatchString(text) && adjacent[[2]string{above, firstText(lines[i+1:])}]:
			lines[i] = ""
		case !has[text] && has[strings.TrimSpace(enabled)]:
			lines[i] = enabled
		}
		above = text
	}
	return &workspace.File{Mode: c.Old.Mode, Data: []byte(strings.Join(lines, ""))}
}

func firstText(lines []string) string {
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" {
			return line
		}
	}
	return ""
}
