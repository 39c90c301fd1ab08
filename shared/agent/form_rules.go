package agent

// NoFile is a glob that matches nothing, for agents that load a rule without a glob on every prompt.
const NoFile = ".agentrig/no-file"

// RuleForm is how one agent stores a rule.
type RuleForm struct {
	// Dirs are the folders that the agent reads. Rules are written to the first.
	Dirs      []string
	Extension string
	// Flat is set if the agent does not look into subfolders.
	Flat bool
	// InSubfolders is set if a subfolder of the repository may have rules of its own.
	InSubfolders bool
	Reading      Reading
	// Scoped is set if globs can decide when a rule loads, and OnRequest if the model or the user can.
	Scoped, OnRequest bool
	// IgnoresScope is set if the agent loads a rule on every prompt, whatever scope its author gave it.
	IgnoresScope bool
	// Excludes is set if a glob may start with "!".
	Excludes bool
	// Header is the front matter that is written, in order.
	Header []Field
	// Passes names front matter that only this agent understands, and that is copied from the source.
	Passes   []string
	MaxChars int
}

// Reading is how one agent interprets a rule's front matter. The zero value is how agentrig reads its sources.
type Reading struct {
	// ScopeKey is the only key whose globs the agent heeds.
	ScopeKey string
	// OptIn means that front matter without globs leaves a rule off until it is asked for.
	OptIn bool
	// BareIsOff means the same for a file without front matter.
	BareIsOff bool
	// Switch means that "disabled: true" or "enabled: false" turns a rule off.
	Switch bool
}

// Field is one key of a rule's front matter. It is left out when it has no value.
type Field struct {
	Key   string
	Holds Content
	// Default is the value if the rule gives none.
	Default string
	// Always is the value for a rule that loads on every prompt, if that is another.
	Always string
	// Words are the values of a field that holds the Activation.
	Words ActivationWords
	// Unquoted is set if the agent would take quotes as part of the value.
	Unquoted bool
	// AutoOnly is set if only a rule that the model chooses has the field.
	AutoOnly bool
}

// Content is the part of a rule that a Field holds. The zero value is none, which leaves the field's default.
type Content int

// The contents.
const (
	GlobList    Content = iota + 1 // the globs as a YAML list
	GlobLine                       // the globs on one line, between commas
	Description                    // the description
	Trigger                        // the description, unless the model could then load a manual rule by itself
	Activation                     // the word for when the rule loads
	RuleName                       // the last part of the rule's name
)

// ActivationWords are an agent's words for when a rule loads.
type ActivationWords struct{ Always, Files, Auto, Manual string }
