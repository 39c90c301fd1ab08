package transcript

import (
	"io/fs"
	"time"
)

// A Parser reads the output of one run. It is not safe for concurrent use.
type Parser struct {
	builder
	format         format
	newFormat      func(*builder) format
	stdout, stderr lineWriter
}

// A format reads one client's output into a builder.
type format interface {
	// read takes one line of stdout.
	read(line []byte)
	// finish adds what the client left in its home folder, which may be nil.
	finish(home fs.FS)
}

// A logFormat is that of a client that tells of failed model calls only on stderr.
type logFormat interface {
	readLog(line []byte)
}

func newParser(newFormat func(*builder) format) *Parser {
	p := &Parser{newFormat: newFormat}
	p.counted = map[string]bool{}
	p.result.ToolCalls = map[string]int{}
	p.format = newFormat(&p.builder)
	p.stdout.read, p.stderr.read = p.format.read, func([]byte) {}
	if logs, ok := p.format.(logFormat); ok {
		p.stderr.read = logs.readLog
	}
	return p
}

// OnStep has each step passed to handle as soon as it is known.
func (p *Parser) OnStep(handle func(Step)) { p.onStep = handle }

// Stdout takes a piece of the client's events, of any length, and the time at which it came.
func (p *Parser) Stdout(at time.Time, piece []byte) {
	p.now = at
	_, _ = p.stdout.Write(piece) // never fails
}

// Stderr takes a piece of the client's log, likewise.
func (p *Parser) Stderr(at time.Time, piece []byte) {
	p.now = at
	_, _ = p.stderr.Write(piece) // never fails
}

// Stuck reports whether the client is retrying what cannot succeed, and so should be stopped.
func (p *Parser) Stuck() bool { return p.ending.Stuck }

// Finish ends the output. home, if not nil, is the client's home folder, whose logs hold what its events leave out.
// The Result lacks the prompt, and what only the process tells: status, exit code, version and times.
func (p *Parser) Finish(at time.Time, home fs.FS) (Result, Ending) {
	p.now = at
	p.stdout.flush()
	p.stderr.flush()
	p.format.finish(home)
	return p.result, p.ending
}

// An Ending is how a run ended by the client's own account.
type Ending struct {
	// Status is empty if the client reported none. Problem explains any but Completed.
	Status  Status
	Problem string
	// Stuck is set if the parser, not the client, decided the Status. See Parser.Stuck.
	Stuck bool
	// ProviderFault is set if the client was still retrying a failed model call.
	ProviderFault string
}
