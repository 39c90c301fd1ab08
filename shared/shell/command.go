package shell

import (
	"slices"
	"strings"
	"unicode"
)

// Command is one program's call, in a form that the order and spelling of its flags do not change.
type Command struct {
	// Program is the name without its folder.
	Program  string
	Flags    []Flag
	Operands []Operand
}

// Flag is an option by its long name, if that is known.
type Flag struct{ Name, Value string }

// Operand is a word that is no flag.
type Operand struct {
	Text string
	// MaybeValue is set if it follows a flag of a program whose options are not known.
	MaybeValue bool
}

// longestCluster is how many letters after one dash are taken for short flags of an unknown program.
const longestCluster = 4

// NewCommand sorts the words of a call, of which there is at least one.
func NewCommand(words []string) Command {
	c := Command{Program: programName(words[0])}
	spec, known := programs[c.Program]
	spec.valued += " " + spec.leading
	afterFlag, flagsEnded := false, false
	for rest := words[1:]; len(rest) > 0; {
		word := rest[0]
		rest = rest[1:]
		switch {
		case word == "--" && !flagsEnded:
			flagsEnded, afterFlag = true, false
		case !flagsEnded && isFlag(word):
			rest = c.addFlags(spec, known, word, rest)
			afterFlag = !known && !strings.Contains(word, "=")
		default:
			c.Operands = append(c.Operands, Operand{word, afterFlag})
			if afterFlag = false; len(c.Operands) == 1 {
				spec = c.spec()
			}
		}
	}
	c.addImpliedFlags()
	return c
}

func programName(word string) string {
	return strings.TrimSuffix(word[strings.LastIndexAny(word, `/\`)+1:], ".exe")
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// spec returns what is known of the subcommand, or else of the program.
func (c *Command) spec() program {
	if len(c.Operands) > 0 {
		if sub, ok := programs[c.Program+" "+c.Operands[0].Text]; ok {
			sub.isSubcommand = true
			return sub
		}
	}
	return programs[c.Program]
}

// addFlags adds the flags in one word, and returns the words that are left once a value is taken.
func (c *Command) addFlags(spec program, known bool, word string, rest []string) []string {
	name, value, hasValue := strings.Cut(word, "=")
	isCluster := known || len(word) <= 1+longestCluster && !strings.ContainsFunc(word[1:], isNotLetter)
	if word[1] != '-' && isCluster && !spec.oneDash {
		for i, letter := range word[1:] {
			name, value, hasValue = "-"+string(letter), "", false
			if tail := word[min(len(word), i+len(name)):]; tail == "" || listed(spec.valued, name) {
				value, hasValue = tail, tail != ""
				break
			}
			c.addFlag(spec, name, "")
		}
	}
	if spec.oneDash {
		name = "-" + strings.TrimLeft(name, "-")
	}
	if !hasValue && listed(spec.valued, name) && len(rest) > 0 {
		value, rest = rest[0], rest[1:]
	}
	c.addFlag(spec, name, value)
	return rest
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) }

func (c *Command) addFlag(spec program, name, value string) {
	for synonym := range strings.FieldsSeq(spec.synonyms) {
		if long, ok := strings.CutPrefix(synonym, name+"="); ok {
			name = long
			break
		}
	}
	for name := range strings.SplitSeq(name, "+") {
		c.Flags = append(c.Flags, Flag{name, value})
	}
}

// addImpliedFlags gives the flags that git's refspecs +BRANCH and :BRANCH stand for.
func (c *Command) addImpliedFlags() {
	if c.Program != "git" || len(c.Operands) == 0 || c.Operands[0].Text != "push" {
		return
	}
	for i, operand := range c.Operands {
		if branch, ok := strings.CutPrefix(operand.Text, "+"); ok {
			c.Operands[i].Text, c.Flags = branch, append(c.Flags, Flag{Name: "--force"})
		} else if len(operand.Text) > 1 && operand.Text[0] == ':' {
			c.Operands[i].Text, c.Flags = operand.Text[1:], append(c.Flags, Flag{Name: "--delete"})
		}
	}
}

// has reports whether the command has one of the flags in a list.
func (c *Command) has(list string) bool { return len(c.values(list)) > 0 }

// values returns those of the flags in a list.
func (c *Command) values(list string) []string {
	var values []string
	for _, flag := range c.Flags {
		if listed(list, flag.Name) {
			values = append(values, flag.Value)
		}
	}
	return values
}

// listed reports whether a list of words with spaces between them has this one.
func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
