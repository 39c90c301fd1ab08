package importer

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// What every one of SWE-bench's images and scripts has.
const (
	testbed      = "/testbed"
	officialFrom = ">>>>> Start Test Output"
	officialTo   = ">>>>> End Test Output"
)

// The official harness gives an instance's tests this many seconds.
const officialTimeout = 1800

const applyPatch = "#!/bin/sh\ngit apply /solution/solution.patch || patch --batch -p1 -i /solution/solution.patch\n"

// inImage drafts a task that lives in the instance's image, and that its own script grades.
func (in instance) inImage() (d task.Draft, err error) {
	if in.Image == "" || in.EvalScript == "" {
		return d, exitcode.New("invalid_instance", "the row has no image or no eval_script").
			WithHint("export the instances from version 5 of the data set, or import them without --image")
	}
	format, known := logFormat(in.LogParser)
	if !known {
		return d, exitcode.New("unsupported_instance", "the logs of %.60q cannot be read", cmp.Or(in.LogParser, "no log_parser")).
			WithHint("import it without --image")
	}
	script, err := markTests(in.EvalScript)
	if err != nil {
		return d, exitcode.New("invalid_instance", "%w", err).WithHint("correct the row, or leave it out")
	}
	const evaluator = "test_log_evaluator"
	d.Container = &task.Container{Image: in.Image, Workdir: testbed}
	if strings.Contains(script, "conda activate testbed") {
		// The image activates it only in root's own shell, which the agent's fresh home does not start.
		d.Container.Env = map[string]string{"PATH": "/opt/miniconda3/envs/testbed/bin:/opt/miniconda3/bin:" +
			"/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
	}
	d.Verifier = &task.Verifier{
		Command: []string{"bash", "/tests/eval.sh"}, TimeoutSeconds: officialTimeout, Network: task.OpenNetwork,
	}
	d.Solution, d.Evaluators = &task.Solution{Script: "solution/solve.sh"}, []string{evaluator}
	d.EvaluatorInputs = map[string]task.EvaluatorInput{
		evaluator: {TestLog: &task.TestLog{Format: format, FailToPass: in.FailToPass, PassToPass: in.PassToPass}},
	}
	d.Hidden = workspace.Diff{{Path: "eval.sh", New: &workspace.File{Mode: workspace.Regular, Data: []byte(script)}}}
	d.Fill = func(dir string) error {
		dir = filepath.Join(dir, "solution")
		return errors.Join(os.Mkdir(dir, 0o777), os.WriteFile(filepath.Join(dir, "solve.sh"), []byte(applyPatch), 0o777),
			os.WriteFile(filepath.Join(dir, "solution.patch"), []byte(in.Patch), 0o666))
	}
	return d, nil
}

// logFormat knows the parsers of the Python repositories, most of which are pytest's under another name.
func logFormat(parser string) (task.LogFormat, bool) {
	switch strings.TrimPrefix(parser, "parse_log_") {
	case "django":
		return task.UnittestLog, true
	case "sympy":
		return task.SympyLog, true
	case "pytest", "pytest_options", "pytest_v2", "astroid", "astropy", "flask", "marshmallow", "matplotlib", "pvlib",
		"pydicom", "pylint", "pyvista", "requests", "scikit", "seaborn", "sphinx", "sqlfluff", "xarray":
		return task.PytestLog, true
	}
	return "", false
}

// markTests has the script print our marks in place of its own, the second with the runner's exit status. Its own
// show only in the shell's trace, so with both streams in one they keep their order.
func markTests(script string) (string, error) {
	lines, from, to := strings.Split(script, "\n"), -1, -1
	for i, line := range lines {
		// A line of the test patch starts with +, - or a space.
		if !strings.HasPrefix(line, ":") && !strings.HasPrefix(line, "echo") {
			continue
		}
		if strings.Contains(line, officialFrom) {
			from = i
		} else if strings.Contains(line, officialTo) {
			to = i
		}
	}
	if from < 0 || to < from {
		return "", errors.New("eval_script does not mark where its tests start and end")
	}
	lines[from] = `set +x; exec 2>&1; echo "` + task.LogStart + `"`
	lines[to] = `printf '\n%s %s\n' "` + task.LogEnd + `" "$?"`
	return strings.Join(lines, "\n"), nil
}
