package driver

import (
	"context"
	"io"
	"os"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// liveOutput feeds a parser from a running client, whose two streams take turns, and stops a client that is stuck.
type liveOutput struct {
	mu     sync.Mutex
	parser *transcript.Parser
	stop   context.CancelFunc
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

func (o *liveOutput) writer(parse func(time.Time, []byte)) io.Writer {
	return writerFunc(func(piece []byte) (int, error) {
		o.mu.Lock()
		defer o.mu.Unlock()
		parse(time.Now().UTC(), piece)
		if o.parser.Stuck() {
			o.stop()
		}
		return len(piece), nil
	})
}

// finish lets the parser read the client's logs. The agent could have put anything in its home, so links out of it
// are not followed.
func finish(parser *transcript.Parser, at time.Time, home string) (transcript.Result, transcript.Ending) {
	root, err := os.OpenRoot(home)
	if err != nil {
		return parser.Finish(at, nil)
	}
	defer root.Close()
	return parser.Finish(at, root.FS())
}

func tee(w, optional io.Writer) io.Writer {
	if optional == nil {
		return w
	}
	return io.MultiWriter(w, optional)
}
