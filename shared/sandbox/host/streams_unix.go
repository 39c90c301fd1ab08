//go:build unix

package host

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// streams connects a command's standard streams to its reader and writers.
type streams struct {
	theirs  []*os.File // stdin, stdout and stderr
	ours    []*os.File
	copying sync.WaitGroup
}

// open must be followed by finish, also after an error.
func (s *streams) open(command sandbox.Command) error {
	stdin, feed, err := os.Pipe()
	if err != nil {
		return err
	}
	s.theirs, s.ours = append(s.theirs, stdin), append(s.ours, feed)
	go func() {
		defer feed.Close()
		if command.Stdin != nil {
			_, _ = io.Copy(feed, command.Stdin) // A command need not read it all.
		}
	}()

	if err := s.drainInto(command.Stdout); err != nil {
		return err
	}
	if command.Stderr == command.Stdout {
		s.theirs = append(s.theirs, s.theirs[1])
		return nil
	}
	return s.drainInto(command.Stderr)
}

func (s *streams) drainInto(w io.Writer) error {
	drain, output, err := os.Pipe()
	if err != nil {
		return err
	}
	if w == nil {
		w = io.Discard
	}
	s.theirs, s.ours = append(s.theirs, output), append(s.ours, drain)
	s.copying.Go(func() { _, _ = io.Copy(w, drain) }) // A cappedWriter reports its own failure.
	return nil
}

// handOver closes the command's ends, once the supervisor has them.
func (s *streams) handOver() {
	for _, f := range s.theirs {
		f.Close()
	}
	s.theirs = nil
}

// finish returns when the output is copied. It waits only so long for a pipe
// that a process which got away still holds.
func (s *streams) finish() {
	s.handOver()
	closeOurs := func() {
		for _, f := range s.ours {
			f.Close()
		}
	}
	defer closeOurs()
	defer time.AfterFunc(5*sandbox.DefaultGrace, closeOurs).Stop()
	s.copying.Wait()
}
