package pack

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// hooksDir holds the scripts that a pack's hooks run.
const hooksDir = ".agentrig/hooks"

var (
	skillDirs   = []string{source.SkillsDir, source.TargetedSkillsDir}
	serverFiles = []string{source.ServersFile, source.TargetedServersFile}
)

// isPortable reports whether a path stays below its folder, and out of git's own, on every system.
func isPortable(name string) bool {
	return fs.ValidPath(name) && source.IsPlainName(name) && !strings.ContainsAny(name, `\:`) &&
		!slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
			part = strings.TrimRight(part, ". ")
			return part == "" || strings.EqualFold(part, ".git") || strings.EqualFold(part, "git~1")
		})
}

// unitOf names the rule, skill, command, role or server that a key of a lock belongs to, or returns ""
// if no pack can hold it. A local namesake wins over a whole unit, and never over a part of one.
func unitOf(pack, key string) string {
	if _, name, ok := cutServer(key); ok {
		return "server " + name
	}
	if !isPortable(key) {
		return ""
	}
	for _, dir := range skillDirs {
		if below, ok := strings.CutPrefix(key, dir+"/"); ok && strings.Contains(below, "/") {
			name, _, _ := strings.Cut(below, "/")
			return "skill " + strings.ToLower(name)
		}
	}
	for kind, dir := range map[string]string{
		"rule": source.RulesDir, "command": source.CommandsDir, "role": source.RolesDir,
	} {
		below, ok := strings.CutPrefix(key, dir+"/")
		if ok && (source.IsRuleFile(below) || kind == "role" && yamlfile.HasExtension(below)) {
			return kind + " " + strings.ToLower(strings.TrimSuffix(below, path.Ext(below)))
		}
	}
	if script, ok := strings.CutPrefix(key, hooksDir+"/"); ok {
		return "script " + script
	}
	if key == source.PackGuardsFile(pack) {
		return "guards " + pack
	}
	return ""
}

// cutServer parts the key of a server into its file and its name.
func cutServer(key string) (file, name string, ok bool) {
	file, name, ok = strings.Cut(key, "#")
	return file, name, ok && slices.Contains(serverFiles, file)
}

// sourceDirs are the folders that a pack has in the same place as a repository.
var sourceDirs = []string{
	source.RulesDir, source.SkillsDir, source.CommandsDir, source.TargetedSkillsDir, source.RolesDir, hooksDir,
}

func isBelowAny(dirs []string, name string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(name+"/", dir+"/") })
}

// layout says where in a repository the files of a pack go.
type layout struct {
	pack string
	// skills holds the name for each plain skill folder, which is "." if the pack is one skill.
	skills map[string]string
}

// layoutOf finds the plain skill folders. One in a hidden folder counts only if there is no other,
// since it is mostly an agent's copy, or meant for work on the pack itself.
func layoutOf(pack string, entries map[string]entry) layout {
	var open, hidden []string
	hasSources := false
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		hasSources = hasSources || isBelowAny(sourceDirs, name)
		switch dir := path.Dir(name); {
		case !strings.EqualFold(path.Base(name), source.SkillFile) || isBelowAny(sourceDirs, name) || isSample(dir):
		case dir != "." && strings.Contains("/"+dir, "/."):
			hidden = append(hidden, dir)
		default:
			open = append(open, dir)
		}
	}
	if len(open) == 0 && !hasSources {
		open = hidden
	}
	if slices.Contains(open, ".") {
		return layout{pack, map[string]string{".": pack}}
	}
	l := layout{pack, map[string]string{}}
	for _, dir := range open {
		if !isBelowAny(open, path.Dir(dir)) {
			l.skills[dir] = path.Base(dir)
		}
	}
	return l
}

// isSample reports whether a folder lies among test data, dependencies or drafts.
func isSample(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool {
		return strings.HasPrefix(part, "_") ||
			slices.Contains([]string{"node_modules", "vendor", "testdata", "fixtures", "template"}, part)
	})
}

// destination returns where a path of the pack goes, or "" if it stays behind.
func (l layout) destination(name string) string {
	switch base := path.Base(name); {
	case base == ".gitignore" || base == ".gitattributes":
		return "" // they would decide what git commits here, and which filters it runs
	case l.skills["."] != "":
		if strings.HasPrefix(name, ".") {
			return ""
		}
		return source.SkillsDir + "/" + l.skills["."] + "/" + name
	case name == source.GuardsFile:
		return source.PackGuardsFile(l.pack)
	case isBelowAny(sourceDirs, name) || slices.Contains(serverFiles, name):
		return name
	}
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if skill := l.skills[dir]; skill != "" {
			return source.SkillsDir + "/" + skill + name[len(dir):]
		}
	}
	return ""
}
