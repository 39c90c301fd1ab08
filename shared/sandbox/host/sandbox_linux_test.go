package host_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func eachKind(t *testing.T, test func(*testing.T, sandbox.Sandbox)) {
	t.Run("confined", func(t *testing.T) { t.Parallel(); test(t, confined(t)) })
	t.Run("unconfined", func(t *testing.T) { t.Parallel(); test(t, host.Unconfined()) })
}

func TestAnEnvironmentLastsForSeveralCommands(t *testing.T) {
	eachKind(t, func(t *testing.T, box sandbox.Sandbox) {
		dir := t.TempDir()
		env, err := box.Open(t.Context(), sandbox.Spec{Dir: dir, Env: []string{"WORD=spec"}})
		must.OK(t, err)
		var out strings.Builder
		for _, variables := range [][]string{{"WORD=own"}, nil} {
			_, err := env.Run(t.Context(), sandbox.Command{
				Args: []string{"sh", "-c", `echo $WORD >>"$0"; cat "$0"`, env.Path(filepath.Join(dir, "words"))},
				Env:  variables, Stdout: &out,
			})
			must.OK(t, err)
		}
		must.OK(t, env.Close())
		if out.String() != "own\nown\nspec\n" {
			t.Errorf("got %q", &out)
		}
	})
}

func TestABridgeThatCannotListenIsNamed(t *testing.T) {
	bridge := sandbox.Bridge{Port: 4000, Handler: http.NotFoundHandler()}
	spec := sandbox.Spec{Dir: t.TempDir(), Bridges: []sandbox.Bridge{bridge, bridge, bridge}}
	_, err := sandbox.Run(t.Context(), confined(t), spec, sandbox.Command{Args: []string{"true"}})
	if err == nil || !strings.Contains(err.Error(), "listening on port 4000") {
		t.Errorf("got %v", err)
	}
}

func TestStreamsAndStatus(t *testing.T) {
	t.Setenv("USERS_SECRET", "leaked")
	eachKind(t, func(t *testing.T, box sandbox.Sandbox) {
		spec := sandbox.Spec{Env: []string{"GIVEN=yes"}}
		out, result := shell(t, box, spec,
			`cat; echo "$GIVEN$USERS_SECRET" >&2; touch "$HOME/f" "$TMPDIR/f" f; ls /proc/self/fd | wc -l; exit 3`)
		if out != "in yes\n4" || result.ExitCode != 3 {
			t.Errorf("got %q and a command that %s", out, result)
		}
		if _, result := shell(t, box, spec, "kill -SEGV $$"); result.Signal != 11 {
			t.Errorf("got a command that %s, want signal 11", result)
		}
		_, err := sandbox.Run(t.Context(), box, sandbox.Spec{Dir: t.TempDir()},
			sandbox.Command{Args: []string{"no-such-program"}})
		if _, ok := errors.AsType[*sandbox.StartError](err); !ok {
			t.Errorf("got %v, want a StartError", err)
		}
	})
}

func TestSeesOnlyWhatItIsGiven(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"other/secret", "given/file", "given/project/answer", "given/project/run/own"} {
		write(t, filepath.Join(root, name), name)
	}
	self, err := os.Executable()
	must.OK(t, err)
	spec := sandbox.Spec{Dir: root + "/given/project/run", ReadOnly: []string{root + "/given", filepath.Dir(self)}}
	out, _ := shell(t, confined(t, root+"/given/project"), spec,
		fmt.Sprintf(`exec 2>/dev/null; find %s -type f | sort; touch ../../new && echo wrote; head -c4 /proc/1/exe %q`+
			" -q", root, self))
	if want := root + "/given/file\n" + root + "/given/project/run/own"; out != want {
		t.Errorf("got %q, want %q", out, want)
	}
}

