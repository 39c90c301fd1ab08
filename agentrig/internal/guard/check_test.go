package guard_test

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/shared/shell"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

const guards = `deny:
  - command: git push --force
  - command: git commit --no-verify
  - command: rm -rf /
  - read: [".env*", "!.env.example"]
  - edit: ["db/migrations/**"]
`

var isBlocked = map[string]bool{
	"git -c a=b push -uf origin x": true, "git push origin +main": true, "sudo -u a timeout 5 git push -f": true,
	"echo 'git push -f' | sh": true, "bash <<E\ngit push -f\nE": true, "g=git; $g push -f": true,
	"git commit -anm x": true, "rm -r x / --force": true, "cat <.env": true, "cd a && head -n 1 ../.env.local": true,
	"git show HEAD:.env": true, "cd db; echo x >migrations/1": true, "sed -i s/a/b/ db/migrations/1": true,
	"git apply <<E\n--- a/db/migrations/1\n+++ b/db/migrations/1\nE": true,
	"cd a | cat; echo >db/migrations/1":                              true, "cd a & echo >db/migrations/1": true, "sudo rm -rf /*": true,
	"pushd a; pushd b; popd; popd; echo >db/migrations/1": true, "cd a | cat; echo >../db/migrations/1": false,
	`rm -rf "$DIR"/*`: false, "rm -rf ./*": false, "ls /*; rm -rf x": false,

	"grep -r KEY .": true, "grep -rni 'x\\|^api_key' a": true, "grep -RE 'x|K.Y'": true, "grep -rv x": true,
	`grep -r "$WORD" .`: true, "grep -r --include '*.local' -e KEY": true,
	"grep -r other .": false, "grep -rl KEY .": false, "grep -r 'x|KEY'": false, "grep -rF K.Y": false,
	"grep -r KEY --exclude '.env*' .": false, "grep -r KEY --exclude-dir=a": false, "grep -r KEY db": false,
	"grep -r KEY --include '*.go'": false, "grep -r SAMPLE": false,

	"git push --force-with-lease": false, "git commit -m 'git push --force'": false, "git commit -m -n": false,
	"git commit -m \"$(cat <<'E'\n`git push -f`\nE\n)\"": false, `rm -rf "$DIR/"`: false, "git log push --force": false,
	"echo .env >>.gitignore": false, "grep .env README": false, "cat .env.example db/migrations/1": false,
}

func TestCheck(t *testing.T) {
	set, dir := must.Value(guard.Parse("guards.yml", guards)), t.TempDir()
	place := shell.Place{Dir: dir, Root: dir}
	must.OK(t, os.CopyFS(dir, fstest.MapFS{
		"a/.env.local": {Data: []byte("A=1\nAPI_KEY=2\n")}, ".env.example": {Data: []byte("SAMPLE_KEY=")},
	}))
	for line, want := range isBlocked {
		if denial := guard.Check(set.Deny, shell.Scan(line, place), place); (denial != nil) != want {
			t.Errorf("%q: got %v, want blocked to be %v", line, denial, want)
		}
	}
}

func TestNoBreakSpacesPartACommand(t *testing.T) {
	set := must.Value(guard.Parse("guards.yml", "deny:\n  - command: git\u00a0push\u202f--force\n"))
	if guard.Check(set.Deny, shell.Scan("git push -f", shell.Place{}), shell.Place{}) == nil {
		t.Errorf("%q does not deny a forced push", set.Deny[0].Command)
	}
}

func TestAPathIsNeverShellText(t *testing.T) {
	for _, run := range []string{`sh -c "wc {path}"`, `sh -c 'wc {path}'`, "eval wc {path}"} {
		if _, err := (guard.Hook{Run: run}).Script(); err == nil {
			t.Errorf("%q is accepted", run)
		}
	}
}

func FuzzCheck(f *testing.F) {
	set, dir := must.Value(guard.Parse("guards.yml", guards)), f.TempDir()
	for line := range isBlocked {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		place := shell.Place{Dir: dir, Root: dir}
		if guard.Check(set.Deny, shell.Scan("git push -f\n"+line, place), place) == nil {
			t.Errorf("%q hides the line before it", line)
		}
	})
}
