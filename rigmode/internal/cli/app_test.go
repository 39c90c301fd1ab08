package cli

import (
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/output"
)

func TestHookOutlivesAPanic(t *testing.T) {
	var stdout, stderr strings.Builder
	survive(&output.Console{Out: &stdout, Err: &stderr}, func() error { panic("a bug") })
	if stdout.Len() > 0 || !strings.Contains(stderr.String(), "internal error: a bug") {
		t.Errorf("stdout %q, stderr %q", &stdout, &stderr)
	}
}
