package plugin

import (
	"bytes"
	"context"
	"os"
	"path"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func clearRigmode(ctx context.Context, l *Layout, p *placed) error {
	if err := l.takeOwn(p, func(name string) bool { return inAny(name, ".agents/modes") }); err != nil {
		return err
	}
	p.signs = l.textSigns(p.content)

	settings, err := l.tree.own(func(name string) bool { return inAny(name, harness.Hooks...) })
	if err != nil {
		return err
	}
	for _, file := range settings {
		if bytes.Contains(file.Data, []byte("rigmode")) {
			var commands [][]string
			for _, client := range agent.IDs(agent.Clients()) {
				commands = append(commands, []string{"rigmode", "hook", "uninstall", client, "--project"})
			}
			return l.runInTree(ctx, commands...)
		}
	}
	return nil
}

// installRigmode has rigmode register its hook in an empty home, once, and
// keeps the files for every run's.
func installRigmode(ctx context.Context, l *Layout, p *placed) (string, error) {
	var modes []string
	for _, name := range p.content.paths() {
		if mode, ok := strings.CutSuffix(path.Base(name), ".md"); ok {
			l.home[".config/rigmode/modes/"+path.Base(name)] = p.content[name]
			modes = append(modes, mode)
		}
	}
	if len(modes) == 0 || l.target.Client == "" {
		return "", nil
	}
	home, err := os.MkdirTemp("", "akbench-rigmode-")
	if err != nil {
		return "", err
	}
	defer workspace.Discard(home)
	err = l.runTool(ctx, sandbox.Spec{Dir: home, Home: home}, "rigmode", "hook", "install", l.target.Client, "--force")
	if err != nil {
		return "", err
	}
	l.Tools = append(l.Tools, "rigmode")
	return "the hook, with " + list(modes), l.home.readFrom(home, "")
}
