package host

import (
	"os"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// An Installation is a program of this machine, as another kind of sandbox must show it.
type Installation struct {
	// Program is the file that runs, with no link in its path, and Interpreter the one that its first line names.
	Program, Interpreter string
	// Files are the files and folders that belong to Program.
	Files []string
}

// Find returns the installation of the program that name stands for on PATH.
func Find(name string) (Installation, bool) {
	var in install
	home, _ := os.UserHomeDir() // without one, there is nothing to keep out
	if !in.add(name, os.Getenv("PATH"), []string{home}) {
		return Installation{}, false
	}
	found := Installation{Program: fspath.Real(in.programs[0].path)}
	found.Files = installedFiles(found.Program, []string{fspath.Real(home)})
	if InSystem(found.Program) && !inPackage(found.Program) {
		found.Files = []string{found.Program}
	}
	if len(in.programs) > 1 {
		found.Interpreter = fspath.Real(in.programs[1].path)
	}
	return found, true
}

func inPackage(path string) bool { return strings.Contains(path, "/node_modules/") }

// InSystem reports whether path lies among the operating system's programs.
func InSystem(path string) bool { return withinAny(path, systemDirs) }