func TestHidesFoldersBelowTheSystems(t *testing.T) {
	const count = "ls /usr/share | wc -l"
	if out, _ := shell(t, confined(t), sandbox.Spec{}, count); out == "0" {
		t.Fatal("/usr/share is empty to begin with")
	}
	forAll, _ := shell(t, confined(t, "/usr/share"), sandbox.Spec{}, count)
	forOne, _ := shell(t, confined(t), sandbox.Spec{Hide: []string{"/usr/share"}}, count)
	if forAll != "0" || forOne != "0" {
		t.Errorf("a hidden folder showed %s and %s entries", forAll, forOne)
	}
}

func TestProgramsUnderTheHomeWork(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for path, text := range map[string]string{
		".nvm/v1/bin/fakenode": "#!/bin/sh\nexec sh \"$@\"",
		".npm-global/lib/node_modules/a/cli": "#!/usr/bin/env fakenode\ncat \"$(dirname \"$(readlink -f " +
			"\"$0\")\")/../dep/data\"",
		".npm-global/lib/node_modules/dep/data": "npm\n",
		".fakenv/shims/snake":                   "#!/bin/sh\nexit 1",
		".fakenv/bin/fakenv":                    "#!/bin/sh\necho " + home + "/.fakenv/versions/3/bin/$2",
		".fakenv/versions/3/bin/snake":          "#!/bin/sh\ncat \"$(dirname \"$0\")/../lib/data\"",
		".fakenv/versions/3/lib/data":           "shim\n",
		".cargo/bin/crab":                       "#!/bin/sh\necho prefix",
		"bin/loose":                             "#!/bin/sh\necho loose",
		".cargo/credentials.toml":               "secret", "bin/private": "secret", "lib/notes": "secret",
		".npm-global/etc/npmrc": "secret",
	} {
		write(t, filepath.Join(home, path), text)
	}
	must.OK(t, os.Mkdir(home+"/.npm-global/bin", 0o755))
	must.OK(t, os.Symlink("../lib/node_modules/a/cli", home+"/.npm-global/bin/agent"))
	path := strings.ReplaceAll("PATH=~/.npm-global/bin:~/.nvm/v1/bin:~/.fakenv/shims:~/.cargo/bin:~/bin:", "~", home)
	spec := sandbox.Spec{
		Env: []string{path + "/usr/bin:/bin"}, Tools: []string{"agent", "snake", "crab", "loose", "absent"},
	}
	if out, _ := shell(t, confined(t), spec,
		"agent; snake; crab; loose; grep -r secret "+home); out != "npm\nshim\nprefix\nloose" {
		t.Errorf("got %q", out)
	}
}

func TestPlantedLinkExposesNothing(t *testing.T) {
	dir, secret := t.TempDir(), filepath.Join(t.TempDir(), "secret")
	write(t, secret, "#!/bin/sh\n")
	must.OK(t, os.Symlink(secret, dir+"/run"))
	for _, program := range []string{"./run", dir + "/run"} {
		_, err := sandbox.Run(t.Context(), confined(t), sandbox.Spec{Dir: dir}, sandbox.Command{Args: []string{program}})
		if err == nil {
			t.Errorf("%s reached a file outside", program)
		}
	}
}

func TestProbeRefusesWhatDoesNotConfine(t *testing.T) {
	for want, script := range map[string]string{
		"can read a file":   "#!/bin/sh\nwhile [ \"$1\" != -- ]; do shift; done; shift; exec \"$@\"",
		"no user namespace": "#!/bin/sh\necho no user namespace >&2; exit 1",
		"not found":         "",
	} {
		bin := t.TempDir()
		if script != "" {
			write(t, bin+"/bwrap", script)
		}
		t.Setenv("PATH", bin)
		_, err := host.New(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) ||
			!strings.Contains(exitcode.Describe(err).Hint, "--no-sandbox") {
			t.Errorf("got %v, want %q and a hint", err, want)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for _, box := range []sandbox.Sandbox{confined(b), host.Unconfined()} {
		b.Run(box.Name(), func(b *testing.B) {
			spec, command := sandbox.Spec{Dir: b.TempDir()}, sandbox.Command{Args: []string{"true"}, Stdout: io.Discard}
			for b.Loop() {
				_, err := sandbox.Run(b.Context(), box, spec, command)
				must.OK(b, err)
			}
		})
	}
}
