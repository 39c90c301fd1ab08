package dispatch

import (
	"errors"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func TestOlderRecordsShowScreeningByItsMarker(t *testing.T) {
	clitest.Require(t, "git")
	base, err := workspace.Build(t.Context(), t.TempDir(), workspace.Recipe{Fill: func(string) error { return nil }})
	must.OK(t, err)
	for content, want := range map[string]error{
		"<input [REDACTED:openai_api_key-env]=Name>\n": errScreened,
		"\x00[REDACTED:openai_api_key-env]":            errScreened,
		"log('[REDACTED:user]') // see dev-env]\n":     nil,
	} {
		patch := workspace.Diff{
			{Path: "form", New: &workspace.File{Mode: workspace.Regular, Data: []byte(content)}},
		}.Patch()
		if _, err := agentsDiff(t.Context(), new(record.Run), &checkout.Start{Base: base}, patch); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", content, err, want)
		}
	}
}
