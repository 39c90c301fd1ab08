package compile

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile/mcpfile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

// Kind is what an output is made from.
type Kind int

// The kinds of output.
const (
	Copy          Kind = iota // AGENTS.md, byte for byte
	NestedRule                // a subfolder's AGENTS.md as a rule
	NestedPointer             // an import of a subfolder's AGENTS.md
	RuleFile
	SkillFile
	RoleFile
	Workflow
	Orphan // nothing any more
)

// Output is one file that agentrig wants.
type Output struct {
	Kind  Kind
	Path  string
	Agent *target.Agent
	// Source is the file that people should edit.
	Source     string
	Data       []byte
	Executable bool
	// OwnerOnly is set for the copy of a private file that other users cannot read.
	OwnerOnly bool
	Standing  Standing
	// Present is what is there now.
	Present plan.File

	// skipped is set if only agents outside this run want the file.
	skipped bool
}

const (
	bannerStart = "<!-- Compiled by agentrig from "
	bannerEnd   = ". Edit that file. -->"
)

func banner(from string) string { return bannerStart + from + bannerEnd + "\n" }

// WithoutBanner returns the body of a compiled file without the line that names its source.
func WithoutBanner(body string) string {
	if before, rest, ok := strings.Cut(body, bannerStart); ok {
		_, after, _ := strings.Cut(rest, "-->")
		body = before + strings.TrimLeft(after, "\n")
	}
	return source.TrimBody(body)
}

// locator finds link targets in the plan.
func locator(p *plan.Plan) markdown.Locate {
	return func(name string) (string, bool) { return name, p.InRepository(name) }
}

// moved returns a source's text as it has to read in another file.
func (b *Build) moved(text, from, to string) string {
	return markdown.Rebase(text, path.Dir(from), path.Dir(to), locator(b.p))
}

// BesideSkills finds the sources outside the skills folder, such as rules and wiki pages.
// Only links to these differ in a skill's copy.
func BesideSkills(p *plan.Plan) markdown.Locate {
	return func(name string) (string, bool) {
		beside := strings.HasPrefix(name, path.Dir(source.SkillsDir)+"/") &&
			!strings.HasPrefix(name+"/", source.SkillsDir+"/")
		return name, beside && p.InRepository(name)
	}
}

// desire returns every file that the kept agents need, and the instruction files of the reached ones.
func (b *Build) desire() ([]*Output, error) {
	outputs, err := b.desireInstructions()
	if err != nil {
		return nil, err
	}
	for _, agent := range b.kept {
		skills, err := b.desireSkills(agent)
		if err != nil {
			return nil, err
		}
		outputs = slices.Concat(outputs, b.desireRules(agent), skills, b.desireRoles(agent), b.desireWorkflow(agent))
	}
	return outputs, nil
}

func (b *Build) desireInstructions() ([]*Output, error) {
	data, err := b.instructionBytes()
	if err != nil {
		return nil, err
	}
	var outputs []*Output
	for _, agent := range b.reached {
		if agent.Copy == "" || b.readsInstructions(agent) {
			continue
		}
		if data != nil {
			outputs = append(outputs,
				&Output{Kind: Copy, Path: agent.Copy, Agent: agent, Source: source.InstructionsFile, Data: data})
		}
		for _, nested := range b.Sources.Nested {
			output := &Output{Agent: agent, Source: nested.Path}
			switch {
			case agent.NestedPointer != "":
				output.Kind, output.Path = NestedPointer, nested.Name+"/"+agent.NestedPointer
				output.Data = []byte("@./" + source.InstructionsFile + "\n")
			case agent.NestedRule != "" && data != nil && !b.leadsTo(nested.Name+"/"+agent.Copy, nested):
				output.Kind, output.Path = NestedRule, nested.Name+"/"+agent.NestedRule
				output.Data = b.ruleData(agent.Rules, &nested, output.Path)
			default:
				continue
			}
			outputs = append(outputs, output)
		}
	}
	return outputs, nil
}

// readsInstructions reports whether an agent's settings have it read AGENTS.md itself.
// If the checkout leaves them out, the state tells what a compile that saw them found.
func (b *Build) readsInstructions(agent *target.Agent) bool {
	if agent.Instructions.Setting != nil && b.p.LeftOut(mcpfile.Path(b.p, agent.Servers)) != "" {
		return b.State.Outputs[agent.Copy] == ""
	}
	return slices.Contains(agent.ExtraInstructions(b.p), source.InstructionsFile)
}

