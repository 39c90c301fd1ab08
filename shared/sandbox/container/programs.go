package container

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container/internal/guest"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
)

// ProgramsVariable names a folder of programs that were prepared for the images' platform. Those in its bin are
// used in place of this machine's. On macOS and Windows it must hold a Linux build of this program too.
const ProgramsVariable = "RIGKIT_LINUX_PROGRAMS"

// Where brought programs are in a container.
const (
	guestProgram      = guest.Dir + "/guest"
	lentDir, lentName = guest.Dir + "/start", "guest"
	guestLibs         = guest.Dir + "/lib"
	preparedDir       = guest.Dir + "/programs"
	systemCopy        = guest.Dir + "/system" // those from this machine's /usr, which must not cover the image's
	toolsDir          = guest.Dir + "/bin"
)

// A brought program is one from this machine, and the read-only mounts that it takes.
type brought struct {
	command []string
	mounts  []mount
}

// prepared returns the program from the folder that ProgramsVariable names, if that has it.
func prepared(name string) (brought, bool) {
	dir, err := filepath.Abs(os.Getenv(ProgramsVariable))
	name = strings.TrimSuffix(filepath.Base(name), ".exe")
	if os.Getenv(ProgramsVariable) == "" || err != nil || !fspath.Taken(filepath.Join(dir, "bin", name)) {
		return brought{}, false
	}
	return brought{[]string{path.Join(preparedDir, "bin", name)}, []mount{{dir, preparedDir, true}}}, true
}

// bring finds a program. One that Node runs comes with this machine's Node; any other script uses the image's
// interpreter.
func bring(name string) (brought, bool) {
	if b, ok := prepared(name); ok && filepath.Base(name) == name {
		return b, true
	}
	found, ok := host.Find(name)
	if !ok {
		return brought{}, false
	}
	inside := func(file string) string {
		if host.InSystem(file) {
			return systemCopy + file
		}
		return pathInside(file)
	}
	b := brought{command: []string{inside(found.Program)}}
	if strings.HasPrefix(filepath.Base(found.Interpreter), "node") {
		b.command, found.Files = []string{inside(found.Interpreter), b.command[0]}, append(found.Files, found.Interpreter)
	}
	for _, file := range found.Files {
		b.mounts = append(b.mounts, mount{file, inside(file), true})
	}
	return b, true
}

// bringGuest returns this very program, for an image of that processor.
func bringGuest(arch string) (brought, error) {
	self, err := os.Executable()
	if err != nil {
		return brought{}, err
	}
	if b, ok := prepared(self); ok {
		return b, nil
	}
	if runtime.GOOS != "linux" || arch != runtime.GOARCH {
		name := strings.TrimSuffix(filepath.Base(self), ".exe")
		return brought{}, ErrUnsupported.New("the image is for linux/%s, and this %s for %s/%s",
			arch, name, runtime.GOOS, runtime.GOARCH).
			WithHint("put the same version of %s for linux/%s in DIR/bin, and set %s=DIR", name, arch, ProgramsVariable)
	}
	return ownProgram()
}

// lentFrom returns the guest with its program in dir, from where it can be deleted once it runs. No command may read
// it, since akbench holds the answers to its bundled tasks.
func (b brought) lentFrom(dir string) (brought, error) {
	if b.mounts[0].target != guestProgram {
		return b, nil // It is among the prepared programs.
	}
	self, lent := b.mounts[0].source, filepath.Join(dir, lentName)
	b.mounts = append([]mount{{dir, lentDir, true}}, b.mounts[1:]...)
	b.command = append(slices.Clone(b.command[:len(b.command)-1]), path.Join(lentDir, lentName))
	if err := os.Mkdir(dir, 0o755); err != nil || os.Link(self, lent) == nil {
		return b, err
	}
	program, err := os.ReadFile(self) // It is another user's, or on another disk.
	if err != nil {
		return b, err
	}
	return b, os.WriteFile(lent, program, 0o755)
}

// ownProgram comes with its C library if it was built with cgo, since the image's may be another or none.
var ownProgram = sync.OnceValues(func() (brought, error) {
	self, err := os.Executable()
	b := brought{[]string{guestProgram}, []mount{{self, guestProgram, true}}}
	loader := guest.Loader(self)
	if err != nil || loader == "" {
		return b, err
	}
	listed, err := exec.Command(loader, "--list", self).Output()
	for _, library := range regexp.MustCompile(`(/\S+) \(0x`).FindAllStringSubmatch(string(listed), -1) {
		b.mounts = append(b.mounts, mount{fspath.Real(library[1]), path.Join(guestLibs, path.Base(library[1])), true})
	}
	b.command = []string{path.Join(guestLibs, path.Base(loader)), "--library-path", guestLibs, guestProgram}
	return b, err
})
