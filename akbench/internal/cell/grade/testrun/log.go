package testrun

import (
	"fmt"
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

// LastLines returns the end of a log, where a command usually says what went wrong.
func LastLines(log []byte) string {
	lines := strings.Split(strings.TrimSpace(string(log[max(0, len(log)-500):])), "\n")
	return Excerpt(strings.Join(lines[max(0, len(lines)-3):], "\n"))
}
