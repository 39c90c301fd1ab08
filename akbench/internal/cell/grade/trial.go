package grade

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const (
	// maxElements limits the tags and objects of a report, each of which costs far more than its bytes.
	maxElements = 1_000_000
	// maxReport limits what is read of a test report, and maxLog what is kept of the output.
	maxReport = 64 << 20
	maxLog    = 1 << 20
)

// A trial is a fresh copy of the task, in which commands can run.
type trial struct {
	box  sandbox.Sandbox
	spec sandbox.Spec
	dir  string // holds the copy and the trial's other folders
	log  clippedLog
}

// inCopy calls use with a fresh copy of the task to which changes have been applied.
func (e *evaluator) inCopy(changes []workspace.Diff, use func(*trial) error) error {
	fresh := attempt.Fresh{
		Copy: e.start.Copy, Subdir: subdir(e.start), Scratch: e.options.Scratch, Reuse: e.options.Reuse,
	}
	return fresh.With(changes, func(root, scratch string) error {
		t, err := e.newTrial(root, scratch)
		if err != nil {
			return err
		}
		return use(t)
	})
}

func (e *evaluator) newTrial(root, dir string) (t *trial, err error) {
	t = &trial{box: e.box, dir: dir}
	if t.spec, err = e.start.Confine(root, dir); err != nil {
		return nil, err
	}
	t.spec.Limits = e.options.Resources.Limits(e.options.Timeout)
	var pythonPath []string
	for _, entry := range slices.Concat([]string{".", "src"}, e.input.PythonPath) {
		pythonPath = append(pythonPath, filepath.Join(t.spec.Dir, entry))
	}
	t.spec.Env = append(t.spec.Env, "PYTHONPATH="+strings.Join(pythonPath, string(os.PathListSeparator)),
		"CI=true", "NO_COLOR=1")
	return t, nil
}

// run runs a command. Its output goes to the log, apart from what stdout, if set, takes.
func (t *trial) run(ctx context.Context, command []string, stdout io.Writer) (sandbox.Result, error) {
	if stdout == nil {
		stdout = &t.log
	}
	result, err := sandbox.Run(ctx, t.box, t.spec, sandbox.Command{Args: command, Stdout: stdout, Stderr: &t.log})
	// A program of the repository is the diff's to break.
	if failure, ok := errors.AsType[*sandbox.StartError](err); ok && strings.HasPrefix(command[0], "./") {
		fmt.Fprintln(&t.log, failure)
		return sandbox.Result{ExitCode: 127}, nil
	}
	return result, err
}

// outDir returns a new folder, outside the copy, for commands to report in.
func (t *trial) outDir() (string, error) {
	dir, err := os.MkdirTemp(t.dir, "out-")
	t.spec.Writable = append(t.spec.Writable, dir)
	return dir, err
}

// readReport returns what the code under test left at path, or nil if that is
// no plain file of a sensible size. A link could lead out of the sandbox.
func readReport(path string) []byte {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxReport {
		return nil
	}
	data, _ := os.ReadFile(path) // An unreadable report is none.
	return asText(data)
}

// asText undoes a BOM or UTF-16. Stray bytes, as tests print them, are left to the report's reader.
func asText(report []byte) []byte {
	if bytes.IndexAny(report, "<{") == 0 && !bytes.ContainsRune(report, '\r') {
		return report // Decoding would only copy it.
	}
	if text, err := textfile.Decode("", report); err == nil && text != "" {
		return []byte(text)
	}
	return report
}

// A clippedLog keeps the start and the end of what is written to it.
type clippedLog struct {
	mu         sync.Mutex
	head, tail []byte
	total      int
}

func (l *clippedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total += len(p)
	n := min(len(p), maxLog/2-len(l.head))
	l.head, l.tail = append(l.head, p[:n]...), append(l.tail, p[n:]...)
	l.tail = l.tail[max(0, len(l.tail)-maxLog/2):]
	return len(p), nil
}

func (l *clippedLog) bytes() []byte {
	if cut := l.total - len(l.head) - len(l.tail); cut > 0 {
		return fmt.Appendf(nil, "%s\n[%d bytes left out]\n%s", l.head, cut, l.tail)
	}
	return slices.Concat(l.head, l.tail)
}

// excerpt shortens text to what a message can hold.
func excerpt(text string) string {
	return strings.ToValidUTF8(output.Clip(strings.TrimSpace(text), 600), "")
}

// lastWords returns the end of a log, where a command usually says what went wrong.
func lastWords(log []byte) string {
	lines := strings.Split(strings.TrimSpace(string(log[max(0, len(log)-500):])), "\n")
	return excerpt(strings.Join(lines[max(0, len(lines)-3):], "\n"))
}
