package compile

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

func (b *Build) renderRules(agent *target.Target) ([]*Output, error) {
	outputs := make([]*Output, 0, len(b.Sources.Rules))
	for i := range b.Sources.Rules {
		rule := &b.Sources.Rules[i]
		if !rule.Targets.Has(agent.ID) || b.isInlined(rule) {
			continue
		}
		form := agent.FormFor(rule.Activation)
		if form == nil {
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
	return outputs, nil
}

func (b *Build) ruleData(form *target.RuleForm, rule *source.Rule, at string) []byte {
	text := form.FrontMatter(rule) + "\n" + banner(rule.Path) + "\n" + b.moved(rule.Body, rule.Path, at) + "\n"
	return []byte(strings.TrimPrefix(text, "\n"))
}

// isInlined reports whether a rule's text goes into AGENTS.md, where every agent reads it.
func (b *Build) isInlined(rule *source.Rule) bool {
	return rule.Activation == source.Always && rule.Targets == nil && b.fitsInstructions(rule.Path)
}

// ownAlwaysOn returns the always-on rules that the shared settings of an agent have to give it.
func (b *Build) ownAlwaysOn(agent *target.Target) []*source.Rule {
	var rules []*source.Rule
	for i := range b.Sources.Rules {
		rule := &b.Sources.Rules[i]
		if rule.Activation == source.Always && slices.Contains(rule.Targets, agent.ID) && !b.private[rule.Path] {
			rules = append(rules, rule)
		}
	}
	return rules
}

// indexedFor returns the agents that a rule is for and that can learn of it only from the index in AGENTS.md.
func (b *Build) indexedFor(rule *source.Rule) []*target.Target {
	if rule.Activation == source.Manual || b.isInlined(rule) || !b.fitsInstructions(rule.Path) {
		return nil
	}
	return agentsWhere(b.reached, func(agent *target.Target) bool {
		return rule.Targets.Has(agent.ID) && !agent.Loads(rule.Activation)
	})
}

// indexLine returns a rule's line in the index, or "" if no agent needs one.
func (b *Build) indexLine(rule *source.Rule) string {
	agents := b.indexedFor(rule)
	if len(agents) == 0 {
		return ""
	}
	line := "\n- `" + b.p.Mention(rule.Path) + "`"
	switch rule.Activation {
	case source.Files:
		line += ": `" + strings.Join(rule.Globs, "`, `") + "`"
	case source.Auto:
		line += ": " + strings.Join(strings.Fields(rule.Description), " ")
	default:
		line += alwaysScope
	}
	if rule.Targets == nil {
		return line
	}
	names := make([]string, len(agents))
	for i, agent := range agents {
		names[i] = agent.Name
	}
	return line + " (only if you are " + strings.Join(names, " or ") + ")"
}
