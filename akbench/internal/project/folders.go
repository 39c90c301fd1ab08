package project

import (
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// Need explains a missing folder of the project.
func (p *Project) Need(dir string) error {
	_, err := os.Stat(dir)
	switch {
	case err == nil:
		return nil
	case p.Found:
		return exitcode.New("no_project", "the project has no folder %s", dir).WithHint(`create it with "akbench init"`)
	default:
		return exitcode.New("no_project", "%s is not in an akbench project", p.Root).
			WithHint(`create one here with "akbench init", or name one with --project-root`)
	}
}

// NewWorkspace returns the path for a workspace that does not exist yet.
func (p *Project) NewWorkspace(id string) (string, error) {
	if !filepath.IsLocal(id) || filepath.Base(id) != id || id == "." {
		return "", exitcode.Usage("--workspace-id %q is not a folder's name", id).WithHint("give one without slashes")
	}
	dir := filepath.Join(p.Paths.Workspaces, id)
	if fspath.Taken(dir) {
		return "", exitcode.New("workspace_exists", "the workspace %s already exists", dir).
			WithHint("delete it, or choose another with --workspace-id")
	}
	return dir, nil
}
