package agent

// CommandForm is how one agent stores a prompt that the user starts by its name.
type CommandForm struct {
	// Dirs are the folders that the agent reads. Commands are written to the first.
	Dirs      []string
	Extension string
	// Skill is set if each command is a skill's folder, hidden from the model in the agent's way.
	Skill bool
	// Flat is set if the agent does not look into subfolders.
	Flat bool
	// Bare is set if the agent would take front matter for part of the prompt.
	Bare bool
	// Hint is set if it shows argument-hint.
	Hint bool
	// OwnsKeys is set if the keys of a source that agentrig does not know are this agent's.
	OwnsKeys bool

	// All is its placeholder for all the arguments, if it has one.
	All string
	// Numbered is set if $N stands for one argument, and FromZero if the first is then $0.
	Numbered, FromZero bool
	// ShellOpen and ShellClose enclose a shell command whose output it puts into the prompt.
	ShellOpen, ShellClose string
	// Variable starts a placeholder that no other form has.
	Variable string
}
