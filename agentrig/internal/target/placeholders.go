package target

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// allArguments is the sources' placeholder for all that follows a command's name.
const allArguments = "$ARGUMENTS"

// numbered matches $1 and $ARGUMENTS[1], and before them what only looks alike: an awk program and a price.
var numbered = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bawk\b[^'\n]*'[^'\n]*'|\$\d[.,]?\d+|\$ARGUMENTS\[(\d)\]|\$(\d)\b`)
})

// shellOutput matches the sources' placeholder for what a shell command prints.
var shellOutput = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\\B!`([^`\n]+)`") })

// bracedShell matches the same in Gemini's form, as far as backquotes can hold it.
var bracedShell = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\\B!\\{([^`{}\n]+)\\}") })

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

// hasNumbered reports whether a source's text uses an argument by its number.
func hasNumbered(text string) bool { return renumber(text, 1, 1) != text }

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
func (f *CommandForm) spell(text string) string {
	if f.ShellOpen != "" {
		text = shellOutput().ReplaceAllStringFunc(text, func(match string) string {
			if !f.Numbered && hasNumbered(match) {
				return match // the shell would get an empty $1
			}
			return f.ShellOpen + match[len("!`"):len(match)-1] + f.ShellClose
		})
	}
	if legend := f.legend(text); legend != "" {
		text += legendStart + legend + "."
	}
	if f.FromZero {
		text = renumber(text, 1, -1)
	}
	if f.All != "" {
		text = strings.ReplaceAll(text, allArguments, f.All)
	}
	return text
}

func (f *CommandForm) legend(text string) string {
	const typed = "what the user wrote after this command's name"
	var parts []string
	if f.All == "" && strings.Contains(text, allArguments) {
		parts = append(parts, allArguments+" stands for "+typed)
	}
	if !f.Numbered && shellOutput().MatchString(text) {
		parts = append(parts, "a shell command in backquotes after a ! stands for its output, so run it first")
	}
	switch {
	case f.Numbered || !hasNumbered(text):
	case f.All == "":
		parts = append(parts, "$1, $2 and so on stand for the words of "+typed)
	default:
		parts = append(parts, "$1, $2 and so on stand for the words of: "+allArguments)
	}
	return strings.Join(parts, "; ")
}

// unspell is the reverse of spell.
func (f *CommandForm) unspell(text string) string {
	if f.All != "" {
		text = strings.ReplaceAll(text, f.All, allArguments)
	}
	if f.FromZero {
		text = renumber(text, 0, 1)
	}
	if at := strings.LastIndex(text, legendStart); at >= 0 {
		text = strings.Replace(text, legendStart+f.legend(text[:at])+".", "", 1)
	}
	if f.ShellOpen == "!{" {
		text = bracedShell().ReplaceAllString(text, "!`$1`")
	}
	return text
}
