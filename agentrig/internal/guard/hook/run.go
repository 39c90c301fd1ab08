package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/shell"
)

const (
	payloadVersion = 1
	// timeLimit is what the agents give the hook. The user's commands get less, so that their failure is told.
	timeLimit = 10 * time.Minute
	runLimit  = timeLimit - 30*time.Second
	// maxText keeps a reply within what Claude Code and Codex pass on whole.
	maxText = 8000
	// errNotFound is a shell's status for a program that is not installed.
	errNotFound = interp.ExitStatus(127)
)

// Payload is what a user's hook reads on its standard input, from every agent.
type Payload struct {
	Version   int         `json:"version"`
	Event     guard.Event `json:"event"`
	Agent     string      `json:"agent"`
	SessionID string      `json:"session_id"`
	Root      string      `json:"root"`
	Dir       string      `json:"cwd"`
	Tool      ToolKind    `json:"tool"`
	ToolName  string      `json:"tool_name"`
	Command   string      `json:"command"`
	// Paths start at Root, unless they lie elsewhere.
	Paths []string `json:"paths"`
}

// runner runs the user's hooks for one event.
type runner struct {
	event Payload
	place shell.Place
	files []shell.File
}

// runAll returns what the model is to be told: the output of each failed command, and at the start of any.
func (r runner) runAll(ctx context.Context, hooks []guard.CompiledHook) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	var told []string
	var errs []error
	for _, hook := range hooks {
		if hook.Event != r.event.Event || slices.Contains(hook.Except, r.event.Agent) {
			continue
		}
		for _, paths := range r.batches(hook.Hook) {
			output, err := r.run(ctx, hook.Hook, paths)
			switch {
			case errors.Is(err, errNotFound) && hook.Event != guard.AfterEdit: // a teammate may lack the program
				errs = append(errs, fmt.Errorf("%s: %s", hook, output))
			case err != nil:
				told = append(told, strings.TrimSpace(fmt.Sprintf("The hook %q failed (%v).\n%s", hook.Run, err, output)))
			case hook.Event == guard.SessionStart && output != "":
				told = append(told, output)
			}
		}
	}
	return lastPart(strings.Join(told, "\n\n")), errors.Join(errs...)
}

// batches returns the paths for each run of a hook: one run for each file if it takes {path}.
func (r runner) batches(hook guard.Hook) [][]string {
	paths := []string{}
	for _, file := range r.files {
		name := guard.Relative(r.place.Root, file.Path)
		selected := len(hook.Globs) == 0 || guard.MatchesPath(hook.Globs, file.Path, r.place)
		isGone := hook.Event == guard.AfterEdit && hook.TakesPath() && !fspath.Exists(file.Path)
		if selected && !isGone && !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	switch {
	case hook.TakesPath():
		return slices.Collect(slices.Chunk(paths, 1))
	case len(hook.Globs) > 0 && len(paths) == 0:
		return nil
	}
	return [][]string{paths}
}

// run interprets the command in this process, so that it reads the same on every system.
func (r runner) run(ctx context.Context, hook guard.Hook, paths []string) (string, error) {
	script, err := hook.Script()
	if err != nil {
		return "", err
	}
	r.event.Paths = paths
	input, _ := json.Marshal(r.event) // it holds only texts
	env := os.Environ()
	if hook.TakesPath() {
		argument := paths[0]
		if strings.HasPrefix(argument, "-") {
			argument = "./" + argument
		}
		env = append(env, guard.PathVariable+"="+argument)
	}
	var output tail
	sh, err := interp.New(interp.Dir(r.place.Root), interp.Env(expand.ListEnviron(env...)),
		interp.StdIO(bytes.NewReader(append(input, '\n')), &output, &output))
	if err != nil {
		return "", err
	}
	err = sh.Run(ctx, script)
	return output.String(), err
}

// tail keeps the end of what is written to it, where a test runner sums up.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.data = append(t.data, data...); len(t.data) > 4*maxText {
		t.data = slices.Clone(t.data[len(t.data)-maxText:])
	}
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.data))
}

// lastPart shortens a long text to its first line and its end.
func lastPart(text string) string {
	if len(text) <= maxText {
		return text
	}
	first, _, _ := strings.Cut(text[:maxText/8], "\n")
	return strings.ToValidUTF8(first+"\n[…]\n"+text[len(text)-maxText+len(first):], "")
}
