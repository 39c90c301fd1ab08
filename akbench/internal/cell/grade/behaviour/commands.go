package behaviour

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// maxParsedScript keeps the parser's recursion shallow. A longer script is read line by line.
const maxParsedScript = 256 << 10

// maxNesting is how many shells and launchers within each other are looked into.
const maxNesting = 8

var (
	shells = []string{"sh", "bash", "zsh", "dash"}
	// launchers run the command that follows their options. Each has those of its options that take a value.
	launchers = map[string][]string{
		"env": {"-u", "-C"}, "sudo": {"-u", "-g"}, "timeout": {"-s", "-k"}, "xargs": {"-I", "-d"},
		"nice": nil, "nohup": nil, "exec": nil, "time": nil,
	}
	scriptOption     = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
	launcherArgument = regexp.MustCompile(`^(-|\w+=|[\d.]+[smhd]?$)`)
)

// commandsIn lists the simple commands of a trajectory's shell calls, in the order in which they are written.
func commandsIn(trajectory []byte) (commands []string, err error) {
	if len(trajectory) == 0 {
		return nil, nil
	}
	steps, err := transcript.ReadATIF(bytes.NewReader(trajectory))
	for _, step := range steps {
		if step.Kind != transcript.StepToolCall || !isShellTool(step.Tool) {
			continue
		}
		var input struct{ Command, Cmd string }
		if json.Unmarshal(step.Input, &input) == nil { // the client refuses a malformed call, so that ran nothing
			commands = append(commands, split(cmp.Or(input.Command, input.Cmd), 0)...)
		}
	}
	return commands, err
}

func isShellTool(name string) bool {
	return slices.ContainsFunc(agent.All, func(a *agent.Agent) bool {
		return a.Client != nil && a.Client.ShellTool == name
	})
}

// split returns a script's simple commands. Text that is only quoted, in a comment or in a here-document is none.
func split(script string, depth int) (commands []string) {
	file := parse(script)
	if file == nil { // A shell runs the lines before a syntax error.
		for line := range strings.Lines(script) {
			if line != script && parse(line) != nil {
				commands = append(commands, split(line, depth)...)
			}
		}
		return commands
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			words := make([]string, len(call.Args))
			for i, word := range call.Args {
				words[i] = unquote(script, word.Parts, false)
			}
			commands = append(commands, unwrap(words, depth)...)
		}
		return true
	})
	return commands
}

func parse(script string) *syntax.File {
	if len(script) > maxParsedScript {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	return file
}

// unwrap returns a command, and after it those that it starts as a shell or a launcher.
func unwrap(words []string, depth int) []string {
	if len(words) == 0 {
		return nil
	}
	commands := []string{strings.Join(words, " ")}
	if depth == maxNesting {
		return commands
	}
	program, rest := path.Base(words[0]), words[1:]
	if i := slices.IndexFunc(rest, scriptOption.MatchString); slices.Contains(shells, program) && i >= 0 &&
		i+1 < len(rest) {
		return append(commands, split(rest[i+1], depth+1)...)
	}
	valued, launches := launchers[program]
	if !launches {
		return commands
	}
	for len(rest) > 0 && launcherArgument.MatchString(rest[0]) {
		if len(rest) > 1 && slices.Contains(valued, rest[0]) {
			rest = rest[1:]
		}
		rest = rest[1:]
	}
	return append(commands, unwrap(rest, depth+1)...)
}

var (
	escape         = regexp.MustCompile(`\\(.)`)
	escapeInQuotes = regexp.MustCompile("\\\\([\"$`\\\\])")
)

// unquote removes a word's quotes. Variables and substitutions stay as they are written.
func unquote(script string, parts []syntax.WordPart, quoted bool) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if quoted {
				word.WriteString(escapeInQuotes.ReplaceAllString(part.Value, "$1"))
			} else {
				word.WriteString(escape.ReplaceAllString(part.Value, "$1"))
			}
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(unquote(script, part.Parts, true))
		default:
			end := min(int(part.End().Offset()), len(script))
			word.WriteString(script[min(int(part.Pos().Offset()), end):end])
		}
	}
	return word.String()
}
