package containers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// maxAgentFiles limits what is read of an agent's settings and logs.
const maxAgentFiles = 256 * textfile.MiB

// Sandbox returns the session as the sandbox of the step's agent. Its commands start in the container's working
// folder, and have the home of the image's user, since that is where the image keeps its toolchains.
func (s *Session) Sandbox() sandbox.Sandbox { return living{s.box, s} }

type living struct {
	*container.Box
	session *Session
}

// settings lists the places in a home from which any client takes settings, and where it keeps its logs.
func settings() []string {
	places := []string{".agents", transcript.CopilotUsageFile}
	for _, a := range agent.Clients() {
		places = append(places, path.Join(a.UserDir.Default, a.UserDir.Subfolder), a.Client.ServersFile)
	}
	slices.Sort(places)
	return slices.DeleteFunc(slices.Compact(places), func(place string) bool { return place == "" })
}

// Open puts the Spec's home in the place of whatever settings the image has for agents.
func (l living) Open(ctx context.Context, spec sandbox.Spec) (sandbox.Environment, error) {
	s := l.session
	for _, file := range spec.ReadOnly {
		if fspath.Exists(file) && !s.Shows(file) {
			return nil, fmt.Errorf("the agent needs %s, which was not mounted when its container started", file)
		}
	}
	home, err := s.Home(ctx, s.Step.User)
	if err != nil {
		return nil, err
	}
	if !s.homes[home] {
		s.homes[home] = true
		err = errors.Join(
			s.CopyIn(ctx, container.Copy{From: spec.Home, To: home, Remove: settings(), User: s.Step.User}),
			s.restoreSkills(ctx, s.keptSkills), s.Link(ctx, spec.Home, home)) // Arguments and settings name it by its path on this machine.
	}
	// The tokens in an earlier step's logs have been counted.
	for name := range s.logs {
		s.logs[name], err = true, errors.Join(err, os.RemoveAll(filepath.Join(spec.Home, filepath.FromSlash(name))))
	}
	return visit{s, spec, home}, err
}

// A visit is an agent's time in a session.
type visit struct {
	session *Session
	spec    sandbox.Spec
	home    string
}

func (v visit) Path(outside string) string {
	if rel, ok := fspath.Below(v.spec.Dir, outside); ok {
		return path.Join(v.session.Workdir(), filepath.ToSlash(rel))
	}
	return outside
}

// Close leaves the processes, which the verifier may need.
func (v visit) Close() error { return nil }

func (v visit) Run(ctx context.Context, command sandbox.Command) (sandbox.Result, error) {
	command.Env = slices.Concat(v.spec.Env, command.Env)
	ended, err := v.session.Exec(ctx, container.Exec{
		Command: command, User: v.session.Step.User, Bridges: v.spec.Bridges, Limits: v.spec.Limits,
	})
	// The client's logs hold its tokens, and the evidence for plugins. The run can do without what is unreadable.
	files, _ := v.session.ReadFiles(context.WithoutCancel(ctx), v.home, settings(), maxAgentFiles)
	for name, file := range files {
		if !file.Mode.IsRegular() || v.session.logs[name] {
			delete(files, name)
		} else if path.Ext(name) == ".jsonl" {
			v.session.logs[name] = false
		}
	}
	_ = diffOf(files).Apply(v.spec.Home)
	return ended, err
}

func diffOf(files map[string]container.File) (diff workspace.Diff) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := &workspace.File{Mode: workspace.Regular, Data: files[name].Data}
		switch mode := files[name].Mode; {
		case mode&os.ModeSymlink != 0:
			file.Mode = workspace.Symlink
		case mode&0o100 != 0:
			file.Mode = workspace.Executable
		}
		diff = append(diff, workspace.Change{Path: name, New: file})
	}
	return diff
}

// ExportHarness writes to dir the files that steer agents in the image's working folder, for plugins to add to
// and take from.
func (p *Prepared) ExportHarness(ctx context.Context, dir string) error {
	c, err := p.Box.Start(ctx)
	if err != nil {
		return err
	}
	files, err := c.ReadFiles(ctx, c.Workdir(), agent.HarnessFiles().Paths(), maxAgentFiles)
	if err := errors.Join(err, c.Close(), os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	maps.DeleteFunc(files, func(name string, _ container.File) bool {
		return slices.Contains(strings.Split(name, "/"), ".git")
	})
	return diffOf(files).Apply(dir)
}
