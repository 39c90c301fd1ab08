package target

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/model"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/tomlfile"
)

// RoleForm is how one agent stores a subagent.
type RoleForm struct {
	Dir       string
	Extension string
	MaxChars  int

	// model spells a model id for the agent, or returns "" for one that it cannot run.
	model func(id string) string
	// tools holds the agent's names for ours. It is nil if the agent has no list of tools.
	tools    map[string][]string
	toolsKey string
	// limit restricts the tools in some other way, and reports whether that says it all.
	limit func(h *header, tools []string) bool
	fixed string // a line that every file needs
}

var (
	claudeTools = map[string][]string{
		"read": {"Read"}, "grep": {"Grep"}, "glob": {"Glob"}, "edit": {"Edit"}, "write": {"Write"}, "bash": {"Bash"}, "web": {"WebFetch", "WebSearch"},
	}

	claudeRoles = &RoleForm{
		Dir: ".claude/agents", Extension: ".md", toolsKey: "tools", tools: claudeTools,
		model: func(id string) string { return strings.ReplaceAll(ofFamily(model.Claude)(id), ".", "-") },
	}
	codexRoles   = &RoleForm{Dir: ".codex/agents", Extension: ".toml", model: ofFamily(model.GPT)}
	copilotRoles = &RoleForm{
		Dir: ".github/agents", Extension: ".agent.md", MaxChars: 30000, model: model.Bare, toolsKey: "tools",
		tools: map[string][]string{
			"read": {"read"}, "grep": {"search"}, "glob": {"search"}, "edit": {"edit"}, "write": {"edit"}, "bash": {"execute"}, "web": {"web"},
		},
	}
	geminiRoles = &RoleForm{
		Dir: ".gemini/agents", Extension: ".md", model: ofFamily(model.Gemini), toolsKey: "tools",
		tools: map[string][]string{
			"read": {"read_file", "list_directory"}, "grep": {"grep_search"}, "glob": {"glob"}, "edit": {"replace"},
			"write": {"write_file"}, "bash": {"run_shell_command"}, "web": {"web_fetch", "google_web_search"},
		},
	}
	openCodeRoles = &RoleForm{Dir: ".opencode/agents", Extension: ".md", fixed: "mode: subagent\n", model: withProvider, limit: denyOthers}
	cursorRoles   = &RoleForm{Dir: ".cursor/agents", Extension: ".md", limit: readOnly}
	windsurfRoles = &RoleForm{
		Dir: ".devin/agents", Extension: ".md", toolsKey: "allowed-tools",
		tools: map[string][]string{"read": {"read"}, "grep": {"grep"}, "glob": {"glob"}, "edit": {"edit"}, "write": {"edit"}, "bash": {"exec"}},
	}
	clineRoles = &RoleForm{
		Dir: ".cline/agents", Extension: ".yaml", toolsKey: "tools",
		tools: map[string][]string{
			"read": {"read_file"}, "grep": {"search_files"}, "glob": {"list_files"}, "edit": {"replace_in_file"},
			"write": {"write_to_file"}, "bash": {"execute_command"}, "web": {"web_fetch"},
		},
	}
	kiroRoles = &RoleForm{
		Dir: ".kiro/agents", Extension: ".md", model: ofFamily(model.Claude), toolsKey: "tools",
		tools: map[string][]string{
			"read": {"read"}, "grep": {"read"}, "glob": {"read"}, "edit": {"write"}, "write": {"write"}, "bash": {"shell"}, "web": {"web"},
		},
	}
	junieRoles = &RoleForm{Dir: ".junie/agents", Extension: ".md", toolsKey: "tools", tools: claudeTools}
)

func ofFamily(family string) func(string) string {
	return func(id string) string {
		if model.Family(id) != family {
			return ""
		}
		return model.Bare(id)
	}
}

// withProvider keeps only an id that names its provider, since a guess would stop the subagent from starting.
func withProvider(id string) string {
	if !strings.Contains(id, "/") {
		return ""
	}
	return id
}

func edits(tools []string) bool {
	return slices.Contains(tools, "edit") || slices.Contains(tools, "write")
}

func denyOthers(h *header, tools []string) bool {
	var denied header
	if !edits(tools) {
		denied.bare("  edit", "deny")
	}
	if !slices.Contains(tools, "bash") {
		denied.bare("  bash", "deny")
	}
	if !slices.Contains(tools, "web") {
		denied.bare("  webfetch", "deny")
	}
	if denied.Len() > 0 {
		h.WriteString("permission:\n" + denied.String())
	}
	return true
}

func readOnly(h *header, tools []string) bool {
	if !edits(tools) {
		h.bare("readonly", "true")
	}
	return false
}

// roleName returns a name that every agent accepts, and that is safe in a path.
func roleName(role *source.Role) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(role.Name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' && r < 0x80
	}), "-")
}

// Path returns where a role goes.
func (f *RoleForm) Path(role *source.Role) string { return f.Dir + "/" + roleName(role) + f.Extension }

// codexRole is the TOML form of a subagent.
type codexRole struct {
	Name         string `toml:"name"`
	Description  string `toml:"description"`
	Model        string `toml:"model,omitempty"`
	Instructions string `toml:"developer_instructions,multiline"`
}

// Render returns the subagent's file with the given prompt, and the keys of the role that it cannot express.
func (f *RoleForm) Render(role *source.Role, prompt string) (text string, lost []string) {
	modelID := ""
	if model.Family(role.Model) != "" {
		if f.model != nil {
			modelID = f.model(role.Model)
		}
		if modelID == "" {
			lost = append(lost, "model")
		}
	}
	var h header
	h.bare("name", roleName(role))
	h.quoted("description", role.Description)
	h.WriteString(f.fixed)
	h.quoted("model", modelID)
	if len(role.Tools) > 0 && !f.restrict(&h, role.Tools) {
		lost = append(lost, "allowed_tools")
	}
	if f.Extension == ".toml" {
		data, _ := toml.Marshal(codexRole{roleName(role), role.Description, modelID, prompt}) // strings always encode
		return string(data), lost
	}
	return h.fenced() + prompt, lost
}

// restrict writes the role's tools, and reports whether all of them could be expressed.
func (f *RoleForm) restrict(h *header, tools []string) (complete bool) {
	tools = strings.Fields(strings.ToLower(strings.Join(tools, " ")))
	if f.tools == nil {
		return f.limit != nil && f.limit(h, tools)
	}
	complete = true
	var names []string
	for _, tool := range tools {
		complete = complete && f.tools[tool] != nil
		for _, name := range f.tools[tool] {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		names = f.tools["read"] // an empty list would allow every tool
	}
	h.list(f.toolsKey, names)
	return complete
}

// Split cuts a subagent's file into its settings and its prompt.
func (f *RoleForm) Split(text string) (settings, prompt string, err error) {
	if f.Extension != ".toml" {
		doc, err := frontmatter.Parse(text)
		return doc.Header, doc.Body, err
	}
	var values map[string]any
	if err := tomlfile.Unmarshal([]byte(text), &values); err != nil {
		return "", "", err
	}
	prompt, _ = values["developer_instructions"].(string)
	delete(values, "developer_instructions")
	rest, err := toml.Marshal(values)
	return string(rest), prompt, err
}

// Description returns what a subagent's file says it is for.
func (f *RoleForm) Description(text string) string {
	if f.Extension == ".toml" {
		var role codexRole
		_ = tomlfile.Unmarshal([]byte(text), &role) // a broken file describes nothing
		return role.Description
	}
	doc, _ := frontmatter.Parse(text)
	return doc.Text("description")
}
