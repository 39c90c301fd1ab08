package driver

import (
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// keepOwnNode starts a client that is a script with the user's Node, where the project's own comes first on the
// run's PATH. A project may pin a version that is too old for the client.
func (c *Client) keepOwnNode(box sandbox.Sandbox, r *run) {
	if !slices.ContainsFunc(r.Sandbox.Path, func(dir string) bool { return fspath.Exists(filepath.Join(dir, "node")) }) {
		return
	}
	script, scriptErr := box.LookPath(c.Program)
	node, nodeErr := box.LookPath("node")
	if script = fspath.Real(script); scriptErr == nil && nodeErr == nil &&
		slices.Contains([]string{".js", ".mjs", ".cjs"}, filepath.Ext(script)) {
		r.Sandbox.Tools = append([]string{c.Program}, r.Sandbox.Tools...)
		r.command.Args = slices.Concat([]string{node, script}, r.command.Args[1:])
	}
}
