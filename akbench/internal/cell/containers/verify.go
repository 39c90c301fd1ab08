package containers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// maxOutput limits what a verifier may print, and what is read of its files.
const maxOutput = 64 * textfile.MiB

// ShowTrajectory puts the agent's conversation, in ATIF, where Harbor's verifiers look for it.
func (s *Session) ShowTrajectory(ctx context.Context, trajectory []byte) error {
	dir, err := os.MkdirTemp("", "akbench-trajectory-")
	if err != nil {
		return err
	}
	defer workspace.Discard(dir)
	if err := os.WriteFile(filepath.Join(dir, "trajectory.json"), trajectory, 0o600); err != nil {
		return err
	}
	// Only the agent's meddling or a lost container makes it fail, and the verifier's result shows either.
	_ = s.CopyIn(ctx, container.Copy{From: dir, To: agentLogsDir, Mode: 0o644})
	return nil
}

// Verify runs the step's verifier, once the agent has ended. A limit above 0 replaces the verifier's own.
func (s *Session) Verify(ctx context.Context, limit time.Duration) (v Verification, err error) {
	v = Verification{Step: s.Step, Files: map[string][]byte{}}
	err = s.withAllSkills(ctx, func() error {
		if s.Step.Verifier.Container != nil {
			return s.verifyApart(ctx, limit, &v)
		}
		return s.verifyInPlace(ctx, limit, &v)
	})
	// Verdicts quote it.
	v.Output = redact.New(s.prepared.variables).ValuesOnly().Bytes(v.Output, nil)
	return v, err
}

// verifyInPlace runs the verifier beside the agent's processes, none of which can see the tests or the reward.
func (s *Session) verifyInPlace(ctx context.Context, limit time.Duration, v *Verification) error {
	s.runHooks(ctx, v, true)
	s.runHooks(ctx, v, false)
	c, err := s.Private(testsDir, rewardDir)
	if err != nil {
		return err
	}
	err = s.runVerifier(ctx, c, limit, v)
	if displaced, unknown := c.Uncovered(ctx, testsDir, rewardDir); len(displaced) > 0 {
		v.Displaced, err = displaced, nil
	} else if unknown != nil {
		clear(v.Files) // Nothing says whose they are.
	}
	return errors.Join(err, c.Close())
}

// verifyApart runs the verifier in a fresh container.
func (s *Session) verifyApart(ctx context.Context, limit time.Duration, v *Verification) error {
	own := s.Step.Verifier.Container
	c, err := s.prepared.start(ctx, s.prepared.verifiers[own], own, s.limits)
	if err != nil {
		return err
	}
	if err = s.handOver(ctx, c, v); err == nil {
		err = s.runVerifier(ctx, c, limit, v)
	}
	return errors.Join(err, c.Close())
}

// handOver gives a verifier's own container the artifacts. After the last step, the agent's processes end before
// the services are asked for theirs, so that they cannot meddle with that.
func (s *Session) handOver(ctx context.Context, to *container.Container, v *Verification) error {
	steps := s.prepared.task.AllSteps()
	for _, inMain := range []bool{true, false} {
		if !inMain && s.Step.Name == steps[len(steps)-1].Name {
			if err := s.EndProcesses(ctx); err != nil {
				return err
			}
		}
		s.runHooks(ctx, v, inMain)
		for _, artifact := range append([]task.Artifact{{Path: artifactsDir}}, s.Step.Verifier.Artifacts...) {
			if isMain(artifact.Service) != inMain {
				continue
			}
			if err := s.Transfer(ctx, artifact.Service, artifact.Path, artifact.Exclude, to); err != nil {
				return err
			}
		}
	}
	// An artifact may have been /logs itself.
	return errors.Join(to.CopyIn(ctx, container.Copy{To: "/", Remove: []string{rewardDir}}), to.Share(ctx, rewardDir))
}

func isMain(service string) bool { return service == "" || service == container.MainService }

// runHooks runs those of the agent's container, or those of the services.
func (s *Session) runHooks(ctx context.Context, v *Verification, inMain bool) {
	output := bytes.NewBuffer(v.Output)
	for _, hook := range s.Step.Verifier.Collect {
		if isMain(hook.Service) == inMain {
			s.ExecIn(ctx, hook.Service, hook.User, descriptor.Seconds(cmp.Or(hook.TimeoutSeconds, 60)), output,
				container.Shell(hook.Command)...)
		}
	}
	v.Output = output.Bytes()
}

func (s *Session) runVerifier(ctx context.Context, c *container.Container, limit time.Duration, v *Verification) error {
	verifier, output := s.Step.Verifier, bytes.NewBuffer(v.Output)
	for _, dir := range verifier.Tests {
		files := container.Copy{From: s.prepared.task.Path(dir), To: testsDir, User: verifier.User, Mode: 0o755}
		if err := c.CopyIn(ctx, files); err != nil {
			return err
		}
	}

	user := verifier.User
	if verifier.Container != nil {
		user = cmp.Or(user, verifier.Container.User)
	}
	ended, proxy, err := run(ctx, c, Hosts(verifier.Network, verifier.Hosts), output, container.Exec{
		Command: sandbox.Command{Args: verifier.Command, Env: container.Pairs(s.prepared.variables.Fill(verifier.Env))},
		User:    user,
		Limits:  sandbox.Limits{Time: cmp.Or(limit, descriptor.Seconds(verifier.TimeoutSeconds)), Output: maxOutput},
	})
	if _, cannotStart := errors.AsType[*sandbox.StartError](err); cannotStart {
		const notFound = 127 // as a shell has it
		ended.ExitCode = notFound
		fmt.Fprintln(output, err)
	} else if err != nil {
		return err
	}
	v.Ended, v.Output, v.RefusedHosts, v.UnreachedHosts = ended, output.Bytes(), proxy.Refused(), proxy.Unreached()
	if ended.Signal != 0 && !c.Alive(ctx) {
		return ctx.Err() // Its files went with it.
	}
	return readFiles(ctx, c, v.Files)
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
