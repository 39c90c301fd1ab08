package agents

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// checkReadable refuses files and scripts that would show the agent what it is graded by.
func (p *program) checkReadable(proj *project.Project) error {
	for _, path := range append(slices.Clone(p.readOnly), p.script) {
		if path != "" && (proj.HoldsAnswers(path) || proj.AmongAnswers(path)) {
			return exitcode.New("agent_too_wide",
				"agent %s: %s holds or lies among the project's tasks or results, which the agent must not see",
				p.descriptor.ID, path).
				WithHint("give the agent a folder of its own, and name that in %s", p.descriptor.File)
		}
	}
	return nil
}

// pinnedVersion adds the content of the descriptor's files to the version, so that an edit shows.
func (p *program) pinnedVersion(ctx context.Context, box sandbox.Sandbox) (string, error) {
	version, err := p.version(ctx, box)
	if err != nil || len(p.descriptor.Files) == 0 {
		return version, err
	}
	digest, err := p.filesDigest()
	if err != nil {
		return "", fmt.Errorf("the files of agent %s: %w", p.descriptor.ID, err)
	}
	return strings.TrimPrefix(fmt.Sprintf("%s+files:%.12s", version, manifest.Hex(digest)), "+"), nil
}

func digestOf(paths []string) (_ string, err error) {
	digests := make([]string, len(paths))
	for i, path := range paths {
		if digests[i], err = task.DigestPath(path); err != nil {
			return "", err
		}
	}
	return manifest.Document(digests)
}
