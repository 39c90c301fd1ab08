//go:build unix

package textfile_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestAPipeThatAShellHandsOverIsRead(t *testing.T) {
	r, w, err := os.Pipe()
	must.OK(t, err)
	defer r.Close()
	_, err = w.WriteString("a\r\n")
	must.OK(t, err, w.Close())
	if got, err := textfile.Read(fmt.Sprint("/dev/fd/", r.Fd()), textfile.KiB); err != nil || got != "a\n" {
		t.Errorf("got %q, %v", got, err)
	}
}
