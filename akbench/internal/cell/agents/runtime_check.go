package agents

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver/meter"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// largeWindow is a context window that no client's opening request comes near.
const largeWindow = 100_000

// CheckRuntime refuses a runtime on which the agent could not do its best. It
// judges the real clients in advance; for any other program, whose needs show
// only in its requests, the meter ends the run at the first sign.
func (a *Instance) CheckRuntime(ctx context.Context, box sandbox.Sandbox, upstream *meter.Upstream) error {
	id := a.Descriptor.ID
	if _, err := a.program.sharedProtocol(upstream); err != nil || a.Client() == "" {
		return err
	}
	switch {
	case a.Model() == "":
		return exitcode.New("model_not_pinned", "agent %s needs a model to use a runtime", id).
			WithHint(`name one with --model; "akbench runtime models" lists them`)
	case upstream.NoTools:
		return exitcode.New("runtime_no_tools",
			"model %s cannot call tools, so %s could not change a file", a.Model(), id).
			WithHint("choose a model whose chat template supports tools")
	case upstream.ContextWindow == 0 || upstream.ContextWindow >= largeWindow:
		return nil
	}
	size, err := a.openingSize(ctx, box)
	if tokens := meter.FewestTokens(size); err == nil && tokens >= upstream.ContextWindow {
		return exitcode.New("runtime_context_too_small",
			"model %s runs with a context window of %d tokens, and %s's opening request alone has more than %d",
			a.Model(), upstream.ContextWindow, id, tokens).
			WithHint("%s", upstream.ContextHint)
	}
	return err
}

// openingSize measures, once, the bytes of the client's first request in an empty workspace.
func (a *Instance) openingSize(ctx context.Context, box sandbox.Sandbox) (int, error) {
	opening := &a.program.opening
	opening.Lock()
	defer opening.Unlock()
	if opening.bytes > 0 {
		return opening.bytes, nil
	}
	dir, err := os.MkdirTemp("", "akbench-")
	if err != nil {
		return 0, err
	}
	defer workspace.Discard(dir)
	job := Job{Prompt: "Say hello.", OnRequest: func(body []byte) { opening.bytes = len(body) }}
	job.Sandbox.Dir, job.Sandbox.Home = filepath.Join(dir, "work"), filepath.Join(dir, "home")
	if err := errors.Join(os.Mkdir(job.Sandbox.Dir, 0o700), os.Mkdir(job.Sandbox.Home, 0o700)); err != nil {
		return 0, err
	}
	err = a.DryRun(ctx, box, job)
	return opening.bytes, err
}
