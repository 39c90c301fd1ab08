package exitcode_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

func TestAKindMatchesItsOwnFailures(t *testing.T) {
	err := fmt.Errorf("task: %w", exitcode.ErrTooLarge.New("a.txt: %w", fs.ErrInvalid))
	if !errors.Is(err, exitcode.ErrTooLarge) || !errors.Is(err, fs.ErrInvalid) || errors.Is(err, exitcode.Kind("usage")) {
		t.Errorf("%v matches the wrong errors", err)
	}
	if got := exitcode.Describe(err); got.Code != "too_large" || got.Error() != "task: a.txt: invalid argument" {
		t.Errorf("got %s: %v", got.Code, got)
	}
}
