package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// Access is what is done to a file.
type Access int

// The kinds of access. Remove also takes all that lies below a folder. Patch reads a file and changes it.
const (
	Read Access = iota
	Write
	Remove
	Patch
)

// File is one access to an absolute path.
type File struct {
	Path   string
	Access Access
}

// Resolve returns name as an absolute path, as seen from dir.
func Resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func (s *scanner) touch(access Access, dir string, names ...string) {
	for _, name := range names {
		// The last two are how rg and git leave a path out.
		if name != "" && name != "-" && name[0] != '!' && name[0] != ':' {
			s.Files = append(s.Files, File{Resolve(dir, name), access})
		}
	}
}

// addFiles records the files that a known program reads and changes.
func (s *scanner) addFiles(c Command, input string) {
	dir := s.dir
	var names []string
	for _, operand := range c.Operands {
		names = append(names, operand.Text)
	}
	switch c.Program {
	case "git":
		s.addGitFiles(c, names, input)
		return
	case "apply_patch", "applypatch":
		s.touch(Patch, dir, PatchedFiles(input+"\n"+strings.Join(names, "\n"))...)
	case "patch":
		s.addPatches(dir, input, names)
	case "dd":
		s.touch(Read, dir, withPrefix("if=", names)...)
		s.touch(Write, dir, withPrefix("of=", names)...)
	case "curl":
		for _, value := range c.values("--data --data-binary -F --form") {
			if key, name, ok := strings.Cut(value, "@"); ok && (key == "" || strings.HasSuffix(key, "=")) {
				s.touch(Read, dir, name)
			}
		}
	}
	s.addSearches(c, names)
	s.addOperands(c, c.spec(), dir, names)
}

func (s *scanner) addGitFiles(c Command, names []string, input string) {
	if len(names) == 0 {
		return
	}
	spec, dir := c.spec(), s.dir
	for _, to := range c.values("-C") {
		dir = Resolve(dir, to)
	}
	switch subcommand := names[0]; {
	case subcommand == "apply" || subcommand == "am":
		if !c.has("--check --stat --numstat") {
			s.addPatches(dir, input, names[1:])
		}
	case subcommand == "checkout": // a branch may have the name of a guarded folder
		for _, name := range names[1:] {
			if path := Resolve(dir, name); fspath.Exists(path) && (len(names) > 2 || !fspath.IsDir(path)) {
				s.touch(Write, dir, name)
			}
		}
	case c.has("--stat --name-only --name-status --numstat --quiet"): // which show no content
	case subcommand == "rm" && c.has("--cached"), subcommand == "restore" && c.has("--staged") && !c.has("--worktree"):
	case subcommand == "log" && c.has("-p --patch"):
		s.touch(Read, dir, names[1:]...)
	case spec.isSubcommand:
		for i, name := range names {
			if _, path, ok := strings.Cut(name, ":"); ok && spec.script == "" && name[0] != ':' {
				names[i] = path // of REVISION:PATH
			}
		}
		s.addOperands(c, spec, dir, names[1:])
	}
}

func (s *scanner) addOperands(c Command, spec program, dir string, names []string) {
	s.touch(Read, dir, c.values(spec.reads)...)
	s.touch(Write, dir, c.values(spec.writes)...)
	if spec.script != "" && !c.has(spec.script) {
		for len(names) > 1 && names[0] == "" { // as after -i for the sed of macOS
			names = names[1:]
		}
		names = names[min(1, len(names)):]
	}
	switch spec.operands {
	case notFiles:
	case shows:
		s.touch(Read, dir, names...)
		if c.has("--in-place --inplace") {
			s.touch(Write, dir, names...)
		}
	case changes:
		s.touch(Write, dir, names...)
	case removes:
		s.touch(Remove, dir, names...)
	case copies, moves:
		s.addTransfer(spec.operands, dir, append(names, nonEmpty(c.values("-t --target-directory"))...))
	}
}

// addTransfer records a copy or a move, whose last name is the destination.
func (s *scanner) addTransfer(how role, dir string, names []string) {
	if len(names) < 2 {
		return
	}
	sources, destination := names[:len(names)-1], names[len(names)-1]
	s.touch(Read, dir, sources...)
	if how == moves {
		s.touch(Remove, dir, sources...)
	}
	if !fspath.IsDir(Resolve(dir, destination)) && !strings.HasSuffix(destination, "/") {
		s.touch(Write, dir, destination)
		return
	}
	for _, source := range sources {
		s.touch(Write, dir, filepath.Join(destination, filepath.Base(source)))
	}
}

// addPatches records what the patches on standard input and in the named files would change.
func (s *scanner) addPatches(dir, input string, names []string) {
	s.touch(Patch, dir, PatchedFiles(input)...)
	for _, name := range names {
		s.touch(Patch, dir, PatchedFiles(s.content(Resolve(dir, name)))...)
	}
}

// content returns the text that an earlier command of the line wrote to a file, or else what is on the disk.
func (s *scanner) content(path string) string {
	if text, ok := s.written[path]; ok {
		return text
	}
	if s.asWritten || !s.spend() {
		return ""
	}
	text, _ := textfile.Read(path, textfile.MiB) // what cannot be read names no file
	return text
}

// PatchedFiles returns the paths that a patch changes, be it a unified diff or in the form of apply_patch.
func PatchedFiles(patch string) []string {
	var names []string
	isDiff, previous := !strings.Contains(patch, "*** Begin Patch"), ""
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		headers := []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "}
		if isDiff {
			headers = []string{"rename from ", "rename to "}
		}
		for _, header := range headers {
			if name, ok := strings.CutPrefix(line, header); ok {
				names = append(names, strings.TrimSpace(name))
			}
		}
		if isDiff && strings.HasPrefix(previous, "--- ") && strings.HasPrefix(line, "+++ ") {
			names = append(names, nonEmpty([]string{diffPath(previous, "--- a/"), diffPath(line, "+++ b/")})...)
		}
		previous = line
	}
	return names
}

func diffPath(header, gitPrefix string) string {
	name, ok := strings.CutPrefix(header, gitPrefix)
	if !ok {
		name = header[len("--- "):]
	}
	if name, _, _ = strings.Cut(name, "\t"); name == "/dev/null" {
		return ""
	}
	return name
}

func withPrefix(prefix string, words []string) []string {
	var rests []string
	for _, word := range words {
		if rest, ok := strings.CutPrefix(word, prefix); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}

func nonEmpty(words []string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}
