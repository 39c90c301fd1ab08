package agent

import (
	"strings"
	"time"
	"unicode/utf16"
)

// Scope tells whom a setting is for.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
)

// UserDir is where an agent keeps the user's own settings.
type UserDir struct {
	// Variable names a folder in the environment. Without it, the folder is Default, under the home folder.
	Variable, Default string
	// Subfolder lies within that folder.
	Subfolder string
}

// HookForm is how hooks are registered with an agent, and how it takes their answers.
type HookForm struct {
	// Runner names the program that runs hooks, if that is only one of those that bear the agent's name.
	Runner string
	// UserFile lies under the agent's UserDir. Where each tool has a file of its own, {tool} stands for its name.
	UserFile, ProjectFile string
	// ScriptsDir is where, by custom, a repository keeps what its hooks run.
	ScriptsDir string
	// AlsoRuns lists the hooks of other agents that this one runs too.
	AlsoRuns []HookSource
	// FromMainCheckout is set if a linked work tree gets the hooks of the repository's first one.
	FromMainCheckout bool
	// Activation is what a user must do before a new hook fires.
	Activation string

	// Plugin is set if the file is a script. Otherwise it is JSON, with a list under hooks.EVENT.
	Plugin bool
	// Flat is set if that list holds handlers and not groups of them, and the file states its version.
	Flat bool
	// TakesComments and TakesBOM are what its parser puts up with. None takes a trailing comma.
	TakesComments, TakesBOM bool

	Shell Shell
	// TakesArgs is set if a handler can start a program without a shell.
	TakesArgs bool
	// Named handlers have a name, by which the user can switch them off. Untyped ones have no type.
	Named, Untyped bool
	TimeoutUnit    time.Duration

	Prompt PromptHook
	Work   *WorkHooks
}

// HookSource is one agent's hooks in one scope.
type HookSource struct {
	Agent *Agent
	Scope Scope
}

// Shell is how a handler holds its command line.
type Shell int

// The ways.
const (
	// SystemShell is one line, for PowerShell on Windows and for a POSIX shell elsewhere.
	SystemShell Shell = iota
	// POSIXShell is one line, for a POSIX shell on every system.
	POSIXShell
	// WindowsOverride is like SystemShell, with an optional second line for Windows.
	WindowsOverride
	// BothShells is a line for bash and one for PowerShell.
	BothShells
)

// PromptHook is the hook that runs on each prompt, and can add text to it.
type PromptHook struct {
	Event string
	// Reply is the hook's answer, with TEXT for the JSON string to add. No one form
	// suits all: Codex drops a reply with a key that it does not know.
	Reply string
	// Limit is the most text that one reply may carry.
	Limit Limit
	// Compacted is the text with which the transcript marks that earlier turns were summarised, if that is known.
	Compacted string
}

// File returns the file in which a tool registers its hooks.
func (f *HookForm) File(scope Scope, tool string) string {
	if scope == Project {
		return strings.ReplaceAll(f.ProjectFile, "{tool}", tool)
	}
	return strings.ReplaceAll(f.UserFile, "{tool}", tool)
}

// Limit is a size of text.
type Limit struct {
	Max  int  `json:"max"`
	Unit Unit `json:"unit"`
}

// Unit is what an agent counts.
type Unit string

// The units. Characters are counted as JavaScript does, so an emoji is two.
const (
	Bytes      Unit = "bytes"
	Characters Unit = "characters"
)

// triedSize is the limit for agents that cut nothing. They take this much, but
// a reply that overflows the model's context would fail the prompt.
const triedSize = 50_000

// Size measures text in the limit's unit.
func (l Limit) Size(text string) int {
	if l.Unit == Bytes {
		return len(text)
	}
	size := 0
	for _, r := range text {
		size += utf16.RuneLen(r)
	}
	return size
}
