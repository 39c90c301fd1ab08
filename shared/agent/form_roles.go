package agent

// RoleForm is how one agent stores a subagent.
type RoleForm struct {
	Dir       string
	Extension string
	MaxChars  int
	// NeedsDescription is set if a file without one is no subagent.
	NeedsDescription bool
	// Fixed is front matter that every file needs.
	Fixed string

	Restriction Restriction
	// ToolsKey and Tools are the key and the names of a ToolList.
	ToolsKey string
	Tools    Tools
	// ThroughShell is one of those names that does its work through a shell, and so is given only with Bash.
	ThroughShell string
}

// Restriction is the way in which a subagent's file limits its tools. The zero value is none.
type Restriction int

// The restrictions.
const (
	ToolList    Restriction = iota + 1 // a list of the tools that it has
	Permissions                        // a "permission" map that denies the others
	ReadOnly                           // a "readonly" switch
)

// Tools holds an agent's names for each of the tools that a role can ask for.
type Tools struct{ Read, Grep, Glob, Edit, Write, Bash, Web []string }
