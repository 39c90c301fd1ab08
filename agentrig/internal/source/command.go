package source

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
)

// CommandsDir holds the commands.
const CommandsDir = ".agents/commands"

// HintKey is the front matter that tells the user which arguments a command takes.
const HintKey = "argument-hint"

var commandKeys = []string{"description", HintKey, TargetsKey}

// Command is a prompt that the user starts by its name.
type Command struct {
	Path string
	// Name is the path below the commands folder, without its extension.
	Name        string
	Description string
	// Hint is the value of argument-hint as typed, since "[a] [b]" is customary and is not YAML.
	Hint    string
	Targets Targets
	// Extra holds the other front matter: Claude Code's keys, and a block for any other agent under its id.
	Extra []frontmatter.Field
	// Body has $ARGUMENTS for all the arguments, $1 for the first, and !`COMMAND` for a command's output.
	Body string
}

// ParseCommand reads a command's front matter, valid YAML or not, and its text.
func ParseCommand(file, text string) (Command, error) {
	doc, err := frontmatter.Parse(text)
	if err != nil {
		return Command{}, exitcode.New("bad_command", "%s:1: %w", file, err).
			WithHint(`end the front matter with a line of "---"`)
	}
	command := Command{Path: file, Body: TrimBody(doc.Body)}
	for _, field := range doc.Fields {
		switch strings.ToLower(field.Key) {
		case "description":
			command.Description = field.Text()
		case HintKey:
			command.Hint = field.Text()
		case TargetsKey:
			if command.Targets, err = FrontMatterTargets(file, doc); err != nil {
				return Command{}, err
			}
		default:
			if err := unknownKey(file, field.Line, field.Key, commandKeys); err != nil {
				return Command{}, err
			}
			command.Extra = append(command.Extra, field)
		}
	}
	return command, nil
}

// Summary returns the description, or else the start of the text.
func (c *Command) Summary() string {
	const mostWords = 16
	line, _, _ := strings.Cut(c.Body, "\n")
	words := strings.Fields(strings.TrimLeft(line, "# "))
	return cmp.Or(c.Description, strings.Join(words[:min(len(words), mostWords)], " "), c.Name)
}

// KeysFor returns the lines of front matter that are meant for one agent alone.
func (c *Command) KeysFor(a *agent.Agent) string {
	var lines strings.Builder
	for _, field := range c.Extra {
		switch owner := agent.Find(strings.ToLower(field.Key)); {
		case owner != nil && owner.ID == a.ID:
			lines.WriteString(Block(field))
		case owner == nil && a.Commands.OwnsKeys:
			lines.WriteString(outdented(field.Source))
		}
	}
	return lines.String()
}

// Block returns the lines below a field's key, as front matter of their own.
func Block(field frontmatter.Field) string {
	_, block, _ := strings.Cut(field.Source, "\n")
	return outdented(block)
}

// outdented takes the indent of the first line from every line.
func outdented(text string) string {
	text = strings.Trim(text, "\n")
	indent := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.TrimSuffix(strings.TrimPrefix(line, indent), "\n") + "\n")
	}
	return out.String()
}

func (s *Set) loadCommands(p *plan.Plan) {
	files, err := p.Walk(CommandsDir)
	s.report(CommandsDir, err)
	files = slices.DeleteFunc(files, func(file string) bool { return !IsRuleFile(file) })
	p.Preload(files)
	for _, file := range files {
		if command, err := ReadCommand(p, file); !s.report(file, err) {
			s.Commands = append(s.Commands, command)
		}
	}
}

// ReadCommand reads one file below the commands folder.
func ReadCommand(p *plan.Plan, file string) (Command, error) {
	text, err := p.Text(file)
	if err != nil {
		return Command{}, err
	}
	command, err := ParseCommand(file, text)
	command.Name = strings.TrimSuffix(strings.TrimPrefix(file, CommandsDir+"/"), path.Ext(file))
	return command, err
}
