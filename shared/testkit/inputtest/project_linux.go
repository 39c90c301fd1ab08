package inputtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// The caps. Processor time, unlike the clock, does not depend on the machine's load.
const (
	memoryCap = 512 << 20
	secondCap = 20
	hang      = 3 * time.Minute
)

// A Kind is one kind of file.
type Kind struct {
	// Path is from the project's folder. The user's home is its folder "home".
	Path string
	// Text is the file, cleanly saved. It is there while the other kinds are tried.
	Text string
	// Command is the arguments of a run whose output depends on the file.
	Command string
	// Makes is a file that the command writes. It is part of the result, and its folder is then removed.
	Makes string
	// Varies is a pattern for the part of the output that differs each time.
	Varies string
	// Unseen is set where the command reads the file, but shows only that it is refused.
	Unseen bool
	// Alias is another name under which the file is found.
	Alias string
	// Refused names the savings that must give an error which names the file.
	Refused []string
	// Skipped names the savings and obstacles that do not apply.
	Skipped []string
	// Floods are texts that strain the reader. Each may be read or refused.
	Floods []Flood
}

// A Project is a folder in which a tool runs.
type Project struct {
	Dir     string
	command []string
}

// New returns a git repository that holds the file of each kind.
func New(t *testing.T, tool string, kinds []Kind) *Project {
	t.Helper()
	p := &Project{t.TempDir(), []string{
		clitest.Require(t, "prlimit"), fmt.Sprint("--data=", memoryCap), fmt.Sprint("--cpu=", secondCap), "--core=0",
		clitest.PlainBinary(t, tool),
	}}
	must.OK(t, exec.Command(clitest.Require(t, "git"), "init", "-q", p.Dir).Run())
	for _, kind := range kinds {
		p.Write(t, kind.Path, kind.Text)
	}
	return p
}

// Write puts a file in place of whatever is at name.
func (p *Project) Write(t *testing.T, name, text string) {
	t.Helper()
	must.OK(t, os.WriteFile(p.clear(t, name), []byte(text), 0o666))
}

func (p *Project) clear(t *testing.T, name string) (path string) {
	t.Helper()
	path = filepath.Join(p.Dir, name)
	must.OK(t, os.RemoveAll(path), os.MkdirAll(filepath.Dir(path), 0o777))
	return path
}

// Run returns all that the tool prints, and its exit status. A crash fails the test.
func (p *Project) Run(t *testing.T, what, command string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), hang)
	defer cancel()
	run := exec.CommandContext(ctx, p.command[0], slices.Concat(p.command[1:], strings.Fields(command))...)
	// Each thread's stack counts against the cap, so their number must not follow the machine.
	run.Dir, run.Env = p.Dir, append(clitest.GitEnv(), "HOME="+filepath.Join(p.Dir, "home"),
		"PATH=/usr/bin:/bin", "GOMAXPROCS=2")
	printed, err := run.CombinedOutput()
	status := run.ProcessState.ExitCode()
	if status != exitcode.Done && status != exitcode.Failed {
		t.Errorf("%s: %v\n%.500s", what, err, printed)
	}
	return fmt.Sprintf("%s\nexit status %d", printed, status)
}

func (p *Project) result(t *testing.T, what string, kind Kind) string {
	t.Helper()
	printed := p.Run(t, what, kind.Command)
	if kind.Makes != "" {
		made, _ := os.ReadFile(filepath.Join(p.Dir, kind.Makes)) // a failure makes none
		p.clear(t, filepath.Dir(kind.Makes))
		printed += "\n" + string(made)
	}
	if kind.Varies == "" {
		return printed
	}
	return regexp.MustCompile(kind.Varies).ReplaceAllString(printed, "")
}

// Try puts each kind through all the checks.
func (p *Project) Try(t *testing.T, kinds []Kind) {
	for _, kind := range kinds {
		t.Run(kind.Path, func(t *testing.T) {
			defer p.Write(t, kind.Path, kind.Text)
			clean := p.result(t, "clean", kind)
			p.clear(t, kind.Path)
			if p.result(t, "absent", kind) == clean && !kind.Unseen {
				t.Fatalf("the file makes no difference to:\n%s", clean)
			}
			p.tryAlias(t, kind, clean)
			p.trySavings(t, kind, clean)
			p.tryObstacles(t, kind)
			for _, flood := range kind.Floods {
				p.Write(t, kind.Path, flood.Text())
				if got := p.result(t, flood.Name, kind); !strings.Contains(got, flood.Want) {
					t.Errorf("%s: want %q in:\n%.500s", flood.Name, flood.Want, got)
				}
			}
		})
	}
}

func (p *Project) tryAlias(t *testing.T, kind Kind, clean string) {
	if kind.Alias == "" {
		return
	}
	name := filepath.Join(filepath.Dir(kind.Path), kind.Alias)
	p.Write(t, name, kind.Text)
	got := strings.ReplaceAll(p.result(t, name, kind), kind.Alias, filepath.Base(kind.Path))
	if diff := cmp.Diff(strings.Fields(clean), strings.Fields(got)); diff != "" {
		t.Errorf("named %s (-clean +so):\n%s", kind.Alias, diff)
	}
	p.clear(t, name)
}

func (p *Project) trySavings(t *testing.T, kind Kind, clean string) {
	for _, saving := range Savings {
		saved := saving.Save(kind.Text)
		if saved == kind.Text || slices.Contains(kind.Skipped, saving.Name) {
			continue
		}
		p.Write(t, kind.Path, saved)
		got := p.result(t, saving.Name, kind)
		if slices.Contains(kind.Refused, saving.Name) {
			kind.wantNamed(t, saving.Name, got, clean)
		} else if diff := cmp.Diff(clean, got); diff != "" {
			t.Errorf("%s (-clean +saved so):\n%s", saving.Name, diff)
		}
	}
}

// An obstacle stands where the file should, and cause is a word of the message that it gets.
var obstacles = []struct {
	name, cause string
	put         func(path string) error
}{
	{"pipe", "regular file", func(path string) error { return syscall.Mkfifo(path, 0o666) }},
	{"folder", "regular file", func(path string) error { return os.Mkdir(path, 0o777) }},
	{"dangling link", "link", func(path string) error { return os.Symlink("nowhere", path) }},
	{"link loop", "link", func(path string) error { return os.Symlink(filepath.Base(path), path) }},
	{"Latin-1", "UTF-8", func(path string) error { return os.WriteFile(path, []byte("caf\xe9\n"), 0o666) }},
	{"4 GiB", "limit", func(path string) error {
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			return err
		}
		return os.Truncate(path, 4<<30)
	}},
}

func (p *Project) tryObstacles(t *testing.T, kind Kind) {
	for _, obstacle := range obstacles {
		must.OK(t, obstacle.put(p.clear(t, kind.Path)))
		got := strings.ReplaceAll(p.result(t, obstacle.name, kind), p.Dir, "")
		explained := strings.Contains(got, filepath.Base(kind.Path)) && strings.Contains(got, obstacle.cause)
		if !explained && !slices.Contains(kind.Skipped, obstacle.name) {
			t.Errorf("%s: want the file's name and %q in:\n%.400s", obstacle.name, obstacle.cause, got)
		}
	}
}

func (k Kind) wantNamed(t *testing.T, what, got, clean string) {
	if got == clean || !strings.Contains(got, filepath.Base(k.Path)) {
		t.Errorf("%s: want a message that names the file, got:\n%s", what, got)
	}
}
