// Package shell finds the programs that a command line would start and the files that it would touch.
// It runs nothing: what only running could tell is left unknown, and matches no guard.
package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The limits on one scan.
const (
	// MaxLength is that of a command line, in bytes.
	MaxLength = 1 << 20
	maxDepth  = 200     // of statements and wrappers within each other
	maxSteps  = 200_000 // words expanded, folders listed and files read
)

// Place is where a command runs.
type Place struct {
	// Dir is the working directory, and Root the top of its repository.
	Dir, Root, Home string
}

// Effects is what a command line would do.
type Effects struct {
	Commands []Command
	Files    []File
	Searches []Search
	// TooComplex is set if the scan gave up at a limit.
	TooComplex bool
}

type scanner struct {
	Effects

	place     Place
	dir       string
	variables map[string]string
	// pushed holds the folders that popd returns to.
	pushed []string
	// wholeFolders maps the first name that FOLDER/* gave to that folder.
	wholeFolders map[string]string
	// written holds the known text that the line has put into files.
	written      map[string]string
	depth, steps int

	// asWritten is set to collect calls instead of effects. Nothing is then expanded, and the disk is not read.
	asWritten bool
	calls     []Call
	// source is the script that is being walked.
	source string
}

func newScanner(place Place) *scanner {
	return &scanner{
		place: place, dir: place.Dir,
		variables: map[string]string{}, wholeFolders: map[string]string{}, written: map[string]string{},
	}
}

// Scan returns the effects of every branch of a command line.
func Scan(line string, place Place) Effects {
	s := newScanner(place)
	s.script(line)
	return s.Effects
}

// spend takes one step, and reports whether the scan may go on.
func (s *scanner) spend() bool {
	s.steps++
	s.TooComplex = s.TooComplex || s.steps > maxSteps || s.depth > maxDepth
	return !s.TooComplex
}

func (s *scanner) script(text string) {
	s.steps += len(text) / 16
	s.TooComplex = s.TooComplex || len(text) > MaxLength || nestsTooDeep(text)
	if text == "" || !s.spend() {
		return
	}
	for _, language := range []syntax.LangVariant{syntax.LangBash, syntax.LangZsh} {
		if file, err := syntax.NewParser(syntax.Variant(language)).Parse(strings.NewReader(text), ""); err == nil {
			outer := s.source
			s.source = text
			s.walk(file)
			s.source = outer
			return
		}
	}
	// A shell runs the lines before a fault, and another kind of shell may run them all.
	if strings.Contains(text, "\n") {
		for line := range strings.SplitSeq(text, "\n") {
			s.script(line)
		}
	}
}

// nestsTooDeep keeps a flood of brackets from the parser, which recurses for each.
func nestsTooDeep(text string) bool {
	const limit = 10_000
	depth := 0
	for _, r := range text {
		switch r {
		case '(', '{':
			if depth++; depth > limit {
				return true
			}
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	return false
}

func (s *scanner) walk(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			s.statement(node, "")
		case *syntax.Subshell:
			s.inSubshell(func() { s.statements(node.Stmts) })
		case *syntax.CmdSubst:
			s.inSubshell(func() { s.statements(node.Stmts) })
		case *syntax.ProcSubst:
			s.inSubshell(func() { s.statements(node.Stmts) })
		case *syntax.ForClause:
			s.loop(node)
		case *syntax.Assign:
			s.assign(node)
			return true
		default:
			return true
		}
		return false
	})
}

func (s *scanner) statements(list []*syntax.Stmt) {
	for _, statement := range list {
		s.statement(statement, "")
	}
}

func (s *scanner) inSubshell(scan func()) {
	dir, pushed, variables := s.dir, slices.Clone(s.pushed), maps.Clone(s.variables)
	s.steps += len(variables) + len(pushed)
	scan()
	s.dir, s.pushed, s.variables = dir, pushed, variables
}

// statement scans one statement with the text that is known to be its input, and returns what it is known to print.
func (s *scanner) statement(statement *syntax.Stmt, input string) (output string) {
	if !s.spend() {
		return ""
	}
	if statement.Background {
		foreground := *statement
		foreground.Background = false
		s.inSubshell(func() { s.statement(&foreground, input) })
		return ""
	}
	input, targets := s.redirect(statement.Redirs, input)
	switch command := statement.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
			s.inSubshell(func() { output = s.statement(command.X, input) })
			s.inSubshell(func() { output = s.statement(command.Y, output) })
		} else {
			s.statement(command.X, input)
			output = s.statement(command.Y, "")
		}
	case *syntax.CallExpr:
		output = s.simpleCommand(command, input)
	default:
		s.depth++
		s.walk(command)
		s.depth--
	}
	for _, target := range targets {
		s.written[target] = output
	}
	return output
}

