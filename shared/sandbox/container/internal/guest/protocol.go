// Package guest is the process that works for a tool inside a container. It is the container's first process, and
// takes requests on its standard streams: to run a command, to listen on a port, and to move files in or out. When
// those streams close, however the tool has ended, it exits and so ends the container.
//
// The host sandbox hands descriptors to its supervisor. Here everything is a stream, since the engine may run in a
// virtual machine. Any Linux program that links this package can be the guest: it takes over while it is initialised.
package guest

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net"
	"time"

	"github.com/hashicorp/yamux"
)

// The first argument with which a program becomes the guest.
const (
	// Serve takes requests.
	Serve = "--rigkit-guest"
	// Join first enters the file system of process 1, and covers each folder that follows with a private one.
	Join = "--rigkit-guest-join"
)

// Dir holds the guest's program and all else that is brought into a container.
const Dir = "/.rigkit"

// A Request opens each stream. One of its fields is set.
type Request struct {
	Run     *Run     `json:",omitempty"`
	Stop    *Stop    `json:",omitempty"`
	Listen  int      `json:",omitempty"` // a port; the stream then carries a session, with a stream for each connection
	Dial    string   `json:",omitempty"` // a port of the container's; the stream then carries that connection
	Extract *Extract `json:",omitempty"`
	Archive *Archive `json:",omitempty"`
	// Share lists folders to make, for every user to write to.
	Share []string `json:",omitempty"`
	Links []Link   `json:",omitempty"`
	// Programs asks for the programs in these folders, and Account for the home of this user.
	Programs []string `json:",omitempty"`
	Account  *string  `json:",omitempty"`
	// Find asks for all the regular files that have one of these names.
	Find []string `json:",omitempty"`
	// Uncovered asks which of these folders no longer are the private ones that Join made.
	Uncovered []string `json:",omitempty"`
	// MemoryLimit asks whether the container has one.
	MemoryLimit bool `json:",omitempty"`
	// EndAll ends every process in the container.
	EndAll bool `json:",omitempty"`
}

// Run starts a command. The rest of the stream is its input.
type Run struct {
	Args, Env []string
	Dir       string
	// User is a name or a number, with or without a group. With OwnerOfDir, it is whoever owns Dir.
	User       string
	OwnerOfDir bool
	// OneStream sends both outputs as Stdout, in their order.
	OneStream bool
	// EndAll ends every process in the container once the command has ended.
	EndAll bool
	// Detach answers as soon as it has started, and drops its output.
	Detach bool
}

// Stop ends a command's process group, by force after Grace.
type Stop struct {
	PID   int
	Grace time.Duration
}

// Extract deletes Remove, and then unpacks the tar that follows in Dir, for User. Dir is made if it is missing.
type Extract struct {
	Dir, User string
	Remove    []string
}

// Archive asks for a tar of those of the names in Dir that exist, less what the globs in Exclude match.
type Archive struct {
	Dir            string
	Names, Exclude []string
}

// A Link is a symbolic link to make.
type Link struct{ Path, Target string }

// A Reply is one message of an answer. The last has Done or Error.
type Reply struct {
	PID            int      `json:",omitempty"`
	Stdout, Stderr []byte   `json:",omitempty"`
	Paths          []string `json:",omitempty"`
	Unlimited      bool     `json:",omitempty"`

	Done             bool   `json:",omitempty"`
	ExitCode, Signal int    `json:",omitempty"`
	OutOfMemory      bool   `json:",omitempty"`
	Error            string `json:",omitempty"`
}

// Config returns the settings of both ends of a session.
func Config() *yamux.Config {
	c := yamux.DefaultConfig()
	// A busy or suspended machine is no reason to give up, and a closed pipe is noticed at once.
	c.EnableKeepAlive, c.ConnectionWriteTimeout, c.StreamOpenTimeout, c.StreamCloseTimeout = false, 24*time.Hour, 0, 0
	c.LogOutput = io.Discard
	return c
}

// Pipes makes one connection of two pipes. Closing it closes the one that is written.
type Pipes struct {
	io.Reader
	io.WriteCloser
}

// A Stream carries messages, each on a line, and then perhaps raw data.
type Stream struct {
	net.Conn
	reader *bufio.Reader
}

// NewStream wraps a stream of a session.
func NewStream(conn net.Conn) *Stream { return &Stream{conn, bufio.NewReader(conn)} }

func (s *Stream) Read(p []byte) (int, error) { return s.reader.Read(p) }

// CloseWrite is Close, which leaves a session's stream open for reading.
func (s *Stream) CloseWrite() error { return s.Close() }

// Send writes one message.
func (s *Stream) Send(message any) error { return json.NewEncoder(s.Conn).Encode(message) }

// Receive reads one message.
func (s *Stream) Receive(message any) error {
	line, err := s.reader.ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	return json.Unmarshal(line, message)
}
