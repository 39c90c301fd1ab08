package guest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/hashicorp/yamux"
	"golang.org/x/sys/unix"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

func init() {
	if len(os.Args) < 2 || os.Args[1] != Serve && os.Args[1] != Join {
		return
	}
	var err error
	if os.Args[1] == Join {
		err = join(os.Args[2:])
	} else {
		err = serve()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

type server struct {
	processes *processes

	mu        sync.Mutex
	listeners map[int]net.Listener
}

// serve returns when the tool is gone.
func serve() error {
	// This closes our streams to the container's other processes, even those of root.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	// No signal from within may end the container. Ignored ones would stay ignored in the commands.
	signal.Notify(make(chan os.Signal, 1))
	syscall.Umask(0o022)
	session, err := yamux.Server(Pipes{os.Stdin, os.Stdout}, Config())
	if err != nil {
		return err
	}
	s := &server{processes: newProcesses(), listeners: map[int]net.Listener{}}
	for {
		conn, err := session.Accept()
		if err != nil {
			return nil //nolint:nilerr // That is how the tool ends the container.
		}
		go s.answer(NewStream(conn))
	}
}

func (s *server) answer(stream *Stream) {
	defer stream.Close()
	var r Request
	reply, err := Reply{}, stream.Receive(&r)
	switch {
	case err != nil:
	case r.Run != nil:
		reply, err = s.processes.run(*r.Run, stream)
	case r.Stop != nil:
		s.processes.stop(*r.Stop)
	case r.Listen != 0:
		err = s.listen(r.Listen, stream)
	case r.Dial != "":
		if err = dial(r.Dial, stream); err == nil {
			return
		}
	case r.Extract != nil:
		err = r.Extract.from(stream)
	case r.Archive != nil:
		err = r.Archive.Write(output{stream, false}, 0)
	case r.Find != nil:
		reply.Paths = findFiles(r.Find)
	case r.Uncovered != nil:
		reply.Paths, err = uncovered(r.Uncovered)
	case r.EndAll:
		endAll()
	case r.MemoryLimit:
		reply.Unlimited = !hasMemoryLimit()
	case r.Account != nil:
		var a account
		a, err = lookUp(*r.Account)
		reply.Paths = []string{a.home}
	default:
		reply.Paths, err = programsIn(r.Programs), errors.Join(makeLinks(r.Links), share(r.Share))
	}
	if reply.Done = true; err != nil {
		reply.Error = err.Error()
	}
	_ = stream.Send(reply) // It fails only if the tool has stopped listening.
}

// listen passes each connection to a port on to the tool, until that closes the stream.
func (s *server) listen(port int, stream *Stream) error {
	s.mu.Lock()
	if last := s.listeners[port]; last != nil {
		last.Close() // The last command's, whose end may still be on its way.
	}
	ln, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err == nil {
		s.listeners[port] = ln
	}
	s.mu.Unlock()
	if err != nil {
		return err
	}
	defer func() {
		s.mu.Lock() // Otherwise the next command could find it half closed, with the port still taken.
		defer s.mu.Unlock()
		_ = ln.Close() // The next command may have closed it.
	}()
	sendErr := stream.Send(Reply{Done: true})
	session, err := yamux.Client(stream, Config())
	if err := errors.Join(sendErr, err); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		for {
			client, err := ln.Accept()
			if err != nil {
				return
			}
			if tool, err := session.Open(); err != nil {
				client.Close()
			} else {
				go sandbox.Splice(ctx, client, NewStream(tool))
			}
		}
	}()
	<-session.CloseChan()
	return nil
}

// dial joins the stream to a port, until both have ended.
func dial(port string, stream *Stream) error {
	server, err := net.Dial("tcp", net.JoinHostPort("localhost", port))
	if err != nil {
		return err
	}
	_ = stream.Send(Reply{Done: true}) // If the tool has gone, the splice ends at once.
	sandbox.Splice(context.Background(), stream, server)
	return nil
}

// An output sends what is written to it as replies.
type output struct {
	stream *Stream
	stderr bool
}

func (o output) Write(p []byte) (int, error) {
	if o.stderr {
		return len(p), o.stream.Send(Reply{Stderr: p})
	}
	return len(p), o.stream.Send(Reply{Stdout: p})
}
