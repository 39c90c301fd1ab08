package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A python is the interpreter that a task's runs know as both python and
// python3. The zero python is for a task that needs none.
type python struct {
	interpreter string
	aliases     string // a folder for PATH
}

var pythonNames = []string{"python", "python3"}

func (p python) provides(name string) bool {
	return p.interpreter != "" && slices.Contains(pythonNames, name)
}

func (p python) addTo(spec *sandbox.Spec) {
	if p.interpreter == "" {
		return
	}
	spec.Tools = append(spec.Tools, p.interpreter, "python3")
	if p.aliases != "" {
		spec.Path = append(spec.Path, p.aliases)
		spec.ReadOnly = append(spec.ReadOnly, p.aliases)
	}
}

// choosePython picks the task's interpreter, if anything in the task speaks of Python.
func (st *Start) choosePython(ctx context.Context) (python, error) {
	t := st.Task
	words := slices.Concat(t.Tools, t.Commands(), t.Evaluators)
	for _, input := range t.EvaluatorInputs {
		words = append(append(words, input.Command...), input.Script)
	}
	refersTo := func(part string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, part) })
	}
	hasCode := st.Base != nil &&
		slices.ContainsFunc(st.Paths(), func(path string) bool { return strings.HasSuffix(path, ".py") })
	if !hasCode && !refersTo("python") && !refersTo("pytest") && !refersTo("pip") &&
		!refersTo("uv sync") && !refersTo("poetry") {
		return python{}, nil
	}
	return st.store.python(ctx)
}

// python prefers an interpreter that has pytest: the first on PATH is often a
// version manager's, while the system's packages have it.
func (s *Store) python(ctx context.Context) (python, error) {
	return s.pythons.Get(s.image(), func() (python, error) {
		var candidates []string
		for _, name := range []string{"python3", "/usr/bin/python3", "python"} {
			if path, err := s.box.LookPath(name); err == nil {
				candidates = append(candidates, path)
			}
		}
		if len(candidates) == 0 {
			return python{}, nil
		}
		chosen := slices.IndexFunc(candidates, func(path string) bool { return s.hasPytest(ctx, path) })
		if err := ctx.Err(); err != nil {
			return python{}, err
		}
		return s.aliasPython(candidates[max(chosen, 0)])
	})
}

func (s *Store) hasPytest(ctx context.Context, interpreter string) bool {
	dir, err := os.MkdirTemp("", "akbench-python-")
	if err != nil {
		return false
	}
	defer workspace.Discard(dir)
	result, err := sandbox.Run(ctx, s.box, sandbox.Spec{Dir: dir, Limits: sandbox.Limits{Time: time.Minute}},
		sandbox.Command{Args: append([]string{interpreter}, FindModuleArgs("pytest")...)})
	return err == nil && result.OK()
}

// FindModuleArgs returns the arguments with which Python exits 0 if it has a module.
func FindModuleArgs(module string) []string {
	return []string{"-c", "import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))", module}
}

// aliasPython writes scripts and not links, which would lose a virtual environment.
func (s *Store) aliasPython(interpreter string) (python, error) {
	p := python{interpreter: interpreter}
	if runtime.GOOS == "windows" {
		return p, nil
	}
	p.aliases = filepath.Join(s.dir, "python", manifest.Name(interpreter)[:12])
	if err := os.MkdirAll(p.aliases, 0o755); err != nil {
		return p, err
	}
	script := []byte("#!/bin/sh\nexec " + shellquote.Join(interpreter) + ` "$@"` + "\n")
	for _, name := range pythonNames {
		path := filepath.Join(p.aliases, name)
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			if err := safefile.Write(path, script, 0o755); err != nil {
				return p, err
			}
		}
	}
	return p, nil
}

// makeVirtualEnv borrows the interpreter's own pip, which is quicker than
// installing another and works where Debian has left ensurepip out.
const makeVirtualEnv = `if python3 -c 'import pip' 2>/dev/null && python3 -m venv --system-site-packages --without-pip .venv &&
  .venv/bin/python -c 'import pip' 2>/dev/null; then
  printf '#!/bin/sh\nexec "%s/.venv/bin/python" -m pip "$@"\n' "$PWD" | tee .venv/bin/pip >.venv/bin/pip3
  chmod +x .venv/bin/pip .venv/bin/pip3
else
  python3 -m venv --system-site-packages .venv
fi`

// withVirtualEnv gives a setup that calls pip a place to install to, unless it makes its own.
func withVirtualEnv(setup []string) []string {
	script := strings.Join(slices.DeleteFunc(slices.Clone(setup), isOptional), "\n")
	words := strings.Fields(script)
	if !strings.Contains(script, "venv") && (slices.Contains(words, "pip") || slices.Contains(words, "pip3")) {
		return append([]string{makeVirtualEnv}, setup...)
	}
	return setup
}
