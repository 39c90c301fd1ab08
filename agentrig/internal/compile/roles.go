package compile

import (
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

func (b *Build) renderRoles(agent *target.Target) ([]*Output, error) {
	var outputs []*Output
	for i := range b.Sources.Roles {
		role := &b.Sources.Roles[i]
		switch {
		case !role.Targets.Has(agent.ID):
			continue
		case role.Body == "":
			b.note(role.Path, nil, "gives no subagent, because "+role.PromptPath+" is missing or empty")
			continue
		case agent.Roles == nil:
			b.noteOnce(role.Path, role.PromptPath, agent, "has no subagents")
			continue
		}
		output := &Output{Kind: RoleFile, Path: agent.Roles.Path(role), Agent: agent, Source: role.PromptPath}
		text, lost := agent.Roles.Render(role,
			banner(role.PromptPath)+"\n"+b.moved(role.Body, role.PromptPath, output.Path)+"\n")
		output.Data = []byte(text)
		if len(lost) > 0 {
			b.noteOnce(role.Path, role.PromptPath, agent, "cannot express the role's "+strings.Join(lost, " and "))
		}
		if surplus := agent.Roles.Surplus(role); len(surplus) > 0 {
			b.noteOnce(role.Path, role.PromptPath, agent, "cannot keep "+strings.Join(surplus, " and ")+" from this role")
		}
		b.noteLength(output, agent.Roles.MaxChars)
		outputs = append(outputs, output)
	}
	return outputs, nil
}
