//go:build unix

package supervisor

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// connect returns the two ends of a lifeline.
func connect(t *testing.T) (tool *os.File, supervisor lifeline) {
	t.Helper()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	must.OK(t, err)
	return os.NewFile(uintptr(fds[0]), "lifeline"), lifeline(fds[1])
}

func FuzzJobRoundTrip(f *testing.F) {
	f.Add("sh\x00-c\x00echo a\nb", "A=1\x00B=\x00", "/work dir", int64(8<<30), []byte{80, 1}, []byte{0})
	f.Add("", "", "", int64(0), []byte{}, []byte{})
	f.Fuzz(func(t *testing.T, command, env, dir string, memory int64, ports, cores []byte) {
		numbers := func(seeds []byte) (list []int) {
			for _, seed := range seeds {
				list = append(list, int(seed)*257)
			}
			return list
		}
		sent := Job{
			Command: strings.Split(command, "\x00"), Env: strings.Split(env, "\x00")[1:],
			Dir:    strings.ReplaceAll(dir, "\x00", ""),
			Memory: memory, Ports: numbers(ports), Cores: numbers(cores), Overlay: len(cores) > 0,
		}
		tool, line := connect(t)
		defer syscall.Close(int(line)) //nolint:errcheck // It is known to be open.
		go func() {
			defer tool.Close()
			_, _ = tool.Write(sent.Encode()) // A failure shows as a job that differs.
		}()
		got, ok := line.receiveJob()
		if diff := cmp.Diff(sent, got, cmpopts.EquateEmpty()); !ok || diff != "" {
			t.Errorf("received: %v (-sent +got):\n%s", ok, diff)
		}
	})
}

func FuzzReportRoundTrip(f *testing.F) {
	f.Add(int(Ended), 137, 9, 42, "")
	f.Add(int(CannotStart), 0, 0, 0, "its supervisor failed: one cause\nand another")
	f.Fuzz(func(t *testing.T, outcome, exitCode, signal, group int, reason string) {
		sent := Report{Outcome(outcome), exitCode, signal, group, strings.ReplaceAll(reason, "\x00", "")}
		tool, line := connect(t)
		defer tool.Close()
		go func() {
			defer syscall.Close(int(line)) //nolint:errcheck // It is known to be open.
			line.send(killedBy(syscall.SIGKILL, Lost))
			line.send(sent)
		}()
		want := sent
		want.Reason = strings.ReplaceAll(sent.Reason, "\n", " ")
		if diff := cmp.Diff(want, LastReport(string(must.Value(io.ReadAll(tool))))); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}
