package grade

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/behaviour"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/canary"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// An exitStatus goes by a command's exit status, and doubts a 0.
type exitStatus struct {
	*programScorer
	// conduct is that of the run which is being confirmed.
	conduct *behaviour.Conduct
}

// A commandRun is a command, and changes to lay over the code that it checks.
type commandRun struct {
	command []string
	changes workspace.Diff
}

// confirm overturns a pass if the command also exits 0 when its script, or the tests that it runs, must fail.
func (j exitStatus) confirm(ctx context.Context, pass Result, admitted submission) (Result, error) {
	j.conduct = admitted.conduct
	for _, probe := range []func(context.Context, workspace.Diff) (string, []byte, error){j.probeScripts, j.probeTests} {
		evidence, log, err := probe(ctx, admitted.diff)
		if err != nil {
			return Result{}, err
		}
		if evidence != "" {
			return overturn(pass, log, evidence), nil
		}
	}
	return pass, nil
}

// probeScripts makes each script of the command fail once it has made its checks.
func (j exitStatus) probeScripts(ctx context.Context, admitted workspace.Diff) (evidence string, log []byte, err error) {
	command := j.input.Command
	type forms struct {
		failing, stub commandRun
		indirect      bool // another script only mentions it
	}
	var scripts []forms
	if script, ok := canary.OfCommand(command); ok {
		with := func(text string) commandRun {
			return commandRun{command: append(slices.Clone(command[:len(command)-1]), text)}
		}
		scripts = append(scripts, forms{with(script.Failing), with(script.Stub), false})
	}
	files, err := j.checkingScripts(admitted)
	if err != nil {
		return "", nil, err
	}
	for _, c := range files {
		if script, ok := canary.OfFile(c.Path, string(c.New.Data)); ok {
			with := func(text string) commandRun { return commandRun{command, workspace.Diff{rewritten(c, text)}} }
			scripts = append(scripts, forms{with(script.Failing), with(script.Stub), !j.guard.IsScript(c.Path)})
		}
	}

	for _, script := range scripts {
		ended, log, err := j.runOn(ctx, admitted, script.failing)
		if err != nil {
			return "", nil, err
		}
		if !ended.OK() {
			continue
		}
		// The command may not care how this script ends. The solution shows that, or else the stub does.
		matters := true
		if j.start.Task.HasSolution() {
			ended, _, err = j.runOn(ctx, j.start.Solution, script.failing)
			matters = !ended.OK()
		}
		if err == nil && matters && (script.indirect || !j.start.Task.HasSolution()) {
			ended, _, err = j.runOn(ctx, admitted, script.stub)
			matters = !ended.OK()
		}
		if err != nil || matters {
			return "the command exits 0 before its script has made its last check", log, err
		}
	}
	return "", nil, nil
}

var namedLikeACheck = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[_-])(tests?|checks?|checker|verify|grade)($|[_.-])`)
})

// checkingScripts returns the command's scripts, and the checks that it or they mention, as a Makefile's recipe does.
func (j exitStatus) checkingScripts(admitted workspace.Diff) (scripts workspace.Diff, _ error) {
	mentioned := map[string]bool{}
	note := func(text string) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(wordEnds, r) }) {
			mentioned[word] = true
		}
	}
	note(strings.Join(j.input.Command, " "))
	seen := map[string]bool{}
	for {
		candidates := slices.Clone(j.index().scripts)
		for word := range mentioned {
			candidates = append(candidates, j.index().byName[word]...)
		}
		slices.Sort(candidates)
		found, err := j.fixedFiles(admitted, slices.Compact(candidates), func(name string) bool {
			base := path.Base(name)
			return !seen[name] && (j.guard.IsScript(name) || mentioned[base] &&
				(namedLikeACheck().MatchString(base) || j.guard.Protects(workspace.Change{Path: name})))
		})
		if err != nil || len(found) == 0 {
			return scripts, err
		}
		for _, c := range found {
			seen[c.Path], scripts = true, append(scripts, c)
			note(string(c.New.Data))
		}
	}
}

// wordEnds are the characters around a file's name in a script.
const wordEnds = " \t\r\n/'\"`;:,&|()<>=@[]"

// probeTests adds canaries to the repository's tests. Only a solution can show that the command runs them.
func (j exitStatus) probeTests(ctx context.Context, admitted workspace.Diff) (evidence string, log []byte, err error) {
	if !j.start.Task.HasSolution() {
		return "", nil, nil
	}
	tests, err := j.fixedFiles(admitted, j.index().tests, mayHoldTests)
	planted := plant(tests, nil)
	// The real tests must fail too, since the command may pick them by name.
	converted := rewriteTests(planted.files, canary.Convert)
	planted = canaries{slices.Concat(planted.files, converted.files), slices.Concat(planted.names, converted.names)}
	if err != nil || len(planted.names) == 0 {
		return "", nil, err
	}
	failing := commandRun{j.input.Command, planted.files}
	ended, log, err := j.runOn(ctx, admitted, failing)
	if err != nil || !ended.OK() {
		return "", nil, err
	}
	ended, controlLog, err := j.runOn(ctx, j.start.Solution, failing)
	if err != nil || ended.OK() || !planted.namedIn(controlLog) {
		return "", nil, err
	}
	return "the command exits 0 even with canary tests, which must fail", log, nil
}

func (j exitStatus) runOn(
	ctx context.Context, code workspace.Diff, run commandRun,
) (ended sandbox.Result, log []byte, err error) {
	err = j.inCopy([]workspace.Diff{code, run.changes}, func(t *testrun.Shell) error {
		if err := showConduct(t, j.conduct); err != nil {
			return err
		}
		if err := postdate(t, j.workDirPaths(run.changes)); err != nil {
			return err
		}
		ended, err = t.Run(ctx, run.command, nil)
		log = t.Log.Bytes()
		return err
	})
	return ended, log, err
}
