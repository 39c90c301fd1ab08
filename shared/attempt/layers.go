package attempt

import (
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// OverlayOf returns what a sandbox needs to show the workspace in dir, which is nil for a full copy.
func OverlayOf(dir string) *sandbox.Overlay { return (*sandbox.Overlay)(workspace.MountOf(dir)) }

// CheckLayers returns why box cannot show layers, if they are made in the folder copies over bases in the folder bases.
func CheckLayers(box sandbox.Sandbox, bases, copies string) error {
	if !box.Isolation().Overlay {
		return errors.New("only bubblewrap has overlays")
	}
	return workspace.CheckLayers(bases, copies, func(m *workspace.Mount, script string) error {
		var said sandbox.Tail
		spec := sandbox.Spec{Dir: m.Dir, Overlay: (*sandbox.Overlay)(m), Limits: sandbox.Limits{Time: time.Minute}}
		ended, err := sandbox.Run(context.Background(), box, spec,
			sandbox.Command{Args: []string{"/bin/sh", "-c", script}, Stdout: &said, Stderr: &said})
		if err == nil && !ended.OK() {
			err = fmt.Errorf("the probe %s: %s", ended, &said)
		}
		return err
	})
}

// inspectedFiles are those of the working folder that a driver reads, from outside the sandbox, before its client starts.
var inspectedFiles = []string{"opencode.json", ".opencode/.gitignore"}

// Enter readies the workspace for an agent that works in subdir, a slash-separated path from the top.
func (d Dirs) Enter(subdir string) error {
	var names []string
	for _, name := range inspectedFiles {
		names = append(names, path.Join(subdir, name))
	}
	return errors.Join(workspace.MakeFolder(d.Workspace, path.Clean(subdir)), workspace.Expose(d.Workspace, names...))
}
