package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

var packageManagers = []string{"npm", "pnpm", "yarn", "bun"}

// ownCommands are those of pnpm, yarn or bun. Any other word after those programs is a script or a dependency's
// program.
const ownCommands = ` add approve-builds audit autoclean berry bin bundle c cache cat-file catalog check ci classic
	config constraints create dedupe deploy dlx doctor env exec explain fetch global help i import info init install
	install-test it la licenses link list ll ln login logout ls m modern monorepo multi node npm outdated owner pack
	patch patch-commit patch-remove pkg plugin pm policies prune publish r rb rebuild recursive remove repl rm root run
	run-script runtime search self-update server set setup stage store t tag team tst un uninstall unlink unplug up
	update upgrade upgrade-interactive version versions view whoami why workspace workspaces x `

// installCommands write a lock file and node_modules in their manager's own way.
var installCommands = []string{"install", "i", "ci", "add"}

// inPackageCommand recognises a script that is run, and an install.
func inPackageCommand(program string, args []string) (reference, bool) {
	for len(args) > 1 && slices.Contains([]string{"-r", "--recursive", "-w", "-s", "--silent"}, args[0]) &&
		program == "pnpm" {
		args = args[1:]
	}
	if len(args) > 2 && (args[0] == "--filter" || args[0] == "-F") {
		args = args[2:]
	}
	switch name := args[0]; {
	case slices.Contains(installCommands, name):
		global := slices.Contains(args, "-g") || slices.Contains(args, "--global")
		return reference{Kind: installReference, Target: program, packages: args[1:]}, !global
	case name == "run" && len(args) > 1 && !strings.Contains(args[1], "."): // else a file, for bun
		m, ok := projectCommand(npmRunner, args[1])
		m.mayBeProgram = program == "yarn" || program == "bun"
		return m, ok
	case program == "npm":
		m, ok := projectCommand(npmRunner, name)
		return m, ok && name == "test"
	case slices.Contains(strings.Fields(ownCommands), name) || strings.Contains(name, ".") || name[0] < 'a' ||
		program == "bun" && (name == "test" || name == "build"):
		return reference{}, false
	default:
		m, ok := projectCommand(npmRunner, name)
		m.mayBeProgram = true
		return m, ok
	}
}

// usualScripts are names that no well-known package gives its program.
var usualScripts = []string{
	"build", "dev", "start", "test", "lint", "format", "typecheck", "type-check", "clean", "generate", "preview", "watch",
	"coverage", "e2e", "migrate", "seed", "release", "verify", "validate", "docs", "fix", "fmt",
}

// mayBeProgram reports whether a dependency may bring a program of that name. Only its installed
// copy says so for certain, but most programs are named after their package or used in a script.
func (p *prober) mayBeProgram(set *commandSet, name string) bool {
	if strings.Contains(name, ":") || slices.Contains(usualScripts, name) {
		return false
	}
	unlikePackage := []string{"tsc", "tsgo", "ng", "sb", "svelte-kit", "cap", "sv", "run-p", "run-s", "playwright"}
	return slices.Contains(unlikePackage, name) || p.tree.Exists("node_modules/.bin/"+name) ||
		slices.ContainsFunc(set.programHints, func(hint string) bool { return strings.Contains(hint, name) })
}

// install reports an install with another package manager than the repository's.
func (p *prober) install(m reference, neighbours []reference) (f finding.Finding, wrong bool) {
	used := p.managersInUse()
	if len(used) == 0 || slices.Contains(used, m.Target) {
		return f, false
	}
	// Text for the package's users may have them install it with any manager, and often shows several.
	isOwn := func(name string) bool { return slices.Contains(p.commandsOf(npmRunner).packages, name) }
	isAlternative := func(other reference) bool {
		return other.Kind == installReference && other.Target == used[0] && slices.Equal(other.packages, m.packages) &&
			max(other.Line-m.Line, m.Line-other.Line) <= 3
	}
	if slices.ContainsFunc(m.packages, isOwn) || slices.ContainsFunc(neighbours, isAlternative) {
		return f, false
	}
	return newFinding(WrongManager, "", 0, "this installs with "+m.Target+", but the repository uses "+used[0],
		"write it for "+used[0]), true
}

// managersInUse returns the package managers that the repository's packages declare or have a lock file of.
func (p *prober) managersInUse() []string {
	if p.managers != nil {
		return p.managers
	}
	p.managers = []string{}
	root := toolchain.Project{
		Has:  p.isShared,
		Read: func(name string) string { text, _ := p.plan.Text(name); return text },
	}
	for _, file := range p.tree.Files {
		if dir := path.Dir(file); strings.HasSuffix(file, "package.json") && p.isOwnFolder(dir) {
			if managers := root.In(dir).NodeManagers(); dir == "." {
				p.managers = append(managers, p.managers...)
			} else {
				p.managers = append(p.managers, managers...)
			}
		}
	}
	return p.managers
}
