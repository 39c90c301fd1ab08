package mine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const describeTimeout = 10 * time.Minute

const describeRequest = `Write the description of a programming task, as a maintainer would write an issue.

A developer will get the repository as it was before the change below, and your description, and nothing else.
The tests below will judge their work. State all the behaviour that the tests demand, with the exact names, messages
and formats. Do not say how to implement it, quote none of the change, and mention no tests, commits or links.
Use no tools. Reply with the description alone, in Markdown.

<original-description>
%s
</original-description>

<change>
%.40000s
</change>

<tests>
%.40000s
</tests>
`

// describe has the agent write the prompt. If that is not fair, the written one
// stands, unless it was unfair too.
func (m *Miner) describe(ctx context.Context, c *candidate, written prompt, unfair error) (prompt, error) {
	dir, err := os.MkdirTemp("", "akbench-describe-")
	if err != nil {
		return written, err
	}
	defer workspace.Discard(dir)
	spec := sandbox.Spec{Dir: filepath.Join(dir, "work"), Home: filepath.Join(dir, "home"), Limits: sandbox.Limits{
		Time: describeTimeout,
	}}
	if err := errors.Join(os.Mkdir(spec.Dir, 0o700), os.Mkdir(spec.Home, 0o700)); err != nil {
		return written, err
	}
	result, err := m.Describer.Run(ctx, m.Sandbox, agents.Job{
		Prompt:  fmt.Sprintf(describeRequest, written.text, c.code.Patch(), c.tests.Patch()),
		Sandbox: spec,
	})
	if err != nil {
		return written, err
	}
	screen, name := redact.New(m.Describer.Secrets()).ValuesOnly(), m.Describer.Descriptor.ID
	if result.Status != transcript.Completed {
		return written, exitcode.New("describe_failed", "%s could not write a prompt: %s", name,
			screen.String(result.Error, nil)).
			WithHint("run the same command again to go on, with or without --describe-with")
	}

	if result.Model != "" {
		name += " (" + result.Model + ")"
	}
	p := prompt{text: m.History.clean(screen.String(result.FinalMessage, nil)), origin: "a model, " + name, model: name}
	switch err := c.checkFair(p.text); {
	case err == nil:
		return p, nil
	case unfair == nil:
		return written, nil
	default:
		return written, err
	}
}

// DescribeWith has the agent that ref names rewrite each prompt. It fails if that agent could not.
func (m *Miner) DescribeWith(ctx context.Context, ref string, parameters map[string]any) error {
	d, err := m.Registry.Agents.Find(ref)
	if err != nil {
		return err
	}
	if m.Describer, err = agents.New(m.Project, d, parameters); err != nil {
		return err
	}
	if m.Describer.Control() {
		return exitcode.Usage("%s is a control, and writes nothing", d.ID).
			WithHint(`choose an agent with a model from "akbench agent list"`)
	}
	_, err = m.Describer.Check(ctx, m.Sandbox, false)
	return err
}
