package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/git"
)

func TestIgnoreCheckerAnswersRepeatedly(t *testing.T) {
	t.Setenv("GIT_FLUSH", "0")
	root := t.TempDir()
	for name, text := range map[string]string{".gitignore": "*.log\n!kept.log\n\\!odd\n", "tracked.log": ""} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range [][]string{{"init"}, {"add", "-f", "tracked.log"}} {
		if err := git.Run(git.New(t.Context(), root, args...)); err != nil {
			t.Fatal(err)
		}
	}
	paths := []string{"a.log", "kept.log", "tracked.log", "!odd"}
	for i := range 8000 { // more than a pipe holds
		paths = append(paths, fmt.Sprintf("source-file-%d.go", i))
	}
	checker := git.IgnoreChecker{Root: root}
	for range 2 {
		for _, asked := range [][]string{paths, paths[:4]} {
			got, err := checker.Ignored(t.Context(), asked)
			if want := []string{"a.log", "!odd"}; err != nil || !slices.Equal(got, want) {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		}
		checker.Close()
	}
}