// redirect records the files that are opened. It returns the statement's input, and the files that get its output.
func (s *scanner) redirect(redirects []*syntax.Redirect, input string) (_ string, targets []string) {
	for _, redirect := range redirects {
		s.walk(redirect)
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = s.document(redirect.Hdoc)
		case syntax.WordHdoc:
			input = s.literal(redirect.Word)
		case syntax.RdrIn:
			name := s.literal(redirect.Word)
			s.touch(Read, s.dir, name)
			if strings.HasSuffix(name, ".patch") || strings.HasSuffix(name, ".diff") {
				input = s.content(Resolve(s.dir, name))
			}
		case syntax.DplIn, syntax.DplOut:
		default:
			name := s.literal(redirect.Word)
			s.touch(Write, s.dir, name)
			targets = append(targets, Resolve(s.dir, name))
		}
	}
	return input, targets
}

func (s *scanner) simpleCommand(command *syntax.CallExpr, input string) (output string) {
	for _, word := range command.Args {
		s.walk(word)
	}
	words := s.fields(command.Args)
	for _, assignment := range command.Assigns {
		s.walk(assignment)
	}
	s.call(words, input)
	switch {
	case len(words) == 0:
		return ""
	case words[0] == "echo" || words[0] == "printf":
		text := strings.Join(slices.DeleteFunc(words[1:], func(word string) bool { return listed("-n -e %s", word) }),
			" ")
		return strings.ReplaceAll(text, `\n`, "\n")
	case words[0] == "cat" && len(words) == 1:
		return input
	}
	return ""
}

// call records a program's call, and whatever that starts in turn.
func (s *scanner) call(words []string, input string) {
	s.depth++
	defer func() { s.depth-- }()
	if s.steps += len(words); len(words) == 0 || !s.spend() {
		return
	}
	command := NewCommand(words)
	if s.asWritten {
		s.addCall(words, input)
	} else {
		s.Commands = append(s.Commands, s.withEmptiedFolders(command))
		s.addFiles(command, input)
		s.addInner(words, input)
	}
	switch command.Program {
	case "pushd":
		s.pushed = append(s.pushed, s.dir)
		fallthrough
	case "cd":
		s.variables["OLDPWD"], s.dir = s.dir, s.destination(command)
	case "popd":
		if last := len(s.pushed) - 1; last >= 0 {
			s.variables["OLDPWD"], s.dir, s.pushed = s.dir, s.pushed[last], s.pushed[:last]
		}
	}
}

// withEmptiedFolders makes "rm -r FOLDER/*" name the folder too, since it does the same harm as removing that.
func (s *scanner) withEmptiedFolders(c Command) Command {
	if c.spec().operands != removes {
		return c
	}
	for _, operand := range c.Operands {
		if folder, ok := s.wholeFolders[operand.Text]; ok {
			c.Operands = append(c.Operands, Operand{Text: folder})
		}
	}
	return c
}

func (s *scanner) destination(cd Command) string {
	switch {
	case len(cd.Operands) == 0:
		return s.place.Home
	case cd.Operands[0].Text == "-":
		return Resolve(s.dir, s.variable("OLDPWD"))
	}
	return Resolve(s.dir, cd.Operands[0].Text)
}

func (s *scanner) assign(assignment *syntax.Assign) {
	if assignment.Name != nil && assignment.Value != nil {
		s.variables[assignment.Name.Value] = s.literal(assignment.Value)
	}
}

// loop scans the body of a for loop once for each of its first items.
func (s *scanner) loop(clause *syntax.ForClause) {
	const maxItems = 20
	s.walk(clause.Loop)
	over, ok := clause.Loop.(*syntax.WordIter)
	if !ok || over.Name == nil || s.asWritten {
		s.statements(clause.Do)
		return
	}
	items := s.fields(over.Items)
	if len(items) == 0 {
		items = []string{unknown}
	}
	for _, item := range items[:min(len(items), maxItems)] {
		s.variables[over.Name.Value] = item
		s.statements(clause.Do)
	}
}
