package target

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target/model"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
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
	// shell is one of those names that does its work through a shell, and so is given only together with bash.
	shell string
	// NeedsDescription is set if a file without one is no subagent.
	NeedsDescription bool
	// limit restricts the tools in some other way, and reports whether that says it all.
	limit func(h *header, tools []string) bool
	fixed string // a line that every file needs
}

// roleTools are the tools that a role can name.
var roleTools = []string{"read", "grep", "glob", "edit", "write", "bash", "web"}

// claudeTools returns Claude Code's names for the tools, with those that an agent has for the web.
func claudeTools(web ...string) map[string][]string {
	return map[string][]string{"read": {"Read"}, "grep": {"Grep"}, "glob": {"Glob"}, "edit": {"Edit"}, "write": {
		"Write",
	}, "bash": {"Bash"}, "web": web}
}

var (
	claudeRoles = &RoleForm{
		Dir: ".claude/agents", Extension: ".md", toolsKey: "tools", tools: claudeTools("WebFetch", "WebSearch"),
		model: func(id string) string { return strings.ReplaceAll(ofFamily(model.Claude)(id), ".", "-") },
	}
	codexRoles   = &RoleForm{Dir: ".codex/agents", Extension: ".toml", model: ofFamily(model.GPT)}
	copilotRoles = &RoleForm{
		Dir: ".github/agents", Extension: ".agent.md", MaxChars: 30000, model: model.Bare, toolsKey: "tools",
		tools: map[string][]string{
			"read": {"read"}, "grep": {"search"}, "glob": {"search"}, "edit": {"edit"}, "write": {"edit"},
			"bash": {"execute"}, "web": {"web"},
		},
	}
	geminiRoles = &RoleForm{
		Dir: ".gemini/agents", Extension: ".md", model: ofFamily(model.Gemini), toolsKey: "tools",
		tools: map[string][]string{
			"read": {"read_file", "list_directory"}, "grep": {"grep_search"}, "glob": {"glob"}, "edit": {"replace"},
			"write": {"write_file"}, "bash": {"run_shell_command"}, "web": {"web_fetch", "google_web_search"},
		},
	}
	openCodeRoles = &RoleForm{
		Dir: ".opencode/agents", Extension: ".md", fixed: "mode: subagent\n", model: withProvider, limit: denyOthers,
	}
	cursorRoles   = &RoleForm{Dir: ".cursor/agents", Extension: ".md", limit: readOnly}
	windsurfRoles = &RoleForm{
		Dir: ".devin/agents", Extension: ".md", toolsKey: "allowed-tools",
		tools: map[string][]string{"read": {"read"}, "grep": {"grep"}, "glob": {"glob"}, "edit": {"edit"}, "write": {
			"edit",
		}, "bash": {"exec"}},
	}
	clineRoles = &RoleForm{
		Dir: ".cline/agents", Extension: ".yaml", toolsKey: "tools", shell: "list_files",
		tools: map[string][]string{
			"read": {"read_file"}, "grep": {"search_files"}, "glob": {"list_files"}, "edit": {"replace_in_file"},
			"write": {"write_to_file"}, "bash": {"execute_command"}, "web": {"fetch_web_content"},
		},
	}
	kiroRoles = &RoleForm{
		Dir: ".kiro/agents", Extension: ".md", model: ofFamily(model.Claude), toolsKey: "tools",
		tools: map[string][]string{
			"read": {"read"}, "grep": {"read"}, "glob": {"read"}, "edit": {"write"}, "write": {"write"},
			"bash": {"shell"}, "web": {"web"},
		},
	}
	junieRoles = &RoleForm{
		Dir: ".junie/agents", Extension: ".md", toolsKey: "tools", tools: claudeTools("WebSearch"),
	}
	junieSharedRoles = &RoleForm{Dir: ".agents", Extension: ".md", NeedsDescription: true}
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
	if !slices.Contains(tools, "bash") { // a shell can do all of these anyway
		for _, tool := range []string{"read", "grep", "glob"} {
			if !slices.Contains(tools, tool) {
				denied.bare("  "+tool, "deny")
			}
		}
		if !slices.Contains(tools, "web") {
			denied.bare("  websearch", "deny")
		}
		denied.bare(`  "*_*"`, "deny") // the tools of MCP servers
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
	if role.Restricted && !f.restrict(&h, toolsOf(role)) {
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
	if f.tools == nil {
		return f.limit != nil && f.limit(h, tools)
	}
	names := f.toolNames(tools)
	h.list(f.toolsKey, names)
	return !slices.ContainsFunc(tools, func(tool string) bool { return !f.grants(names, tool) })
}

func toolsOf(role *source.Role) []string {
	return strings.Fields(strings.ToLower(strings.Join(role.Tools, " ")))
}

// toolNames returns the agent's names for a role's tools.
func (f *RoleForm) toolNames(tools []string) []string {
	var names []string
	for _, tool := range tools {
		for _, name := range f.tools[tool] {
			if !slices.Contains(names, name) && (name != f.shell || slices.Contains(tools, "bash")) {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return f.tools["read"] // an empty list would allow every tool
	}
	return names
}

// grants reports whether a list of the agent's names gives one of our tools.
func (f *RoleForm) grants(names []string, tool string) bool {
	return slices.ContainsFunc(f.tools[tool], func(name string) bool { return slices.Contains(names, name) })
}

// Surplus returns the tools that a role does not have and its subagent does, because the agent cannot part them.
func (f *RoleForm) Surplus(role *source.Role) []string {
	tools := toolsOf(role)
	if !role.Restricted {
		return nil
	}
	names := f.toolNames(tools)
	return slices.DeleteFunc(slices.Clone(roleTools), func(tool string) bool {
		asEdit := f.limit != nil && edits(tools) && edits([]string{tool})
		return slices.Contains(tools, tool) || !f.grants(names, tool) && !asEdit
	})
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
