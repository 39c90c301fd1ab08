package agent

// WorkHooks are the hooks around an agent's work: their events, the tools that they tell of, and their replies.
type WorkHooks struct {
	SessionStart, BeforeTool, AfterTool, Stop string
	// Shell, Read and Edit name the tools as a hook is told them.
	Shell, Read, Edit []string
	// Deny stops a tool, Context adds text and Continue keeps the agent from stopping.
	// TEXT stands for a JSON string, and EVENT for the event's name.
	Deny, Context, Continue string
	// RootVariable names the project's folder, which the working directory may have left.
	RootVariable string
	// Trust is what the user must do before a repository's hooks and deny rules count.
	Trust string
	// Limit says where all of them fall short, and the other two where one event does.
	Limit, StartLimit, StopLimit string
}

// DenyForm is how an agent is told, without a hook, what it may not do.
type DenyForm struct {
	Syntax DenySyntax
	// File holds the rules. It is empty if that is the file of the agent's MCP servers.
	File string
	// IgnoreFile lists, as .gitignore would, the paths that its tools do not read.
	IgnoreFile string
}

// DenySyntax is a language of deny rules.
type DenySyntax int

// The languages.
const (
	NoDenyRules DenySyntax = iota
	// ToolPatterns is a list of Tool(PATTERN) under permissions.deny.
	ToolPatterns
	// PatternKeys maps each pattern to "deny" under permission.TOOL.
	PatternKeys
	// PrefixRules is a Starlark file of prefix_rule calls.
	PrefixRules
	// PolicyRules is a TOML file of [[rule]] tables, which policyPaths has to name.
	PolicyRules
)

// The replies that several agents share.
const (
	blockReply   = `{"decision":"block","reason":TEXT}`
	contextReply = `{"hookSpecificOutput":{"hookEventName":"EVENT","additionalContext":TEXT}}`
	denyReply    = `{"hookSpecificOutput":{"hookEventName":"EVENT","permissionDecision":"deny",` +
		`"permissionDecisionReason":TEXT}}`
)