// leadsTo reports whether the user's own file already gives an agent a nested AGENTS.md: as a link, a copy or an
// import.
func (b *Build) leadsTo(file string, nested source.Rule) bool {
	text, _ := b.p.Text(file) // what cannot be read leads nowhere
	return source.TrimBody(text) == nested.Body ||
		slices.ContainsFunc(markdown.Imports(text), func(imported string) bool {
			return path.Clean(imported) == source.InstructionsFile
		})
}

func (b *Build) ruleData(form *target.RuleForm, rule *source.Rule, at string) []byte {
	return []byte(form.FrontMatter(rule) + "\n" + banner(rule.Path) + "\n" + b.moved(rule.Body, rule.Path, at) + "\n")
}

func (b *Build) desireRules(agent *target.Agent) []*Output {
	outputs := make([]*Output, 0, len(b.Sources.Rules))
	form := agent.Rules
	for i := range b.Sources.Rules {
		rule := b.forOwnFile(&b.Sources.Rules[i])
		if !form.Expresses(rule.Activation) {
			if rule.Activation == source.Manual {
				b.noteOnce(rule.Path, rule.Path, agent, "has no manual rules; name the file in a prompt to use it")
			}
			continue
		}
		output := &Output{Kind: RuleFile, Path: form.Path(rule.Name), Agent: agent, Source: rule.Path}
		output.Data = b.ruleData(form, rule, output.Path)
		if rule.Activation == source.Files && !form.Excludes && slices.ContainsFunc(rule.Globs, glob.Negated) {
			b.note(rule.Path, agent, `has no "!" globs, so it also loads the rule for the excluded files`)
		}
		b.noteLength(output, form.MaxChars)
		outputs = append(outputs, output)
	}
	return outputs
}

func (b *Build) noteLength(output *Output, maxChars int) {
	if maxChars > 0 && utf8.RuneCount(output.Data) > maxChars {
		b.note(output.Source, output.Agent, fmt.Sprintf("reads only the first %d characters", maxChars))
	}
}

func (b *Build) desireSkills(agent *target.Agent) ([]*Output, error) {
	if agent.SkillCopy == "" {
		return nil, nil
	}
	var outputs []*Output
	for _, skill := range b.Sources.Skills {
		b.p.Preload(skill.Files)
		for _, name := range skill.Files {
			file, err := b.p.Read(name)
			if err != nil {
				return nil, err
			}
			if name == skill.PolicyPath() {
				var isUsers bool
				if file, isUsers = b.withoutPolicy(name, file); !isUsers {
					continue
				}
			}
			output := &Output{
				Kind: SkillFile, Path: agent.SkillCopy + strings.TrimPrefix(name, source.SkillsDir), Agent: agent,
				Source: name, Data: file.Data, Executable: file.Executable,
				OwnerOnly: b.private[name] && file.IsOwnerOnly(),
			}
			if name == skill.Path {
				b.standardise(output)
			}
			if strings.EqualFold(path.Ext(name), ".md") && bytes.Contains(output.Data, []byte("../")) &&
				utf8.Valid(output.Data) {
				output.Data = []byte(markdown.Rebase(string(output.Data), path.Dir(name), path.Dir(output.Path),
					BesideSkills(b.p)))
			}
			outputs = append(outputs, output)
		}
	}
	return outputs, nil
}

// standardise gives the copy of a SKILL.md the name and encoding that agents insist on.
func (b *Build) standardise(output *Output) {
	plain := utf8.Valid(output.Data) && !strings.HasPrefix(string(output.Data), "\ufeff")
	if !plain {
		text, _ := b.p.Text(output.Source) // it was read as a source
		output.Data = []byte(text)
	}
	if !plain || path.Base(output.Path) != source.SkillFile {
		output.Path = path.Dir(output.Path) + "/" + source.SkillFile
		b.note(output.Source, nil,
			"some agents read this folder directly, and need SKILL.md in capitals, as UTF-8 without a byte order mark")
	}
}

func (b *Build) desireRoles(agent *target.Agent) []*Output {
	var outputs []*Output
	for i := range b.Sources.Roles {
		role := &b.Sources.Roles[i]
		switch {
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
	return outputs
}
