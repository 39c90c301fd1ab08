package compile

import (
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

func (b *Build) renderRules(agent *target.Target) ([]*Output, error) {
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
	return outputs, nil
}

func (b *Build) ruleData(form *target.RuleForm, rule *source.Rule, at string) []byte {
	return []byte(form.FrontMatter(rule) + "\n" + banner(rule.Path) + "\n" + b.moved(rule.Body, rule.Path, at) + "\n")
}
