package target

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
)

// allArguments is the sources' placeholder for all that follows a command's name.
const allArguments = "$ARGUMENTS"

// numbered matches $1 and $ARGUMENTS[1], and before them what only looks alike: an awk program and a price.
var numbered = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bawk\b[^'\n]*'[^'\n]*'|\$\d[.,]?\d+|\$ARGUMENTS\[(\d)\]|\$(\d)\b`)
})

// shellOutput matches the sources' placeholder for what a shell command prints.
var shellOutput = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(^|\\s)!`([^`\n]+)`") })

// bracedShell matches the same in Gemini's form, as far as backquotes can hold it.
var bracedShell = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(^|\\s)!\\{([^`{}\n]+)\\}") })

// legendStart opens the paragraph that explains to a model the placeholders that its agent leaves as they are.
const legendStart = "\n\nIn the text above, "

// renumber adds by to each numbered placeholder from first on.
func renumber(text string, first, by int) string {
	return numbered().ReplaceAllStringFunc(text, func(match string) string {
		groups := numbered().FindStringSubmatch(match)
		if n, err := strconv.Atoi(groups[1] + groups[2]); err == nil && n >= first {
			return "$" + strconv.Itoa(n+by)
		}
		return match
	})
}

func hasNumbered(text string, first int) bool { return renumber(text, first, 1) != text }

// takesNumbered reports whether a command uses arguments by their numbers. A $1 that stands
// only in code blocks is mostly part of a sample of SQL, of a script or of a substitution.
func takesNumbered(command *source.Command, first int) bool {
	hinted := command.Hint != "" && !strings.Contains(command.Body, allArguments)
	for line, isCode := range mdfile.Lines(command.Body) {
		if (hinted || !isCode) && hasNumbered(line, first) {
			return true
		}
	}
	return false
}

// ShellCommands returns the commands that an agent runs when it loads a command or a skill with this text.
func ShellCommands(text string) []string {
	var commands []string
	for _, pattern := range []string{"\\B!`([^`]+)`", `!\{([^}]+)\}`, "(?s)```!\\s(.*?)```"} {
		for _, groups := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			commands = append(commands, strings.TrimSpace(groups[1]))
		}
	}
	return commands
}

// spell returns a source's text with the agent's placeholders, and a legend for those that it lacks.
func (f *CommandForm) spell(command *source.Command) string {
	text, numbers := command.Body, takesNumbered(command, 1)
	if f.ShellOpen != "" {
		text = shellOutput().ReplaceAllStringFunc(text, func(match string) string {
			if !f.Numbered && hasNumbered(match, 1) {
				return match // the shell would get an empty $1
			}
			groups := shellOutput().FindStringSubmatch(match)
			return groups[1] + f.ShellOpen + groups[2] + f.ShellClose
		})
	}
	if legend := f.legend(text, numbers); legend != "" {
		text += legendStart + legend + "."
	}
	if f.FromZero && numbers {
		text = renumber(text, 1, -1)
	}
	if f.All != "" {
		text = strings.ReplaceAll(text, allArguments, f.All)
	}
	return text
}

func (f *CommandForm) legend(text string, numbers bool) string {
	const typed = "what the user wrote after this command's name"
	var parts []string
	if f.All == "" && strings.Contains(text, allArguments) {
		parts = append(parts, allArguments+" stands for "+typed)
	}
	if (f.ShellOpen == "" || !f.Numbered) && shellOutput().MatchString(text) {
		parts = append(parts, "a shell command in backquotes after a ! stands for its output, so run it first")
	}
	switch {
	case f.Numbered || !numbers:
	case f.All == "":
		parts = append(parts, "$1, $2 and so on stand for the words of "+typed)
	default:
		parts = append(parts, "$1, $2 and so on stand for the words of: "+allArguments)
	}
	return strings.Join(parts, "; ")
}

// unspell is the reverse of spell.
func (f *CommandForm) unspell(command *source.Command) string {
	text := command.Body
	if f.All != "" {
		text = strings.ReplaceAll(text, f.All, allArguments)
	}
	if f.FromZero && takesNumbered(command, 0) {
		text = renumber(text, 0, 1)
	}
	if at := strings.LastIndex(text, legendStart); at >= 0 {
		for _, numbers := range []bool{true, false} {
			text = strings.Replace(text, legendStart+f.legend(text[:min(at, len(text))], numbers)+".", "", 1)
		}
	}
	if f.ShellOpen == "!{" {
		text = bracedShell().ReplaceAllString(text, "$1!`$2`")
	}
	return text
}
