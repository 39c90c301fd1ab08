package guard

import (
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/shell"
)

var errNotPlain = exitcode.New("invalid_guard", "command: expected one program and its words").
	WithHint("leave out pipes, redirections, variables and substitutions, and give each command a guard of its own")

// homeVariable stands for the home folder in a guard, so that every way to spell that folder matches.
const homeVariable = "~"

// Words returns the words of the denied command, without the stars at its end, which add nothing.
func (d Deny) Words() ([]string, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(d.Command), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil, errNotPlain
	}
	statement := file.Stmts[0]
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns)+len(statement.Redirs) > 0 || statement.Background || statement.Negated ||
		strings.ContainsAny(d.Command, "\r\n") || strings.Contains(d.Command, "<(") || strings.Contains(d.Command, ">(") {
		return nil, errNotPlain
	}
	words, err := expand.Fields(&expand.Config{Env: expand.ListEnviron("HOME=" + homeVariable), NoUnset: true},
		call.Args...)
	for len(words) > 0 && words[len(words)-1] == "*" {
		words = words[:len(words)-1]
	}
	switch {
	case err != nil || len(words) == 0 || len(words) > len(call.Args):
		return nil, errNotPlain
	case words[0] == "" || words[0][0] == '*':
		return nil, errors.New("command: it has to start with the name of a program")
	}
	return words, nil
}

// matchesCommand reports whether have is the program of want, with all its flags and, in order, its operands.
func matchesCommand(want, have shell.Command, home string) bool {
	lacks := func(wanted shell.Flag) bool {
		return !slices.ContainsFunc(have.Flags, func(flag shell.Flag) bool {
			return matchesWord(wanted.Name, flag.Name) && (wanted.Value == "" || matchesWord(wanted.Value, flag.Value))
		})
	}
	return matchesWord(want.Program, have.Program) && !slices.ContainsFunc(want.Flags, lacks) &&
		matchesOperands(want.Operands, have.Operands, home)
}

// matchesOperands wants subcommands to follow each other from the start, since "gh pr list merge" merges nothing.
// A path, a flag's value and whatever follows a star may stand anywhere later.
func matchesOperands(want, have []shell.Operand, home string) bool {
	anywhere := false
	for _, wanted := range want {
		if wanted.Text == "*" {
			anywhere = true
			continue
		}
		pattern, isPath := wanted.Text, looksLikePath(wanted.Text)
		if rest, ok := strings.CutPrefix(pattern, homeVariable); ok {
			pattern = home + rest
		}
		matches := func(operand shell.Operand) bool {
			return matchesWord(pattern, operand.Text) ||
				isPath && operand.Text != "" && matchesWord(path.Clean(pattern), path.Clean(operand.Text))
		}
		at := slices.IndexFunc(have, matches)
		isCertain := func(operand shell.Operand) bool { return !operand.MaybeValue }
		if at < 0 || !anywhere && !isPath && !wanted.MaybeValue && slices.ContainsFunc(have[:at], isCertain) {
			return false
		}
		have, anywhere = have[at+1:], false
	}
	return true
}

func looksLikePath(word string) bool {
	return strings.Contains(word, "/") || strings.HasPrefix(word, ".") || word == homeVariable
}

// matchesWord reports whether a word fits a pattern in which a star stands for any text.
func matchesWord(pattern, word string) bool {
	first, rest, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return pattern == word
	}
	word, ok := strings.CutPrefix(word, first)
	parts := strings.Split(rest, "*")
	for _, part := range parts[:len(parts)-1] {
		var found bool
		_, word, found = strings.Cut(word, part)
		ok = ok && found
	}
	return ok && strings.HasSuffix(word, parts[len(parts)-1])
}
