package target

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
)

// RoleForm writes and reads subagents as one agent stores them.
type RoleForm struct {
	*agent.RoleForm
	models *agent.Models
}

func roleForm(form *agent.RoleForm, models *agent.Models) *RoleForm {
	if form == nil {
		return nil
	}
	return &RoleForm{form, models}
}

// RoleTools are the tools that a role can name.
var RoleTools = []string{"read", "grep", "glob", "edit", "write", "bash", "web"}

// namesOf returns the agent's names for one of RoleTools.
func (f *RoleForm) namesOf(tool string) []string {
	t := f.Tools
	return map[string][]string{
		"read": t.Read, "grep": t.Grep, "glob": t.Glob, "edit": t.Edit, "write": t.Write, "bash": t.Bash, "web": t.Web,
	}[tool]
}

func edits(tools []string) bool {
	return slices.Contains(tools, "edit") || slices.Contains(tools, "write")
}

func denyOthers(h *header, tools []string) {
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
	modelID := SpellModel(f.models, role.Model)
	if modelID == "" && ModelFamily(role.Model) != "" {
		lost = append(lost, "model")
	}
	var h header
	h.bare("name", roleName(role))
	h.quoted("description", role.Description)
	h.WriteString(f.Fixed)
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
	switch f.Restriction {
	case agent.ToolList:
		names := f.toolNames(tools)
		h.list(f.ToolsKey, names)
		return !slices.ContainsFunc(tools, func(tool string) bool { return !f.grants(names, tool) })
	case agent.Permissions:
		denyOthers(h, tools)
		return true
	case agent.ReadOnly:
		if !edits(tools) {
			h.bare("readonly", "true")
		}
	}
	return false
}

func toolsOf(role *source.Role) []string {
	return strings.Fields(strings.ToLower(strings.Join(role.Tools, " ")))
}

// toolNames returns the agent's names for a role's tools.
func (f *RoleForm) toolNames(tools []string) []string {
	var names []string
	for _, tool := range tools {
		for _, name := range f.namesOf(tool) {
			if !slices.Contains(names, name) && (name != f.ThroughShell || slices.Contains(tools, "bash")) {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return f.Tools.Read // an empty list would allow every tool
	}
	return names
}

// grants reports whether a list of the agent's names gives one of our tools.
func (f *RoleForm) grants(names []string, tool string) bool {
	return slices.ContainsFunc(f.namesOf(tool), func(name string) bool { return slices.Contains(names, name) })
}

// Surplus returns the tools that a role does not have and its subagent does, because the agent cannot part them.
func (f *RoleForm) Surplus(role *source.Role) []string {
	tools := toolsOf(role)
	if !role.Restricted {
		return nil
	}
	names := f.toolNames(tools)
	return slices.DeleteFunc(slices.Clone(RoleTools), func(tool string) bool {
		asEdit := (f.Restriction == agent.Permissions || f.Restriction == agent.ReadOnly) &&
			edits(tools) && edits([]string{tool})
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
