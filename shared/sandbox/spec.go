package sandbox

import (
	"cmp"
	"time"
)

// A Spec describes an environment. Its paths are absolute, and are those of this machine.
type Spec struct {
	// Dir is the working folder. It is writable.
	Dir string
	// Home becomes HOME and is writable. If empty, the run gets a throwaway one.
	Home string
	// Env holds NAME=value pairs, added to HOME, PATH, PWD, TMPDIR and LANG.
	// Nothing is inherited. A PATH here is searched instead of the caller's.
	Env []string
	// Path lists folders of the run's own, such as a virtual environment's
	// bin, that go first on PATH.
	Path []string
	// Tools names programs, besides each command's own, that must work wherever they are
	// installed. Those that are not installed are left out.
	Tools []string
	// ReadOnly and Writable list further files and folders that the run sees.
	ReadOnly, Writable []string
	// Hide lists further folders to keep invisible, even below a visible one.
	Hide []string
	// Overlay, if set, shows one writable folder merged with others. It takes Isolation.Overlay.
	Overlay *Overlay

	Network Network
	Bridges []Bridge
	Limits  Limits
}

// An Overlay shows the folder Dir over the Lower ones, which no command can change or see otherwise. All that commands
// write goes to Dir, in the form of overlayfs. Work is an empty folder on Dir's file system.
type Overlay struct {
	Dir, Work string
	Lower     []string
}

// Network says what a run can reach besides its bridges.
type Network int

const (
	// NoNetwork leaves a run only a loopback interface of its own.
	NoNetwork Network = iota
	// OpenNetwork shares the machine's network and its proxy settings.
	OpenNetwork
)

// Limits bound each command. A zero field takes its default.
type Limits struct {
	Time   time.Duration // by default, none
	Memory int64         // bytes, over all processes and in-memory files; Linux only
	Cores  int           // by default, all; Linux only
	Disk   int64         // bytes by which its writable folders may grow; by default, any
	Grace  time.Duration // between SIGTERM and SIGKILL when the run is ended
	Output int64         // bytes, on each of stdout and stderr
}

// The default limits.
const (
	DefaultMemory = 8 << 30
	DefaultOutput = 128 << 20
	DefaultGrace  = 2 * time.Second
)

// WithDefaults fills in the zero fields.
func (l Limits) WithDefaults() Limits {
	l.Memory = cmp.Or(l.Memory, DefaultMemory)
	l.Output = cmp.Or(l.Output, DefaultOutput)
	l.Grace = cmp.Or(l.Grace, DefaultGrace)
	return l
}
