package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/shell"
)

// ToolKind is what a tool does, whatever an agent calls it.
type ToolKind string

// The kinds of tool.
const (
	ShellTool ToolKind = "shell"
	ReadTool  ToolKind = "read"
	EditTool  ToolKind = "edit"
	OtherTool ToolKind = "other"
)

// payload has the keys of every agent's payload.
type payload struct {
	SessionID      string          `json:"session_id"`
	SessionIDCamel string          `json:"sessionId"`
	ConversationID string          `json:"conversation_id"`
	Dir            string          `json:"cwd"`
	Tool           string          `json:"tool_name"`
	ToolCamel      string          `json:"toolName"`
	Input          json.RawMessage `json:"tool_input"`
	InputCamel     json.RawMessage `json:"toolArgs"`
	Continued      bool            `json:"stop_hook_active"`
	LoopCount      int             `json:"loop_count"`
	CursorVersion  string          `json:"cursor_version"`
	Timestamp      json.RawMessage `json:"timestamp"`
}

// toolInput has the keys of every tool that runs a command or names files.
type toolInput struct {
	Command        string `json:"command"`
	Workdir        string `json:"workdir"`
	DirPath        string `json:"dir_path"`
	WorkingDir     string `json:"working_directory"`
	Path           string `json:"path"`
	FilePath       string `json:"file_path"`
	FilePathJS     string `json:"filePath"`
	NotebookPath   string `json:"notebook_path"`
	Paths          texts  `json:"paths"`
	Include        texts  `json:"include"`
	IncludePattern texts  `json:"include_pattern"`
	Glob           texts  `json:"glob"`
	Patch          string `json:"patchText"`
	Input          string `json:"input"`
}

// texts is one text or a list of them.
type texts []string

func (t *texts) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*t = texts{one}
		return nil
	}
	_ = json.Unmarshal(data, (*[]string)(t)) // any other shape names no file
	return nil
}

func readPayload(data []byte) (payload, error) {
	var p payload
	text, err := textfile.Decode("the payload", data) // PowerShell adds a BOM, or turns it into UTF-16
	if err != nil {
		return p, err
	}
	if err := json.Unmarshal([]byte(text), &p); err != nil {
		return p, fmt.Errorf("the payload on stdin is not an agent's: %w", err)
	}
	p.SessionID, p.Tool = cmp.Or(p.SessionID, p.SessionIDCamel, p.ConversationID), cmp.Or(p.Tool, p.ToolCamel)
	if p.Input == nil {
		p.Input = p.InputCamel
	}
	return p, nil
}

// host tells the agents that run Claude Code's hooks from Claude Code.
// Copilot's variable alone cannot, since it reaches any agent that Copilot starts.
func (p payload) host(registered *agent.Agent) *agent.Agent {
	switch {
	case registered != agent.ClaudeCode:
		return registered
	case p.CursorVersion != "":
		return agent.Cursor
	case p.Timestamp != nil && os.Getenv("COPILOT_CLI") != "":
		return agent.Copilot
	}
	return registered
}

func (p payload) kind(hooks *agent.WorkHooks) ToolKind {
	switch {
	case p.Tool == "":
		return ""
	case slices.Contains(hooks.Shell, p.Tool):
		return ShellTool
	case slices.Contains(hooks.Read, p.Tool):
		return ReadTool
	case slices.Contains(hooks.Edit, p.Tool):
		return EditTool
	}
	return OtherTool
}

// input decodes the tool's arguments. Copilot may send them as JSON within a string, and a patch as a bare string.
func (p payload) input() toolInput {
	var in toolInput
	data := []byte(p.Input)
	if json.Unmarshal(data, &in.Patch) == nil {
		data = []byte(in.Patch)
	}
	_ = json.Unmarshal(data, &in) // a key of another type is skipped, and the rest are kept
	return in
}

// effects returns what a call of such a tool would do.
func (in toolInput) effects(kind ToolKind, place shell.Place) shell.Effects {
	names := append([]string{in.Path, in.FilePath, in.FilePathJS, in.NotebookPath}, in.Paths...)
	access := shell.Read
	switch kind {
	case ShellTool:
		place.Dir = shell.Resolve(place.Dir, cmp.Or(in.Workdir, in.DirPath, in.WorkingDir))
		return shell.Scan(in.Command, place)
	case ReadTool:
		names = append(names, in.DirPath)
		dir := resolve(place, cmp.Or(append(names, ".")...))
		globs := slices.Concat(in.Include, in.IncludePattern, in.Glob)
		names = slices.Concat(names, in.Include, searchedFiles(dir, globs)) // Gemini includes plain paths too
	case EditTool:
		names, access = append(names, shell.PatchedFiles(cmp.Or(in.Patch, in.Command, in.Input))...), shell.Patch
	default:
		return shell.Effects{}
	}
	var effects shell.Effects
	for _, name := range names {
		if name != "" && name[0] != '!' {
			effects.Files = append(effects.Files, shell.File{Path: resolve(place, name), Access: access})
		}
	}
	return effects
}

// resolve makes a tool's path absolute.
func resolve(place shell.Place, name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return shell.Resolve(place.Home, rest)
	}
	return shell.Resolve(place.Dir, name)
}
