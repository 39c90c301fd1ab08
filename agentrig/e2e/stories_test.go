// The stories of the commands that audit a harness or drive an agent. They run the real binary, sandbox and clients
// against a scripted model.

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestMain(m *testing.M) {
	agenttest.Isolate()
	os.Exit(m.Run())
}

// TestWithoutAgent runs where no agent, and no GitHub login, is to be found.
func TestWithoutAgent(t *testing.T) {
	t.Parallel()
	params, path := clitest.Scripts(t, "testdata/static", "agentrig"), toolsOnly(t, "git", "go", "sh")
	testscript.Run(t, withSetup(params, func(env *testscript.Env) {
		env.Setenv("PATH", path)
		env.Setenv("GOPROXY", "off")
	}))
}

// TestWithAgent uses the quickest client.
func TestWithAgent(t *testing.T) {
	t.Parallel()
	agenttest.Claude.Require(t)
	testscript.Run(t, withModel(t, "testdata/agent", agenttest.Claude))
}

func TestEveryClient(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		testscript.Run(t, withModel(t, "testdata/clients", client))
	})
}

func withSetup(params testscript.Params, more func(*testscript.Env)) testscript.Params {
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		err := setup(env)
		more(env)
		return err
	}
	return params
}

// toolsOnly returns a PATH with agentrig and the named programs alone.
func toolsOnly(t *testing.T, programs ...string) string {
	dir := t.TempDir()
	for _, program := range programs {
		if err := os.Symlink(clitest.Require(t, program), filepath.Join(dir, program)); err != nil {
			t.Fatal(err)
		}
	}
	return strings.Join([]string{filepath.Dir(clitest.Binary(t, "agentrig")), dir}, string(filepath.ListSeparator))
}
