package containertest

import (
	"bytes"
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

// The base images.
const (
	// Busybox has no C library, so no agent's client runs in it.
	Busybox = "localhost/rigkit-test/busybox"
	// Debian adds this machine's C and C++ libraries, bash, python3, curl and git. It has no package manager.
	Debian = "localhost/rigkit-test/debian"
)

//go:embed images.sh
var script []byte

func importImages(env []string) error {
	dir := filepath.Join(agenttest.ToolsDir(), "images", manifest.Name(string(script))[:12])
	build := exec.Command("bash", "-s", dir)
	build.Stdin = bytes.NewReader(script)
	for _, cmd := range []*exec.Cmd{
		build,
		podman(env, "import", "--quiet", filepath.Join(dir, "busybox.tar"), Busybox),
		podman(env, "import", "--quiet", filepath.Join(dir, "debian.tar"), Debian),
	} {
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w: %s", cmd.Args, err, out)
		}
	}
	return nil
}
