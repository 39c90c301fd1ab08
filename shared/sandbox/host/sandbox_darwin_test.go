package host_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestProgramsThatIgnoreTMPDIRCanWrite(t *testing.T) {
	const script = "touch \"$CLAUDE_CODE_TMPDIR/file\" && zsh -c 'cat <<END\nhere\nEND'"
	if out, _ := shell(t, confined(t), sandbox.Spec{}, script); out != "here" {
		t.Errorf("got %q", out)
	}
}

func TestOtherProgramsPreferencesStayClosed(t *testing.T) {
	const domain = "dev.rigkit.sandbox-test"
	must.OK(t, exec.Command("defaults", "write", domain, "token", "hunter2").Run())
	t.Cleanup(func() { must.OK(t, exec.Command("defaults", "delete", domain).Run()) })
	if out, _ := shell(t, confined(t), sandbox.Spec{},
		"defaults read "+domain+" token"); strings.Contains(out, "hunter2") {
		t.Errorf("got %q", out)
	}
}
