package clitest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// A program is a main package of the checkout, and the way in which it is built.
type program struct {
	folder string
	race   bool
}

var (
	builds sync.Map // of program to func() (string, error)
	// Tests change HOME and PATH, but the compiler needs the real ones.
	buildEnv = os.Environ()
)

// Binary builds a program, once for each test process, and returns its path.
// It is named by its folder in the checkout, such as "rigmode". If the tests
// run with the race detector, so does the program.
func Binary(t testing.TB, folder string) string {
	t.Helper()
	info, ok := debug.ReadBuildInfo()
	return program{
		folder, ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}),
	}.buildOnce(t)
}

// PlainBinary is Binary without the race detector, which no limit on memory leaves room for.
func PlainBinary(t testing.TB, folder string) string {
	t.Helper()
	return program{folder: folder}.buildOnce(t)
}

// Build builds the program in folder, as users do.
func Build(folder string) (string, error) { return program{folder: folder}.build() }

func (p program) buildOnce(t testing.TB) string {
	t.Helper()
	once, _ := builds.LoadOrStore(p, sync.OnceValues(p.build))
	path, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// build writes the program under .cache/bin, where the test processes of all packages share it.
func (p program) build() (string, error) {
	name := filepath.Base(p.folder)
	dir := filepath.Join(Root(), ".cache", "bin", name)
	if p.race {
		dir = filepath.Join(Root(), ".cache", "race", "bin", name)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	if err := errors.Join(p.compile(dir), lock.Unlock()); err != nil {
		return "", fmt.Errorf("building %s: %w", p.folder, err)
	}
	return exec.LookPath(filepath.Join(dir, name))
}

func (p program) compile(dir string) error {
	build := exec.Command("go", "build", "-o", dir)
	build.Dir, build.Env = filepath.Join(Root(), p.folder), append(slices.Clip(buildEnv), "CGO_ENABLED=0")
	if p.race {
		overlay, _ := json.Marshal(struct{ Replace map[string]string }{map[string]string{ // strings always encode
			filepath.Join(build.Dir, "race_options.go"): filepath.Join(Root(),
				"shared/testkit/clitest/testdata/race_options.go"),
		}})
		if err := os.WriteFile(dir+".json", overlay, 0o666); err != nil {
			return err
		}
		build.Args, build.Env = append(build.Args, "-race", "-overlay", dir+".json"), buildEnv
	}
	if log, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, log)
	}
	return nil
}
