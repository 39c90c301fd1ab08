//go:build unix

package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

const seatbeltPreamble = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read-metadata)
(allow file-read* (literal "/"))
(allow file-read* file-write* file-ioctl (literal "/dev/null" "/dev/zero" "/dev/ptmx") (subpath "/dev/fd"))
(allow file-read* (literal "/dev/random" "/dev/urandom"))
`

// seatbeltTerminals opens the pseudo-terminals that a run makes itself, which
// the system marks with this extension. The user's own stay closed.
const seatbeltTerminals = `(allow file-read* file-write* file-ioctl
  (require-all (extension "com.apple.sandbox.pty") (regex #"^/dev/ttys[0-9]+$")))
`

// seatbeltPreferences lets Codex look for managed settings, as it does on every start.
// Other programs' preferences may hold secrets, so they stay closed.
const seatbeltPreferences = `(allow mach-lookup (local-name "com.apple.cfprefsd.agent")
  (global-name "com.apple.cfprefsd.agent" "com.apple.cfprefsd.daemon"))
(allow user-preference-read (preference-domain "com.openai.codex") (preference-domain "kCFPreferencesAnyApplication"))
`

// seatbeltJava allows a query about the processor, which the kernel counts as a write.
const seatbeltJava = `(allow sysctl-write (sysctl-name "kern.grade_cputype"))
`

// seatbeltTrust lets TLS clients reach the service that checks certificates.
const seatbeltTrust = `(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SecurityServer"))
`

const seatbeltOpenNetwork = `(allow system-socket)
(allow network* (local ip) (remote ip) (literal "/private/var/run/mDNSResponder"))
`

var macSystemDirs = []string{
	"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/Library/Apple", "/Library/Developer",
	"/Library/Frameworks", "/Library/Java", "/Applications/Xcode.app",
	"/private/etc/hosts", "/private/etc/ssl", "/private/var/db/timezone", "/private/var/select",
}

// seatbeltArgs returns the sandbox-exec command line, up to the program that it
// runs. In a profile the last rule that matches wins. Paths are passed as
// parameters, so that none needs quoting.
func (m *machine) seatbeltArgs(l *launch) []string {
	args := []string{m.launcher}
	var profile strings.Builder
	profile.WriteString(seatbeltPreamble + seatbeltTerminals + seatbeltPreferences + seatbeltJava)
	rule := func(action string, paths ...string) {
		for _, path := range paths {
			name := fmt.Sprint("P", len(args))
			args = append(args, "-D", name+"="+fspath.Real(path))
			fmt.Fprintf(&profile, "(%s (subpath (param %q)))\n", action, name)
		}
	}
	rule("allow file-read*", slices.Concat(systemDirs, macSystemDirs)...)
	rule("deny file-read-data", l.view.hidden...)
	rule("allow file-read*", l.view.readOnly...)
	if self := ownExecutable(); !l.asksFor(self) {
		rule("deny file-read-data process-exec", self)
	}
	rule("allow file-read* file-write* network*", append([]string{l.temp}, l.view.writable...)...)

	if l.online() {
		profile.WriteString(seatbeltTrust)
	}
	if l.Network == sandbox.OpenNetwork {
		profile.WriteString(seatbeltOpenNetwork)
	}
	for _, b := range l.Bridges {
		fmt.Fprintf(&profile, "(allow network-outbound (remote ip \"localhost:%d\"))\n", b.Port)
	}
	return append(args, "-p", profile.String())
}
