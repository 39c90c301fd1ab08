// Package toolchain knows the conventions of each language's tools: how a project is built and tested,
// which of its files are tests or steer them, and which the tools can make again. Paths are slash-separated.
package toolchain

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// A Toolchain is the programs that projects of one kind are worked on with.
type Toolchain struct {
	// Programs leaves out Python, since which interpreter suits a project depends on the machine.
	Programs []string

	manifests []string // mark the top of one package
	signs     []string // show that the toolchain is in use, but mark no package
	stack     func(Project) *Stack
}

// The toolchains that are recognised.
var (
	Go = &Toolchain{
		Programs: []string{"go", "gofmt"}, manifests: []string{"go.mod"}, signs: []string{"go.work"}, stack: goStack,
	}
	Cargo  = &Toolchain{Programs: []string{"cargo", "rustc"}, manifests: []string{"Cargo.toml"}, stack: cargoStack}
	Maven  = &Toolchain{Programs: []string{"java", "mvn"}, manifests: []string{"pom.xml"}, stack: mavenStack}
	Gradle = &Toolchain{
		Programs: []string{"java", "gradle"}, manifests: []string{"build.gradle", "build.gradle.kts"},
		signs: []string{"settings.gradle", "settings.gradle.kts"}, stack: gradleStack,
	}
	Python = &Toolchain{manifests: pythonManifests, signs: pythonSigns, stack: pythonStack}
	Node   = &Toolchain{
		Programs:  []string{"node", "npm", "npx", "yarn", "pnpm", "bun"},
		manifests: []string{"package.json"}, stack: nodeStack,
	}
)

// A Project is the files of a folder, whether they lie on disk, in a commit or in a plan.
type Project struct {
	Has func(name string) bool
	// Read returns a file's text, which is empty if it cannot be read. [Project.Toolchains] does not call it.
	Read func(name string) string
}

// Toolchains returns those whose files lie at the top of the project.
func (p Project) Toolchains() []*Toolchain {
	return slices.DeleteFunc([]*Toolchain{Go, Cargo, Maven, Gradle, Python, Node}, func(t *Toolchain) bool {
		return !p.hasAny(t.manifests...) && !p.hasAny(t.signs...)
	})
}

// In returns the project in a subfolder.
func (p Project) In(dir string) Project {
	return Project{
		Has:  func(name string) bool { return p.Has(path.Join(dir, name)) },
		Read: func(name string) string { return p.Read(path.Join(dir, name)) },
	}
}

// PackageOf returns the closest folder above a file that has a manifest of the toolchain, or else the top.
func (p Project) PackageOf(name string, t *Toolchain) (dir string, found bool) {
	closest := "."
	for above := range upward(path.Dir(name)) {
		switch in := p.In(above); {
		case !in.hasAny(t.manifests...):
		case t != Node || !in.NodePackage().isStub():
			return above, true
		case !found:
			closest, found = above, true
		}
	}
	return closest, found
}

// upward yields dir and each folder above it.
func upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != path.Dir(dir) {
			dir = path.Dir(dir)
		}
	}
}

func below(dir, name string) bool { return dir == "." || strings.HasPrefix(name, dir+"/") }

// text returns a file's text, however its editor saved it.
func (p Project) text(name string) string {
	if !p.Has(name) {
		return ""
	}
	text, _ := textfile.Decode(name, []byte(p.Read(name))) // Unreadable says as little as empty.
	return text
}

func (p Project) hasAny(names ...string) bool { return slices.ContainsFunc(names, p.Has) }
