package testrun

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/output"
)

// maxLog limits what is kept of the output.
const maxLog = 1 << 20

// A Log keeps the start and the end of what is written to it.
type Log struct {
	mu         sync.Mutex
	head, tail []byte
	total      int
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total += len(p)
	n := min(len(p), maxLog/2-len(l.head))
	l.head, l.tail = append(l.head, p[:n]...), append(l.tail, p[n:]...)
	l.tail = l.tail[max(0, len(l.tail)-maxLog/2):]
	return len(p), nil
}

// Bytes returns the log, with a note where it was cut.
func (l *Log) Bytes() []byte {
	if cut := l.total - len(l.head) - len(l.tail); cut > 0 {
		return fmt.Appendf(nil, "%s\n[%d bytes left out]\n%s", l.head, cut, l.tail)
	}
	return slices.Concat(l.head, l.tail)
}

// Excerpt shortens text to what a message can hold.
func Excerpt(text string) string {
	return strings.ToValidUTF8(output.Clip(strings.TrimSpace(text), 600), "")
}

// stackFrame matches a line of a JavaScript or Java stack trace, and errorLine the one that names what was thrown.
var (
	stackFrame = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s+at \S`) })
	errorLine  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\w .]{0,40}(Error|Exception)\b.{0,40}: \S`)
	})
)

// LastLines returns the end of a log, where a command usually says what went wrong. Where a stack trace has pushed
// that out of the end, it returns the error that was thrown.
func LastLines(log []byte) string {
	const shown = 3
	lines := strings.Split(strings.TrimSpace(string(log[max(0, len(log)-8<<10):])), "\n")
	for i, line := range slices.Backward(lines) {
		if errorLine().MatchString(line) {
			thrown := lines[i:]
			if end := slices.IndexFunc(thrown, stackFrame().MatchString); end > 0 {
				return Excerpt(strings.Join(thrown[:min(end, shown)], "\n"))
			}
		}
	}
	end := strings.Join(lines[max(0, len(lines)-shown):], "\n")
	return Excerpt(end[max(0, len(end)-500):])
}
