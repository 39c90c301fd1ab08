package source

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// Role is a file in .agentrig/agents. A key unlike any of these is allowed, and ignored.
type Role struct {
	Name        string        `json:"role" doc:"The name of the subagent. By default, that of the file."`
	Description string        `json:"description" doc:"When an agent should hand work to this role."`
	Model       string        `json:"model" doc:"A model id, or auto."`
	Tier        string        `json:"model_tier" doc:"A tier of the state machine's model_tiers."`
	Tools       yamlfile.List `json:"allowed_tools" doc:"Any of read, grep, glob, edit, write, bash and web. By default, all tools."`
	Prompt      string        `json:"prompt" doc:"The file with the role's instructions, relative to .agentrig. By default, agents/NAME.md."`
	TargetNames yamlfile.List `json:"targets" doc:"The agents that get this role. By default, all."`

	Targets Targets `json:"-"`
	// Path is that of the YAML file, and PromptPath that of the prompt.
	Path       string `json:"-"`
	PromptPath string `json:"-"`
	// Restricted is set if the file lists the tools, even if it lists none.
	Restricted bool `json:"-"`
	// Body is the prompt without front matter. It is empty if the file is missing.
	Body string `json:"-"`
}

// Text returns the role's YAML file, whose name gives the role its own.
func (r *Role) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "description: %q\n", r.Description)
	if r.Model != "" {
		fmt.Fprintf(&text, "model: %q\n", r.Model)
	}
	if r.Restricted {
		fmt.Fprintf(&text, "allowed_tools: [%s]\n", strings.Join(r.Tools, ", "))
	}
	return text.String() + r.Targets.Line()
}

// Roles reads the roles alone.
func Roles(p *plan.Plan) ([]Role, []Problem) {
	var set Set
	set.loadRoles(p)
	return set.Roles, set.Problems
}

func (s *Set) loadRoles(p *plan.Plan) {
	names, err := p.List(RolesDir)
	s.report(RolesDir, err)
	for _, name := range names {
		if !yamlfile.HasExtension(name) || name[0] == '.' {
			continue
		}
		if role, err := readRole(p, RolesDir+"/"+name); !s.report(RolesDir+"/"+name, err) {
			s.Roles = append(s.Roles, role)
		}
	}
}

func readRole(p *plan.Plan, file string) (Role, error) {
	text, err := p.Source(file)
	if err != nil {
		return Role{}, err
	}
	documents, err := yamlfile.Parse(file, text)
	if err != nil {
		return Role{}, err
	}
	var role Role
	if len(documents) > 0 {
		if err := documents[0].DecodeKnown(&role); err != nil {
			return Role{}, err
		}
		if err := checkRoleKeys(p, file, documents[0]); err != nil {
			return Role{}, err
		}
		listed := documents[0].Get("allowed_tools")
		role.Restricted = listed != nil && listed.Kind != yamlfile.Null
		if key := documents[0].Get(TargetsKey); key != nil {
			if role.Targets, err = ReadTargets(fmt.Sprintf("%s:%d", file, key.Line), role.TargetNames); err != nil {
				return Role{}, err
			}
		}
	}
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	role.Path, role.Name = file, cmp.Or(role.Name, stem)
	role.Tools = strings.Fields(strings.ReplaceAll(strings.Join(role.Tools, " "), ",", " "))
	role.PromptPath = p.AsSpelled(path.Join(path.Dir(RolesDir), cmp.Or(role.Prompt, "agents/"+stem+".md")))
	if text, err = p.Source(role.PromptPath); err != nil {
		return Role{}, err
	}
	doc, _ := frontmatter.Parse(text) // an unclosed header is part of the prompt
	role.Body = TrimBody(doc.Body)
	role.Description = cmp.Or(role.Description, doc.Text("description"), "The "+role.Name+" role of this repository.")
	return role, nil
}

// checkRoleKeys refuses a key that was meant as a known one, since a role whose tools are not found has them all.
func checkRoleKeys(p *plan.Plan, file string, document *yamlfile.Node) error {
	for _, key := range document.Keys() {
		if strings.EqualFold(key.Text, "tools") && document.Get("allowed_tools") == nil { // the subagents' own word
			return keyInPlaceOf(file, key.Line, key.Text, "allowed_tools")
		}
		if err := unknownKey(file, key.Line, key.Text, roleKeys); err != nil {
			return err
		}
		if !isAmong(roleKeys, key.Text) {
			noteIgnoredKey(p, file, key.Text)
		}
	}
	return nil
}
