package git

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"strings"
)

// An IgnoreChecker answers many questions with one git, which runs from the first of them until Close.
// git keeps the rules that it has read, so close the checker when they change.
type IgnoreChecker struct {
	Root string

	cmd       *exec.Cmd
	questions io.WriteCloser
	answers   *bufio.Reader
}

// Ignored is [Ignored] for the checker's root.
func (c *IgnoreChecker) Ignored(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	candidates, err := c.matching(ctx, paths)
	if err != nil {
		c.Close()
		return candidates, CheckReadable(ctx, c.Root)
	}
	return withoutTracked(ctx, c.Root, candidates), nil
}

// Close ends git. Another question starts it again.
func (c *IgnoreChecker) Close() {
	if c.cmd != nil {
		_ = c.questions.Close()
		_ = c.cmd.Wait() // it exits 1 if nothing was ignored
		c.cmd = nil
	}
}

func (c *IgnoreChecker) start(ctx context.Context) error {
	cmd := New(ctx, c.Root, "check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching")
	cmd.Env = append(cmd.Env, "GIT_FLUSH=1") // a user's 0 would hold the answers back
	questions, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	c.cmd, c.questions, c.answers = cmd, questions, bufio.NewReader(answers)
	return nil
}

// matching returns the paths that the rules ignore, tracked or not.
func (c *IgnoreChecker) matching(ctx context.Context, paths []string) (matched []string, err error) {
	if c.cmd == nil {
		if err := c.start(ctx); err != nil {
			return nil, err
		}
	}
	// Writing beside the reading keeps a long list from filling both pipes. A failure shows as a missing answer.
	questions, list := c.questions, pathList(paths)
	go func() { _, _ = io.WriteString(questions, list) }()
	for _, path := range paths {
		var fields [4]string // the rule's file, its line, its pattern, and the path
		for i := range fields {
			if fields[i], err = c.answers.ReadString(0); err != nil {
				return matched, err
			}
		}
		if pattern := fields[2]; pattern != "\x00" && !strings.HasPrefix(pattern, "!") {
			matched = append(matched, path)
		}
	}
	return matched, nil
}
