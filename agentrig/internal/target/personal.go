package target

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// An agent's personal folder holds the same forms as its folder in a repository. So a home folder is compiled
// by the same code, from a catalogue whose paths have been moved into those folders.

// PersonalStateDir holds the state of a home folder. It is apart from the sources, which people copy between machines.
const PersonalStateDir = ".agentrig/personal"

// Home returns the user's home folder, with the places outside it that a variable or a link leads to.
func Home() (plan.Home, error) {
	dir, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(dir) || !fspath.IsDir(dir) {
		return plan.Home{}, exitcode.New("no_home", "there is no home folder").WithHint("set HOME to its absolute path")
	}
	home := plan.Home{Dir: fspath.Real(dir), Mounts: map[string]string{}, Aliases: map[string]string{
		source.InstructionsFile: source.PersonalInstructionsFile,
	}}
	for _, name := range []string{state.Path, state.RecordsDir, state.LocalDir} {
		home.Aliases[name] = PersonalStateDir + "/" + path.Base(name)
	}
	mount := func(name, place string) {
		if !fspath.Holds(home.Dir, place) {
			home.Mounts[name] = place
		}
	}
	for _, name := range []string{path.Dir(source.RulesDir), path.Dir(source.RolesDir)} {
		mount(name, fspath.Resolve(filepath.Join(home.Dir, name)))
	}
	for _, a := range agent.Clients() {
		dir := userDir(a, home.Dir)
		mount("$"+a.UserDir.Variable, dir)
		home.Kept = append(home.Kept, dir)
	}
	return home, nil
}

func userDir(a *agent.Agent, home string) string {
	dir, _ := filepath.Abs(settings.UserDir(a, home)) // without a working directory, a relative one leads nowhere
	return fspath.Resolve(dir)
}

// In returns the agents that can be written for in a plan, with the paths that they have there.
func In(p *plan.Plan) []*Target {
	if !p.IsPersonal() {
		return All
	}
	var agents []*Target
	for _, a := range agent.Clients() {
		dir := userDir(a, p.Root())
		name, err := p.NameOf(dir)
		if repository := repositoryAround(a, dir, p.Root()); repository != "" {
			p.Note(plan.Note{
				Path: name, Agent: a.ID,
				Message: "is left out, because " + a.UserDir.Variable + " leads into the repository " + repository,
			})
		} else if err == nil && name != "." {
			agents = append(agents, personal(p, a, name))
		}
	}
	return agents
}

// repositoryAround returns the project that a variable has put an agent's folder in, or "".
// The repositories in which people keep their own settings are no projects.
func repositoryAround(a *agent.Agent, dir, home string) string {
	if dir == fspath.Resolve(filepath.Join(home, a.UserDir.Default, a.UserDir.Subfolder)) {
		return ""
	}
	root, found := fspath.Nearest(dir, func(dir string) bool { return fspath.Taken(filepath.Join(dir, ".git")) })
	if !found || fspath.Holds(root, home) || fspath.ReallyHolds(root, filepath.Join(home, path.Dir(source.RulesDir))) {
		return ""
	}
	return root
}

// IsInstalled reports whether an agent of a home folder has been started there, or could be.
func (a *Target) IsInstalled(p *plan.Plan) bool {
	_, err := exec.LookPath(a.Program)
	return err == nil || p.Exists(a.Signs[0])
}

// personal returns an agent with the paths that it has below dir, its folder in the home folder.
func personal(p *plan.Plan, shared *agent.Agent, dir string) *Target {
	move := func(name string) string { return dir + "/" + path.Base(name) }
	moveAll := func(names []string) []string {
		moved := make([]string, len(names))
		for i, name := range names {
			moved[i] = move(name)
		}
		return moved
	}
	a := &agent.Agent{
		ID: shared.ID, Name: shared.Name, Program: shared.Program, Models: shared.Models,
		Default: true, Signs: []string{dir}, ManualSkills: shared.ManualSkills,
		Copy: move(source.InstructionsFile), SkillDirs: []string{move(source.SkillsDir)},
		Instructions: agent.Instructions{MaxBytes: shared.Instructions.MaxBytes},
	}
	a.Hooks = new(*shared.Hooks)
	a.Hooks.ProjectFile, a.Hooks.AlsoRuns = dir+"/"+shared.Hooks.UserFile, nil
	if shared.Copy != "" {
		a.Copy = move(shared.Copy)
	}
	if shared.SkillCopy != "" {
		a.SkillCopy = a.SkillDirs[0]
	} else {
		a.SkillDirs = append(a.SkillDirs, source.SkillsDir)
	}
	if shared.Rules != nil {
		a.Rules = new(*shared.Rules)
		a.Rules.Dirs, a.Rules.InSubfolders = moveAll(shared.Rules.Dirs), false
	}
	a.Commands, a.Roles = new(*shared.Commands), new(*shared.Roles)
	a.Commands.Dirs, a.Roles.Dir = moveAll(shared.Commands.Dirs), move(shared.Roles.Dir)
	if shared.ManualSkills.BySetting != nil { // that setting is in the file of its servers
		a.Servers = new(*shared.Servers)
		a.Servers.Files = moveAll(shared.Servers.Files)
	}
	t := targetOf(a)
	// A setting that renames the agent's instruction file does so here too.
	if a.Instructions.Setting = shared.Instructions.Setting; shared.Instructions.SettingNests {
		if names := t.ExtraInstructions(p); len(names) > 0 && !slices.Contains(names, shared.Copy) {
			a.Copy = move(names[0])
		}
	}
	a.Instructions.Setting, a.Instructions.Root = nil, [][]string{{a.Copy}}
	if first := shared.Instructions.Root[0]; len(agent.SharedFiles([][]string{first})) == 0 {
		a.Instructions.Root = [][]string{moveAll(first), {a.Copy}} // a file that overrides the others
	}
	return t
}
