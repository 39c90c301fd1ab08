package cli

import (
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestDocs(t *testing.T) {
	clitest.Reference(t, App(), "../../docs/reference/commands.md")
	clitest.Docs(t, App())
}
