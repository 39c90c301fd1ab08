package cli

import (
	"errors"
	"os"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// machine sets up what runs code here: the sandbox, the runner and the grader.
type machine struct {
	files *projectFiles
	cells *cell.Runner
	temp  *workspace.Scratch
}

// gatherTempFiles puts the temporary files to come where they do not outlast even kill -9 for long.
func (m *machine) gatherTempFiles() (err error) {
	if m.temp == nil {
		m.temp, err = workspace.ScratchForTempFiles("akbench")
	}
	return err
}

// sandbox returns a proven sandbox that hides the project, or none under --no-sandbox.
func (m *machine) sandbox(c *cli.Context) (sandbox.Sandbox, error) {
	if err := m.gatherTempFiles(); err != nil {
		return nil, err
	}
	if c.Bool("no-sandbox") {
		return host.Unconfined(), nil
	}
	return host.New(c.Context, m.files.project.PrivateDirs()...)
}

// sandboxIfNeeded is sandbox for work that may all run in containers. If there is none, only its use fails.
func (m *machine) sandboxIfNeeded(c *cli.Context) (sandbox.Sandbox, error) {
	box, err := m.sandbox(c)
	if errors.Is(err, host.ErrUnavailable) {
		return host.Missing(err), nil
	}
	return box, err
}

// runner returns the runner of cells, in the sandbox that the flags ask for.
func (m *machine) runner(c *cli.Context) (*cell.Runner, error) {
	if m.cells != nil {
		return m.cells, nil
	}
	registry, err := m.files.registry()
	if err != nil {
		return nil, err
	}
	box, err := m.sandboxIfNeeded(c)
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname() // a run does without
	m.cells, err = cell.NewRunner(cell.Options{Project: m.files.project, Registry: registry, Sandbox: box, Worker: host})
	return m.cells, err
}

// grading returns what prepares tasks and what grades them, in one sandbox.
func (m *machine) grading(c *cli.Context) (*checkout.Store, *grade.Grader, error) {
	registry, err := m.files.registry()
	if err != nil {
		return nil, nil, err
	}
	box, err := m.sandboxIfNeeded(c)
	if err != nil {
		return nil, nil, err
	}
	grader := grade.New(box, registry)
	grader.Judges = sync.OnceValues(func() (grade.Judges, error) {
		runner, err := m.runner(c)
		if err != nil {
			return nil, err
		}
		return runner.Judges()
	})
	return checkout.NewStore(box, m.files.project.Paths.Repositories), grader, nil
}
