package containers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
)

// maxOutput limits what a verifier may print, and what is read of its files.
const maxOutput = 64 * textfile.MiB

// Verify runs the step's verifier, once the agent has ended. A limit above 0 replaces the verifier's own.
func (s *Session) Verify(ctx context.Context, limit time.Duration) (_ Verification, err error) {
	verifier, v := s.Step.Verifier, Verification{Step: s.Step, Files: map[string][]byte{}}
	var output bytes.Buffer
	for _, hook := range verifier.Collect {
		s.ExecIn(ctx, hook.Service, hook.User, descriptor.Seconds(cmp.Or(hook.TimeoutSeconds, 60)), &output,
			container.Shell(hook.Command)...)
	}
	c, err := s.verifierContainer(ctx)
	if err != nil {
		return v, err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	for _, dir := range verifier.Tests {
		files := container.Copy{From: s.prepared.task.Path(dir), To: testsDir, User: verifier.User, Mode: 0o755}
		if err := c.CopyIn(ctx, files); err != nil {
			return v, err
		}
	}

	user := verifier.User
	if verifier.Container != nil {
		user = cmp.Or(user, verifier.Container.User)
	}
	ended, proxy, err := run(ctx, c, Hosts(verifier.Network, verifier.Hosts), &output, container.Exec{
		Command: sandbox.Command{Args: verifier.Command, Env: container.Pairs(verifier.Env)}, User: user,
		Limits: sandbox.Limits{Time: cmp.Or(limit, descriptor.Seconds(verifier.TimeoutSeconds)), Output: maxOutput},
	})
	if _, cannotStart := errors.AsType[*sandbox.StartError](err); cannotStart {
		const notFound = 127 // as a shell has it
		ended.ExitCode = notFound
		fmt.Fprintln(&output, err)
	} else if err != nil {
		return v, err
	}
	v.Ended, v.Output, v.RefusedHosts, v.UnreachedHosts = ended, output.Bytes(), proxy.Refused(), proxy.Unreached()
	if ended.Signal != 0 && !c.Alive(ctx) {
		return v, ctx.Err() // Its files went with it.
	}
	return v, readFiles(ctx, c, v.Files)
}

// readFiles takes the rewards first, so that a large log beside them cannot crowd them out.
func readFiles(ctx context.Context, c *container.Container, into map[string][]byte) error {
	files, err := c.ReadFiles(ctx, rewardDir, []string{"reward.json", "reward.txt", "ctrf.json", "."}, maxOutput)
	for name, file := range files {
		if file.Mode.IsRegular() {
			into[name] = file.Data
		}
	}
	if errors.Is(err, container.ErrTooLarge) {
		return nil
	}
	return err
}

// verifierContainer returns one in which no earlier process can see the tests or the reward.
func (s *Session) verifierContainer(ctx context.Context) (*container.Container, error) {
	verifier := s.Step.Verifier
	if verifier.Container == nil {
		return s.Private(testsDir, rewardDir)
	}
	c, err := start(ctx, s.prepared.verifiers[verifier.Container], verifier.Container, s.limits)
	if err != nil {
		return nil, err
	}
	for _, artifact := range append([]task.Artifact{{Path: artifactsDir}}, verifier.Artifacts...) {
		if err := s.Transfer(ctx, artifact.Service, artifact.Path, artifact.Exclude, c); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	// An artifact may have been /logs itself.
	err = errors.Join(c.CopyIn(ctx, container.Copy{To: "/", Remove: []string{rewardDir}}), c.Share(ctx, rewardDir))
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}
