package draft

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// A Preparation says how much a draft installs and builds. The zero value is the best guess without running anything.
type Preparation struct {
	Build toolchain.BuildScope
	// OwnScripts installs among the code and with the project's own install scripts, so that nothing is shared.
	OwnScripts bool
	// OtherSuites also installs what the repository's other suites need.
	OtherSuites bool
}

// addPreparation gives a task the commands that its tests need run first.
func (c *Change) addPreparation(spec *task.Spec, r runner, options Options) {
	p := options.Preparation
	spec.Build = c.after.Builds(r.suite, p.Build, c.after.files)
	if spec.Setup = options.Setup; options.Setup != nil {
		return
	}
	install := c.after.InstallOf(r.suite, c.after.files)
	setup := install.Whole
	if install.Shared != "" && !p.OwnScripts {
		spec.Install, setup = []toolchain.Step{{In: install.Dir, Run: install.Shared}}, install.Rest
	}
	if r.setup != "" {
		spec.Setup = []string{r.setup}
	}
	if setup != "" {
		if install.Dir != r.dir {
			setup = "cd " + shellquote.Join(relative(r.dir, install.Dir)) + " && " + setup
		}
		spec.Setup = []string{setup}
	}
	if install.Program != "" && !slices.Contains(spec.Tools, install.Program) {
		spec.Tools = append(spec.Tools, install.Program)
	}
	if p.OtherSuites {
		spec.Setup = append(spec.Setup, c.otherInstalls(r)...)
	}
}

// HasInstallScripts reports whether [Preparation.OwnScripts] could give the change's tests something that they lack.
func (c *Change) HasInstallScripts(options Options) bool {
	r, err := c.runner(c.hidden(options), options)
	return err == nil && options.Setup == nil && c.after.InstallOf(r.suite, c.after.files).HasScripts
}

// HasOtherInstalls reports whether [Preparation.OtherSuites] adds anything.
func (c *Change) HasOtherInstalls(options Options) bool {
	r, err := c.runner(c.hidden(options), options)
	return err == nil && options.Setup == nil && len(c.otherInstalls(r)) > 0
}

// maxOtherInstalls bounds the preparation of a repository that is a collection of separate projects.
const maxOtherInstalls = 8

// otherInstalls returns the setup of the suites that guard the task, where they do not share its dependencies.
func (c *Change) otherInstalls(r runner) (setup []string) {
	type root struct {
		dir       string
		toolchain *toolchain.Toolchain
	}
	done := map[root]bool{{c.after.InstallOf(r.suite, c.after.files).Dir, r.suite.Toolchain}: true}
	for _, suite := range c.after.Suites(c.after.files) {
		if suite.Runner == "" || isSample(suite.Dir) || len(setup) == maxOtherInstalls {
			continue
		}
		install := c.after.InstallOf(suite, c.after.files)
		if install.Whole == "" || done[root{install.Dir, suite.Toolchain}] ||
			c.after.MayFetchReleaseOf(install.Dir, r.dir) {
			continue
		}
		done[root{install.Dir, suite.Toolchain}] = true
		command := install.Whole
		for _, manager := range toolchain.ManagersIn(command) {
			if pin, _ := c.after.PinOf(manager, install.Dir); pin.Package != "" {
				command = shellquote.Join("npx", "--yes", "--package="+pin.Package, "--call", command)
			}
		}
		setup = append(setup, checkout.OptionalSetup(relative(r.dir, install.Dir), command))
	}
	return setup
}

// isSample recognises a project that shows how to use the repository. It mostly installs a published release of it,
// which may be later than the task's commit.
func isSample(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(folder string) bool {
		return slices.Contains([]string{"example", "sample", "demo", "template", "playground"}, strings.TrimSuffix(folder, "s"))
	})
}

func relative(from, to string) string {
	rel, _ := filepath.Rel(from, to) // Both start at the top.
	return filepath.ToSlash(rel)
}
