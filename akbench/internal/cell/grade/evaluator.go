package grade

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// An evaluator is a descriptor bound to one task.
type evaluator struct {
	*descriptor.Evaluator
	kind    scorer
	box     sandbox.Sandbox
	start   *checkout.Start
	input   task.EvaluatorInput
	options Options
	guard   *attempt.Guard

	satisfied concurrent.Memo[struct{}, bool] // whether the untouched task passes
	files     concurrent.Memo[struct{}, *fileIndex]
}

func (g *Grader) newEvaluator(
	ctx context.Context, start *checkout.Start, ref string, options Options,
) (*evaluator, error) {
	d, err := g.registry.Evaluators.Find(ref)
	if err != nil {
		return nil, err
	}
	if err := checkFits(start.Task, d); err != nil {
		return nil, err
	}
	input, ok := start.Task.EvaluatorInputs[ref]
	if !ok {
		input = start.Task.EvaluatorInputs[d.ID]
	}
	input.Command = testrun.FirstCommand(options.Input.Command, input.Command, d.Command)
	input.Script = cmp.Or(options.Input.Script, input.Script)
	input.ReferencePatch = cmp.Or(options.Input.ReferencePatch, input.ReferencePatch)

	e := &evaluator{Evaluator: d, box: g.box, start: start, input: input, options: options}
	if start.Images != nil {
		e.box = start.Sandbox()
	}
	if e.guard, err = newGuard(start, input.Command); err != nil {
		return nil, err
	}
	e.kind, err = kinds[d.Kind].bind(ctx, e)
	return e, err
}

func newGuard(start *checkout.Start, command []string) (*attempt.Guard, error) {
	t := start.Task
	guard, err := attempt.NewGuard(attempt.Rules{
		Subdir: subdir(start), Protected: t.Protected, Editable: t.EditableTests,
		WritesTests: len(t.EditableTests) == 0 && t.Category == "testing",
		Commands:    [][]string{command}, Solution: start.Solution, HasSolution: t.HasSolution(),
	})
	if err != nil {
		return nil, t.Errorf("%v", err).WithHint("write it like tests/**/*.py")
	}
	return guard, nil
}

// lacks reports a setting that the evaluator cannot do without.
func (e *evaluator) lacks(key string) error {
	return task.ErrInvalid.New("%s has no %s", e.ID, key).
		WithHint("set evaluator_inputs.%s.%s in %s", e.ID, key, e.start.Task.File)
}

// require checks that a command's program is installed and, for "python -m", its module.
func (e *evaluator) require(ctx context.Context, command []string) error {
	if err := e.start.Require(command[0]); err != nil {
		return err
	}
	if len(command) < 3 || !strings.HasPrefix(path.Base(command[0]), "python") || command[1] != "-m" {
		return nil
	}
	module, _, _ := strings.Cut(command[2], ".")
	return e.inCopy(nil, func(t *testrun.Shell) error {
		result, err := t.Run(ctx, append(command[:1:1], checkout.FindModuleArgs(module)...), nil)
		if err != nil || result.OK() {
			return err
		}
		return checkout.ErrMissingToolchain.New("it needs the Python module %s, which is not installed", module).
			WithHint(`install it with "python3 -m pip install %s" or your system's package, or in the task's setup`,
				module)
	})
}

// taskPath resolves a path from the evaluator's settings.
func (e *evaluator) taskPath(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return e.start.Task.Path(name)
}

// hiddenTests returns the diff that lays the hidden tests over the folder under.
func (e *evaluator) hiddenTests(under string) (workspace.Diff, error) {
	hidden, err := workspace.Overlay(e.taskPath(e.start.Task.HiddenTests), under)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return hidden, err
}

// subdir returns the working folder as a slash-separated path from the top.
func subdir(start *checkout.Start) string {
	return path.Clean(filepath.ToSlash(start.Task.Repository.Subdir))
}

// fromWorkDir returns a path from the top as one from the working folder, if it lies there.
func fromWorkDir(start *checkout.Start, name string) (string, bool) {
	return Below(subdir(start), name)
}

// Below returns a path from the top as one from dir, if it lies there.
func Below(dir, name string) (string, bool) {
	if dir == "." {
		return name, true
	}
	return strings.CutPrefix(name, dir+"/")
}
