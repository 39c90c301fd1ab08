package host

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// windowsVariables are those that programs need to start on Windows.
var windowsVariables = []string{"SystemRoot", "SystemDrive", "ComSpec", "PATHEXT", "ProgramFiles"}

// variables returns the run's variables. Of two with one name, the later wins.
func (l *launch) variables() []string {
	home := cmp.Or(l.Home, l.temp)
	env := []string{"HOME=" + home, "TMPDIR=" + l.temp, "LANG=C.UTF-8"}
	if runtime.GOOS == "windows" {
		env = append(env, "USERPROFILE="+home, "APPDATA="+home, "LOCALAPPDATA="+home, "TEMP="+l.temp, "TMP="+l.temp)
		env = append(env, sandbox.Inherit(windowsVariables...)...)
	}
	if l.online() {
		env = append(env, sandbox.Inherit(sandbox.CertificateVariables...)...)
	}
	if l.Network == sandbox.OpenNetwork {
		env = append(env, sandbox.Inherit(sandbox.ProxyVariables...)...)
	}
	path := strings.Join(slices.Concat(l.Path, l.view.path), string(os.PathListSeparator))
	return slices.Concat(env, l.view.env, l.Env, []string{"PWD=" + l.Dir, "PATH=" + path})
}

// awayFromTmp redirects the programs that ignore TMPDIR, for a run that has no /tmp of its own.
func awayFromTmp(temp string) []string {
	return []string{"CLAUDE_CODE_TMPDIR=" + temp, "TMPPREFIX=" + filepath.Join(temp, "zsh")}
}

func (l *launch) online() bool { return l.Network == sandbox.OpenNetwork || len(l.Bridges) > 0 }

// searchPath returns the PATH on which the run's programs are looked up.
func (l *launch) searchPath() string {
	for _, pair := range slices.Backward(l.Env) {
		if path, ok := strings.CutPrefix(pair, "PATH="); ok {
			return path
		}
	}
	return os.Getenv("PATH")
}
