package saved

import (
	"time"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// A Session is what one transcript adds to those that were read before it. History that a fork or a
// resume copied is left out, so sums over sessions count everything once.
type Session struct {
	Agent *agent.Agent
	// ID is shared by the transcripts of one conversation, its subagents' among them.
	ID string
	// Dir is the folder that the agent started in.
	Dir string

	Prompts []Prompt
	// Requests counts the calls of the model, and Tokens is what they used.
	Requests int
	Tokens   transcript.Usage
	Uses     []Use
	// SavesCommands is set if the client saves which commands were used.
	SavesCommands bool

	// Context is what the requests carried. It is complete for the kinds in Listed; of the
	// others, the client saves little or nothing.
	Context []Carried
	Listed  []Kind
}

// A Prompt is something that a person sent to the model. Its text may hold secrets.
type Prompt struct {
	At   time.Time
	Text string
	// Command is the name of the slash command that Text starts with, if the client expanded one.
	Command string
	// Interrupted is set if the person stopped the work that followed, or refused one of its calls.
	Interrupted bool
}

// Kind is a kind of thing that people add to an agent.
type Kind string

// The kinds.
const (
	Skill    Kind = "skill"
	Server   Kind = "server"
	Subagent Kind = "subagent"
	Command  Kind = "command"
	Rule     Kind = "rule" // any file of instructions, named by its path
)

// A Use is one call of a skill, server, subagent or command, or one loading of a rule on demand.
type Use struct {
	Kind Kind
	Name string
	// Tool is set if Name is a guess: it is the whole name of a tool, in which nothing marks where the server's ends.
	Tool string
}

// Carried is text that stood in the model's context: a rule, or the entry that offers a skill, server or subagent.
type Carried struct {
	Kind  Kind
	Name  string
	Bytes int
	// Requests counts those of the session that came after it was loaded.
	Requests int
	// OnDemand is set for a rule that was loaded when the agent touched one of its files.
	OnDemand bool
}
