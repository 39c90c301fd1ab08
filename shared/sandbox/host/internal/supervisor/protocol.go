//go:build unix

package supervisor

import (
	"errors"
	"strconv"
	"syscall"
)

// A program becomes a supervisor if its environment holds Marker. Descriptor 3 is
// then a socket, on which a byte brings the four descriptors of each job: the
// command's standard streams and the job's lifeline. That is a socket too, since
// a run could reopen a pipe through /proc.
//
// On the lifeline the tool sends a Job, and then a byte if it wants the command
// to get SIGTERM. The supervisor sends a byte with the socket of each port, then
// Reports, and closes it when the job is over.
const (
	Marker     = markerName + "=1"
	markerName = "RIGKIT_SUPERVISOR"
	jobsFD     = 3
)

// A lifeline is the supervisor's end of one.
type lifeline int

// nextJob returns the descriptors of the next job, or nil when there is no other.
func nextJob() []int {
	rights := make([]byte, syscall.CmsgSpace(4*4))
	_, n, _, _, err := syscall.Recvmsg(jobsFD, make([]byte, 1), rights, 0)
	if errors.Is(err, syscall.EINTR) {
		return nextJob()
	}
	return Descriptors(rights[:max(n, 0)])
}

// Descriptors returns those that came with a message.
func Descriptors(rights []byte) []int {
	messages, _ := syscall.ParseSocketControlMessage(rights) // None is the answer to any flaw.
	if len(messages) != 1 {
		return nil
	}
	fds, _ := syscall.ParseUnixRights(&messages[0])
	return fds
}

// A Job is what a supervisor is asked to do. No text in it may hold a NUL.
type Job struct {
	Command, Env []string
	Dir          string
	Memory       int64 // bytes
	Ports        []int // to listen on
	Cores        []int // to run on; if there are none, any
	Overlay      bool  // whether the command works on one
}

// sizeDigits is the width of the number that tells an encoded job's size.
const sizeDigits = 10

// Encode returns the job as it is sent: its size, then fields that end in NUL.
func (j Job) Encode() []byte {
	fields := []string{
		strconv.FormatInt(j.Memory, 10), joinNumbers(j.Ports), joinNumbers(j.Cores), strconv.Itoa(len(j.Env)), j.Dir,
		strconv.FormatBool(j.Overlay),
	}
	data := []byte("0000000000")
	for _, field := range append(append(fields, j.Env...), j.Command...) {
		data = append(append(data, field...), 0)
	}
	size := strconv.Itoa(len(data) - sizeDigits)
	copy(data[sizeDigits-len(size):], size)
	return data
}

func (l lifeline) receiveJob() (job Job, ok bool) {
	fields := split(l.receive(number(l.receive(sizeDigits))), 0)
	if len(fields) < 7 {
		return job, false
	}
	job.Memory, _ = strconv.ParseInt(fields[0], 10, 64) // The tool wrote it.
	job.Ports, job.Cores = splitNumbers(fields[1]), splitNumbers(fields[2])
	job.Overlay = fields[5] == "true"
	env, rest := number(fields[3]), fields[6:len(fields)-1]
	job.Dir, job.Env, job.Command = fields[4], rest[:env], rest[env:]
	return job, true
}

// receive returns the next size bytes, or nothing if the tool is gone.
func (l lifeline) receive(size int) string {
	data := make([]byte, size)
	for have := 0; have < size; {
		n, err := syscall.Read(int(l), data[have:])
		if n <= 0 && !errors.Is(err, syscall.EINTR) {
			return ""
		}
		have += max(n, 0)
	}
	return string(data)
}

// Outcome says how far a job got.
type Outcome int

// The outcomes of a job.
const (
	Silent Outcome = iota // the supervisor never ran
	Lost                  // it was killed while the command ran
	CannotStart
	Ended
	OutOfMemory
	TooManyProcesses
)

// A Report is the state of a job. The last one sent stands.
type Report struct {
	Outcome          Outcome
	ExitCode, Signal int
	// Group is the command's process group, in the supervisor's PID namespace.
	Group  int
	Reason string // for CannotStart
}

func killedBy(signal syscall.Signal, outcome Outcome) Report {
	return Report{Outcome: outcome, ExitCode: 128 + int(signal), Signal: int(signal)}
}

// send starts with the separator, which a tool that expects a socket may consume.
func (l lifeline) send(r Report) {
	data := []byte{'\n'}
	for _, n := range []int{int(r.Outcome), r.ExitCode, r.Signal, r.Group} {
		data = append(strconv.AppendInt(data, int64(n), 10), 0)
	}
	for _, b := range []byte(r.Reason) {
		if b == '\n' { // It would start another report.
			b = ' '
		}
		data = append(data, b)
	}
	_, _ = syscall.Write(int(l), data) // It fails only if the tool is gone.
}

// LastReport returns the last report in what a supervisor has sent.
func LastReport(sent string) Report {
	reports := split(sent, '\n')
	f := split(reports[len(reports)-1], 0)
	if len(f) != 5 {
		return Report{}
	}
	return Report{Outcome(number(f[0])), number(f[1]), number(f[2]), number(f[3]), f[4]}
}

func split(s string, separator byte) (fields []string) {
	start := 0
	for i := range len(s) {
		if s[i] == separator {
			fields, start = append(fields, s[start:i]), i+1
		}
	}
	return append(fields, s[start:])
}

// number reads a number that this package or the kernel wrote. Anything else is 0.
func number(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

func joinNumbers(numbers []int) (text string) {
	for _, n := range numbers {
		text += " " + strconv.Itoa(n)
	}
	return text
}

func splitNumbers(text string) (numbers []int) {
	for _, field := range split(text, ' ')[1:] {
		numbers = append(numbers, number(field))
	}
	return numbers
}
