package loading

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// Personal files are read from the disk and not through a plan, since they are often links to anywhere.

const maxPersonalSize = 16 * textfile.MiB

// WithPersonal makes the survey count the files in the user's home folder too, if there is one.
func (s *Survey) WithPersonal() *Survey {
	if home, err := os.UserHomeDir(); err == nil && fspath.Real(home) != s.p.Root() {
		s.home = home
	}
	return s
}

func (r *reader) readPersonal() {
	personal := r.agent.Personal
	if r.home == "" || personal == nil {
		return
	}
	dir := settings.UserDir(r.agent.Agent, r.home)
	if !r.readPersonalInstructions(r.agent.Agent) && personal.Fallback != nil {
		r.readPersonalInstructions(personal.Fallback)
	}
	if personal.Rules != "" {
		r.readPersonalRules(filepath.Join(dir, personal.Rules))
	}
	skillDirs := []string{filepath.Join(dir, "skills")}
	if personal.SharesSkills {
		skillDirs = append(skillDirs, filepath.Join(r.home, agent.SkillsDir))
	}
	if personal.Fallback != nil {
		skillDirs = append(skillDirs, filepath.Join(settings.UserDir(personal.Fallback, r.home), "skills"))
	}
	r.readPersonalSkills(skillDirs)
	if form := r.agent.Roles; form != nil {
		for _, file := range filesBelow(filepath.Join(dir, filepath.Base(form.Dir)), "*"+form.Extension) {
			if text, ok := r.personalText(file); ok {
				name := strings.TrimSuffix(filepath.Base(file), form.Extension)
				r.addPersonal(file, Subagent, Always, name+": "+form.Description(text))
			}
		}
	}
}

// readPersonalInstructions reads the first of an agent's personal files, and reports whether it has any.
func (r *reader) readPersonalInstructions(owner *agent.Agent) bool {
	return slices.ContainsFunc(owner.Personal.Instructions, func(name string) bool {
		return r.readPersonalFile(filepath.Join(settings.UserDir(owner, r.home), name), Instructions, 0)
	})
}

func (r *reader) readPersonalFile(file string, kind Kind, depth int) bool {
	text, ok := r.personalText(file)
	if !ok || slices.ContainsFunc(r.Items, func(item Item) bool { return item.Path == r.fromHome(file) }) {
		return false
	}
	r.addPersonal(file, kind, Always, text)
	if depth >= target.MaxImportDepth ||
		kind != Import && !slices.Contains(r.agent.Instructions.ImportsIn, filepath.Base(file)) {
		return true
	}
	for _, imported := range r.importsOf(text) {
		if inHome, ok := strings.CutPrefix(imported, "~/"); ok {
			imported = filepath.Join(r.home, inHome)
		} else if !filepath.IsAbs(imported) {
			imported = filepath.Join(filepath.Dir(file), imported)
		}
		r.readPersonalFile(imported, Import, depth+1)
	}
	return true
}

func (r *reader) readPersonalRules(dir string) {
	form := r.agent.Rules
	for _, file := range filesBelow(dir, "**/*"+form.Extension) {
		text, ok := r.personalText(file)
		rule, err := source.ParseRule(file, text, form.Reading)
		if when, loaded := r.moment(rule, "."); ok && err == nil && loaded {
			r.addPersonal(file, Rule, when, rule.Body)
		}
	}
}

func (r *reader) readPersonalSkills(dirs []string) {
	listed := map[string]bool{}
	for _, dir := range dirs {
		for _, file := range filesBelow(dir, "*/"+source.SkillFile) {
			text, ok := r.personalText(file)
			doc, _ := frontmatter.Parse(text) // agents load such a skill too, without its description
			name := filepath.Base(filepath.Dir(file))
			hidden := r.agent.ManualSkills.ByKey && doc.Text(source.ManualKey) == "true"
			if ok && !hidden && (!listed[name] || r.agent.RepeatsSkills) {
				listed[name] = true
				r.addPersonal(file, Skill, Always, name+": "+doc.Text("description"))
			}
		}
	}
}

func filesBelow(dir, pattern string) []string {
	files, _ := doublestar.Glob(os.DirFS(dir), pattern, doublestar.WithFilesOnly()) // as many as can be found
	for i, file := range files {
		files[i] = filepath.Join(dir, file)
	}
	return files
}

func (r *reader) personalText(file string) (string, bool) {
	text, err := textfile.Read(file, maxPersonalSize)
	if err != nil && fspath.Taken(file) {
		r.Notes = append(r.Notes, err.Error())
	}
	return text, err == nil
}

func (r *reader) addPersonal(file string, kind Kind, when When, text string) {
	if r.agent.Instructions.DropsComments {
		text = r.withoutComments(text)
	}
	r.add(Item{Path: r.fromHome(file), Kind: kind, When: when, Text: text, Personal: true})
}

// fromHome spells a path in the home folder with a tilde.
func (r *reader) fromHome(file string) string {
	if below, ok := strings.CutPrefix(file, r.home+string(filepath.Separator)); ok {
		file = "~/" + below
	}
	return filepath.ToSlash(file)
}
