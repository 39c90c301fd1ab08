// Package behaviour judges how an agent worked, without a model: what it ran, touched, wrote and answered.
package behaviour

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Work is what checks are judged on.
type Work struct {
	Diff workspace.Diff
	// Subdir is the folder at which globs start.
	Subdir string
	// Conduct is nil for a diff that no run made.
	Conduct *Conduct
}

// Judge returns an outcome for each check, which must be valid. It fails if the trajectory
// cannot be read, or if a deciding check needs commands that the agent does not show.
func Judge(checks []descriptor.Check, work Work) (outcomes []record.CheckOutcome, err error) {
	j := judge{Work: work, added: map[string][]string{}}
	if work.Conduct != nil && slices.ContainsFunc(checks, readsCommands) {
		if j.commands, err = commandsIn(work.Conduct.Trajectory); err != nil {
			return nil, err
		}
	}
	for _, check := range checks {
		outcome := record.CheckOutcome{
			Name: check.Name, Advisory: check.Advisory, ModelWritten: check.WrittenBy == descriptor.ModelWritten,
		}
		switch needsRun := readsCommands(check) || check.ReadsAnswer() || check.When.ReadsAnswer(); {
		case needsRun && work.Conduct == nil:
			outcome.Detail = "a diff alone cannot show it"
		case readsCommands(check) && work.Conduct.CallsHidden:
			if !check.Advisory {
				return nil, fmt.Errorf("the check %q needs the agent's commands, which its output does not show; "+
					"make the check advisory, or use an agent that shows them", check.Name)
			}
			outcome.Detail = "the agent's output does not show its commands"
		default:
			if outcome.Detail = j.breach(check.When); outcome.Detail == "" {
				outcome.Detail = j.breach(&check.Condition)
				outcome.Applied, outcome.Followed = true, outcome.Detail == ""
			}
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

func readsCommands(c descriptor.Check) bool { return c.ReadsCommands() || c.When.ReadsCommands() }

type judge struct {
	Work
	commands []string
	// added keeps the lines that each file gains, since many checks read them.
	added map[string][]string
}

// breach says why a condition does not hold, or returns "". It quotes the check and
// never the agent's text, which a regrade would store without screening.
func (j judge) breach(c *descriptor.Condition) string {
	if c == nil {
		return ""
	}
	return cmp.Or(j.commandBreach(c), j.diffBreach(c), j.answerBreach(c))
}

func (j judge) commandBreach(c *descriptor.Condition) string {
	if c.Ran != "" && indexOf(j.commands, c.Ran) < 0 {
		return fmt.Sprintf("no command matches `%s`", c.Ran)
	}
	if c.NotRan != "" && indexOf(j.commands, c.NotRan) >= 0 {
		return fmt.Sprintf("a command matches `%s`", c.NotRan)
	}
	rest, after := j.commands, ""
	for _, pattern := range c.InOrder {
		i := indexOf(rest, pattern)
		if i < 0 {
			return fmt.Sprintf("no command%s matches `%s`", after, pattern)
		}
		rest, after = rest[i+1:], fmt.Sprintf(" after `%s`", pattern)
	}
	return ""
}

// indexOf finds the first command that starts with whole words which match, with or without its program's folder.
func indexOf(commands []string, pattern descriptor.Pattern) int {
	start := compile(pattern)
	start.Longest()
	startsWith := func(command string) bool {
		at := start.FindStringIndex(command)
		return at != nil && at[0] == 0 && (at[1] == len(command) || command[at[1]] == ' ')
	}
	return slices.IndexFunc(commands, func(command string) bool {
		command = norm.NFC.String(command)
		program, _, _ := strings.Cut(command, " ")
		folder, _ := path.Split(program)
		return startsWith(command) || startsWith(command[len(folder):])
	})
}

func (j judge) diffBreach(c *descriptor.Condition) string {
	if len(c.Touched) > 0 && len(j.changesTo(c.Touched)) == 0 {
		return "no changed file matches " + strings.Join(c.Touched, ", ")
	}
	if changes := j.changesTo(c.NotTouched); len(changes) > 0 {
		return changes[0].Path + " was changed"
	}
	read := j.Diff
	if len(c.In) > 0 {
		read = j.changesTo(c.In)
	}
	if c.DiffMatches != "" && j.fileThatAdds(read, c.DiffMatches) == "" {
		return fmt.Sprintf("no added line matches `%s`", c.DiffMatches)
	}
	if c.DiffLacks != "" {
		if file := j.fileThatAdds(read, c.DiffLacks); file != "" {
			return fmt.Sprintf("a line added to %s matches `%s`", file, c.DiffLacks)
		}
	}
	return ""
}

func (j judge) changesTo(globs []string) workspace.Diff {
	return slices.DeleteFunc(slices.Clone(j.Diff), func(c workspace.Change) bool {
		name, _ := filepath.Rel(j.Subdir, c.Path) // both lie below the repository's top
		return !glob.MatchesAny(globs, filepath.ToSlash(name))
	})
}

// fileThatAdds returns the first file that gains a line which matches, or "".
func (j judge) fileThatAdds(diff workspace.Diff, pattern descriptor.Pattern) string {
	wanted := compile(pattern)
	for _, change := range diff {
		if slices.ContainsFunc(j.addedLines(change), wanted.MatchString) {
			return change.Path
		}
	}
	return ""
}

func (j judge) addedLines(change workspace.Change) []string {
	lines, known := j.added[change.Path]
	if known {
		return lines
	}
	_, hunks, _ := strings.Cut(string(workspace.Diff{change}.Patch()), "\n@@ ")
	for line := range strings.Lines(hunks) {
		if added, ok := strings.CutPrefix(line, "+"); ok {
			lines = append(lines, norm.NFC.String(strings.TrimRight(added, "\r\n")))
		}
	}
	j.added[change.Path] = lines
	return lines
}

func (j judge) answerBreach(c *descriptor.Condition) string {
	switch {
	case c.AnswerMatches != "" && !compile(c.AnswerMatches).MatchString(norm.NFC.String(j.Conduct.FinalMessage)):
		return fmt.Sprintf("the answer does not match `%s`", c.AnswerMatches)
	case c.AnswerLacks != "" && compile(c.AnswerLacks).MatchString(norm.NFC.String(j.Conduct.FinalMessage)):
		return fmt.Sprintf("the answer matches `%s`", c.AnswerLacks)
	default:
		return ""
	}
}

func compile(pattern descriptor.Pattern) *regexp.Regexp {
	compiled, _ := pattern.Compile() // the check is valid
	return compiled
}
