package compile

import (
	"context"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// These lines enclose the key that holds an agent's always-on rules. It opens the file, ahead of any table.
const (
	rulesKeyStart = "# Compiled by agentrig from " + source.RulesDir + ". Edit those files.\n"
	rulesKeyEnd   = "# End of the compiled rules.\n"
)

// stageRulesInSettings gives Codex the always-on rules that are for it alone, since all agents read its AGENTS.md.
func (b *Build) stageRulesInSettings(context.Context) error {
	for _, agent := range b.all {
		if agent.Instructions.RulesKey == "" {
			continue
		}
		if err := b.stageRulesKey(agent); err != nil {
			return err
		}
	}
	return nil
}

func (b *Build) stageRulesKey(agent *target.Target) error {
	file, name := target.ServerFile(b.p, agent.Servers), agent.Instructions.RulesKey
	key, kept := file+"#"+settingMark+name, slices.Contains(b.kept, agent)
	var texts []string
	for _, rule := range b.ownAlwaysOn(agent) {
		if kept && rule.Body != "" {
			texts = append(texts, b.inlined(*rule)+"\n")
		}
	}
	if kept && !b.writesFor(agent) || len(texts) == 0 && b.State.Outputs[key] == "" || !b.mayEdit(agent, file) {
		b.keepRecord(key)
		return nil
	}
	text, err := b.p.Text(file)
	if err != nil {
		return err
	}
	own, present := cutRulesKey(text)
	if agent.SettingsText(own) != "" {
		b.note(file, agent, "keeps your own "+name+", and so lacks the always-on rules that are for it alone")
		return nil
	}
	want := rulesKey(name, strings.Join(texts, "\n"))
	change := plan.Change{Path: file, Reason: name}
	if present != "" && statusOf(file, b.State.Outputs[key], want, []byte(present)) >= Edited {
		if !b.force {
			b.conflict(key, file, "has edits to "+name+", which is compiled from "+source.RulesDir)
			return nil
		}
		change.Keep = plan.Beside
	}
	if want != nil {
		b.record(key, file, want)
		own = strings.TrimRight(rulesKeyStart+string(want)+rulesKeyEnd+"\n"+own, "\n") + "\n"
	}
	switch {
	case present == string(want):
		return nil
	case own == "" && !b.p.IsLink(file):
		return b.p.Remove(change)
	}
	return b.p.WriteText(change, own)
}

// cutRulesKey parts a file into the user's own text and agentrig's key.
func cutRulesKey(text string) (own, compiled string) {
	before, rest, opened := strings.Cut(text, rulesKeyStart)
	end := strings.LastIndex(rest, rulesKeyEnd) // a rule may quote that line
	if !opened || end < 0 {
		return text, ""
	}
	return before + strings.TrimPrefix(rest[end+len(rulesKeyEnd):], "\n"), rest[:end]
}

// rulesKey returns a TOML statement that sets a key to a text, or nil if there is no text.
func rulesKey(name, text string) []byte {
	if text == "" {
		return nil
	}
	statement, _ := toml.Marshal(struct { // a string cannot fail
		Text string `toml:"key,multiline"`
	}{text})
	return []byte(name + strings.TrimPrefix(string(statement), "key"))
}
