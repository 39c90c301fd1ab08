package cliapp

import (
	"strings"

	"github.com/urfave/cli/v2"
)

// Topic is what the help says about one command.
type Topic struct {
	Name        string // "hook install"; empty for the tool itself
	Synopsis    string
	Summary     string
	Description string
	Commands    []Entry
	Flags       []Entry
	Examples    []string
}

// Entry is a command or a flag, with what it does.
type Entry struct {
	Term    string
	Meaning string
}

// Manual returns the tool's own topic, with the global flags, then one for each command.
func (a *App) Manual() []Topic {
	root := page{[]string{a.Name}, a.root()}
	topics := []Topic{a.topic(root)}
	for _, leaf := range root.leaves() {
		topics = append(topics, a.topic(leaf))
	}
	return topics
}

func (a *App) topic(p page) Topic {
	t := Topic{
		Name:        p.name(),
		Synopsis:    strings.TrimSpace(p.title() + " " + p.command.ArgsUsage),
		Summary:     p.command.Usage,
		Description: strings.TrimSpace(p.command.Description),
		Flags:       flagEntries(p.command.Flags),
		Examples:    p.examples(),
	}
	if p.isGroup() {
		t.Synopsis += " COMMAND"
	}
	if p.isRoot() {
		t.Flags = append(flagEntries(a.Flags), t.Flags...)
	}
	for _, command := range p.command.VisibleCommands() {
		t.Commands = append(t.Commands, Entry{command.Name, command.Usage})
	}
	return t
}

// examples falls back, for a group, on the first example of each of its commands.
func (p page) examples() []string {
	var examples []string
	for line := range strings.Lines(p.command.UsageText) {
		if line = strings.TrimSpace(line); line != "" {
			examples = append(examples, line)
		}
	}
	if len(examples) > 0 {
		return examples
	}
	for _, command := range p.command.VisibleCommands() {
		if own := p.child(command).examples(); len(own) > 0 {
			examples = append(examples, own[0])
		}
	}
	return examples
}

func flagEntries(flags []cli.Flag) []Entry {
	var entries []Entry
	for _, flag := range visibleFlags(flags) {
		entries = append(entries, flagEntry(flag))
	}
	return entries
}

// flagEntry takes the value's placeholder from backquotes in the usage, as urfave/cli does.
func flagEntry(flag cli.Flag) Entry {
	names := flag.Names()
	entry := Entry{Term: "--" + names[0]}
	for _, alias := range names[1:] {
		entry.Term += ", " + strings.Repeat("-", min(len(alias), 2)) + alias
	}
	documented, ok := flag.(cli.DocGenerationFlag)
	if !ok {
		return entry
	}
	entry.Meaning = strings.ReplaceAll(documented.GetUsage(), "`", "")
	if !documented.TakesValue() {
		return entry
	}
	placeholder := "VALUE"
	if parts := strings.Split(documented.GetUsage(), "`"); len(parts) >= 3 {
		placeholder = parts[1]
	}
	if _, optional := flag.(*OptionalFlag); optional {
		placeholder = "[" + placeholder + "]"
	}
	entry.Term += " " + placeholder
	entry.Meaning += flagNote(documented)
	return entry
}

func flagNote(flag cli.DocGenerationFlag) string {
	if required, ok := flag.(cli.RequiredFlag); ok && required.IsRequired() {
		return " (required)"
	}
	switch value := strings.Trim(flag.GetDefaultText(), `"`); value {
	case "", "0", "0s":
	default:
		return " (default: " + value + ")"
	}
	if slice, ok := flag.(cli.DocGenerationSliceFlag); ok && slice.IsSliceFlag() &&
		!strings.Contains(flag.GetUsage(), "repeat") {
		return " (repeatable)"
	}
	return ""
}
