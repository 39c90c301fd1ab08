package agent

import (
	"slices"
	"strings"
)

// The files that no one agent owns.
const (
	InstructionsFile = "AGENTS.md"
	RulesDir         = ".agents/rules"
	SkillsDir        = ".agents/skills"
)

// Instructions is how an agent finds its instruction files.
type Instructions struct {
	// Root holds groups of names. The agent loads the files of the first group that has any.
	Root [][]string
	// Nested is the same for each subfolder.
	Nested [][]string
	// SameGroup is set if a choice of the first group at the root binds the subfolders too.
	SameGroup bool
	// NestedAtStart is set if subfolders count only when the agent is started in them.
	NestedAtStart bool
	// ImportsIn names the files whose @path imports are expanded.
	ImportsIn []string
	// ImportsBy is the setting through which an agent that expands none can be given the files.
	ImportsBy *Setting
	// RulesBy is the setting through which an agent without rule files can be given an always-on rule.
	RulesBy *Setting
	// RulesKey is the key of its TOML settings that can hold the text of always-on rules.
	RulesKey string
	// Setting holds the keys that lead to a list of further files in its settings.
	Setting []string
	// SettingNests is set if those files are names that count in every folder.
	SettingNests bool

	DropsIdentical bool // files with the same bytes are sent once
	DropsComments  bool
	// MaxBytes is where the whole chain of files is cut.
	MaxBytes int
}

// SharedFiles returns the names in groups of instruction files, without those that are meant for one person.
func SharedFiles(groups [][]string) []string {
	return slices.DeleteFunc(slices.Concat(groups...), IsPersonalFile)
}

// IsPersonalFile reports whether an instruction file in a repository is meant for one person.
func IsPersonalFile(name string) bool {
	return strings.Contains(name, ".local.") || strings.Contains(name, ".override.")
}

// ManualSkills is how an agent is kept from offering the model a skill that only the user may start.
// The zero value means that no way is known.
type ManualSkills struct {
	// ByKey is set if it heeds disable-model-invocation.
	ByKey bool
	// ByPolicy is set if it heeds the policy file in the skill's folder.
	ByPolicy bool
	// BySetting names the hidden skills in its settings.
	BySetting *Setting
	// AlsoFromUser is set if the user can then no longer start the skill by its name.
	AlsoFromUser bool
}

// Setting is a set of names in an agent's JSON settings.
type Setting struct {
	// File is set unless the setting is in the same file as the agent's MCP servers.
	File string
	Keys []string
	// First is a name that has to lead the list, once there is one.
	First string
	// Value is what each name maps to. Without one, the names are a list.
	Value string
}

// Personal is where an agent finds the user's own instructions. Paths start at its UserDir.
type Personal struct {
	// Instructions holds names, of which the agent loads the first that exists.
	Instructions []string
	// Fallback is the agent whose personal instructions it loads if it has none, and whose skills it always lists.
	Fallback *Agent
	// Rules is a folder of rules in the agent's own form.
	Rules string
	// SharesSkills is set if it reads SkillsDir in the home folder, besides its own "skills".
	SharesSkills bool
}
