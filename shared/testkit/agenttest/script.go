// Package agenttest runs the real agent clients against a scripted model.
//
// The clients run only inside a network namespace that has nothing but
// loopback, so a test package starts with:
//
//	func TestMain(m *testing.M) {
//		agenttest.Isolate()
//		os.Exit(m.Run())
//	}
//
// A test then scripts the model, runs a client and looks at what it sent:
//
//	model := agenttest.NewServer(t, agenttest.Steps(agenttest.Write("a.txt", "hi\n"), agenttest.Say("done")))
//	agenttest.Claude.Run(t, model, agenttest.Session{Dir: repo, Prompt: "greet"})
//	copies := model.First(t).Count("text of AGENTS.md")
package agenttest

import "sync/atomic"

// Every reply reports these disjoint token counts, in its protocol's own way.
const (
	InputTokens  = 100
	CachedTokens = 40
	OutputTokens = 20
)

// A Script chooses the model's reply to a request that offers tools. It may be
// called from several goroutines.
type Script func(Request) Step

// Steps plays one step for each tool result in the conversation so far, and
// repeats the last. It keeps no state, so any number of conversations can share it.
func Steps(steps ...Step) Script {
	return func(r Request) Step { return steps[min(r.Turn, len(steps)-1)] }
}

// Sequence plays one step for each request, whichever conversation it belongs
// to, and repeats the last. Use it for a fault that passes.
func Sequence(steps ...Step) Script {
	var played atomic.Int64
	return func(Request) Step { return steps[min(int(played.Add(1)), len(steps))-1] }
}

// Step is one reply of the model. The file and shell steps become a call of
// whichever tool the client offers for the job; their paths may be relative to
// the client's working directory. The zero Step is an empty reply.
type Step struct {
	Say string `json:"say,omitempty"`

	Shell   string `json:"shell,omitempty"`
	Read    string `json:"read,omitempty"`
	Write   string `json:"write,omitempty"`
	Edit    string `json:"edit,omitempty"`
	Old     string `json:"old,omitempty"`     // what Edit replaces
	Content string `json:"content,omitempty"` // what Write writes, or Edit puts in

	Tool   string         `json:"tool,omitempty"`
	Server string         `json:"server,omitempty"` // the MCP server that has Tool
	Args   map[string]any `json:"args,omitempty"`
	Skill  string         `json:"skill,omitempty"`

	// Reasoning reports this many of the OutputTokens as spent on reasoning.
	Reasoning int `json:"reasoning,omitempty"`

	// Overflow refuses the request as too long for the model, in the vendor's words.
	Overflow bool `json:"overflow,omitempty"`
	// Status fails the request with this HTTP status, and asks for a quick retry.
	Status int `json:"status,omitempty"`
	// Error is the message of that failure. Without a Status, it comes inside a stream that began well.
	Error string `json:"error,omitempty"`
	// Cut ends the stream before its closing events.
	Cut bool `json:"cut,omitempty"`
	// Hang sends nothing until the client gives up.
	Hang bool `json:"hang,omitempty"`
	// Model is named in the reply instead of the requested one.
	Model string `json:"model,omitempty"`
}

// Say answers with text, which ends the agent's turn.
func Say(text string) Step { return Step{Say: text} }

// Shell runs a command.
func Shell(command string) Step { return Step{Shell: command} }

// Read reads a file.
func Read(path string) Step { return Step{Read: path} }

// Write creates a file.
func Write(path, content string) Step { return Step{Write: path, Content: content} }

// Edit replaces text in a file. For Codex, old must be whole lines.
func Edit(path, old, replacement string) Step {
	return Step{Edit: path, Old: old, Content: replacement}
}

// Call calls a tool by the client's own name for it.
func Call(tool string, args map[string]any) Step { return Step{Tool: tool, Args: args} }

// CallMCP calls a tool of an MCP server.
func CallMCP(server, tool string, args map[string]any) Step {
	return Step{Server: server, Tool: tool, Args: args}
}

// UseSkill loads a skill. Codex has no tool for that, and reads it from .agents/skills.
func UseSkill(name string) Step { return Step{Skill: name} }

// Fail answers with an HTTP error.
func Fail(status int) Step { return Step{Status: status} }

// Cut starts an answer and breaks off.
func Cut() Step { return Step{Say: "I was about to", Cut: true} }

// Empty answers with no text and no call.
func Empty() Step { return Step{} }

// Hang never answers.
func Hang() Step { return Step{Hang: true} }
