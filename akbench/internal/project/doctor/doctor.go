// Package doctor checks that this machine and a project are fit to run a benchmark.
package doctor

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// Status says how much a check's result matters.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Info    Status = "info"    // something optional is absent
	Warning Status = "warning" // some work will not run
	Fail    Status = "fail"
)

// Check is the result of looking at one thing.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Hint   string `json:"hint,omitempty"`
}

func good(name, format string, args ...any) Check {
	return Check{Name: name, Status: OK, Detail: fmt.Sprintf(format, args...)}
}

func bad(name string, status Status, err error) Check {
	return Check{Name: name, Status: status, Detail: err.Error(), Hint: exitcode.Describe(err).Hint}
}

// Options says what Examine looks at.
type Options struct {
	Project *project.Project
	History history.Options
	// Sandbox probes the sandbox that runs would use.
	Sandbox func() (sandbox.Sandbox, error)
}

// Examine runs every check. It changes nothing, and spends no tokens.
func Examine(ctx context.Context, options Options) []Check {
	p := options.Project
	// The sandbox's probe is the slowest check, and need not wait for these.
	descriptors := sync.OnceValues(func() (*descriptor.Registry, []descriptor.File) {
		return descriptor.Scan(p.Paths.Descriptors)
	})
	tasks := sync.OnceValue(func() []task.Folder { return task.Scan(p.Root, p.Paths.Datasets) })

	groups := []func() []Check{
		func() []Check {
			registry, files := descriptors()
			return []Check{
				good("akbench", "%s (%s, %s/%s)", cliapp.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH),
				checkConfig(p), checkFolders(p), checkDisk(p), checkDescriptors(files), checkTasks(tasks(), registry),
			}
		},
		func() []Check { return checkHistory(ctx, options.History) },
		func() []Check {
			registry, _ := descriptors()
			confined := checkSandbox(options.Sandbox())
			if confined.Status == Fail && allInContainers(tasks()) {
				confined.Status = Info
			}
			return append([]Check{confined}, checkEngine(p, registry, tasks())...)
		},
		func() []Check { return checkTools(p.Doctor, tasks()) },
		func() []Check {
			registry, _ := descriptors()
			return checkAgents(p, registry)
		},
		func() []Check { return checkPackages(ctx, p.Doctor.RequiredPackages) },
	}
	results := make([][]Check, len(groups))
	var running sync.WaitGroup
	for i, group := range groups {
		running.Go(func() { results[i] = group() })
	}
	running.Wait()
	return slices.Concat(results...)
}

// Err is nil if no check failed. With strict, a warning fails too.
func Err(checks []Check, strict bool) error {
	if !slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Fail || strict && c.Status == Warning }) {
		return nil
	}
	return exitcode.New("check_failed", "not every check passed").WithHint("follow the hint of each that did not")
}
