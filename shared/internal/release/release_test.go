//go:build linux

// Package release_test runs scripts/release on a copy of the checkout.
package release_test

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestRelease(t *testing.T) {
	clitest.Slow(t, "builds every tool from a tag, which takes minutes")
	params := clitest.Scripts(t, "testdata")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("CHECKOUT", clitest.Root())
		env.Setenv("PLATFORM", runtime.GOOS+"_"+runtime.GOARCH)
		env.Setenv("RELEASE_TARGETS", runtime.GOOS+"/"+runtime.GOARCH)
		// The scripts have a new HOME, but should not download or compile the libraries again.
		for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY"} {
			value, err := exec.Command("go", "env", name).Output()
			if err != nil {
				return err
			}
			env.Setenv(name, strings.TrimSpace(string(value)))
		}
		return setup(env)
	}
	testscript.Run(t, params)
}
