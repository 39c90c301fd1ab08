package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// wrapper is a program that runs the rest of its words as a command.
type wrapper struct {
	valued string
	// skips is how many operands of its own come first.
	skips int
}

// wrappers is keyed by a program's name, or by that and a subcommand.
var wrappers = map[string]wrapper{
	"env":   {valued: "-u -C --unset --chdir"},
	"sudo":  {valued: "-u -g -h -p -C -D -R -T -U --user --group"},
	"xargs": {valued: "-I -n -P -L -d -a -s -E --max-args --max-procs --delimiter"},
	"doas":  {valued: "-u -C"}, "exec": {valued: "-a"}, "time": {valued: "-f -o"}, "watch": {valued: "-n --interval"},
	"nice": {valued: "-n"}, "ionice": {valued: "-c -n"}, "stdbuf": {valued: "-i -o -e"},
	"timeout": {valued: "-s -k --signal --kill-after", skips: 1}, "gtimeout": {valued: "-s -k", skips: 1},
	"flock":   {valued: "-w -E", skips: 1},
	"command": {}, "builtin": {}, "nohup": {}, "setsid": {}, "busybox": {}, "caffeinate": {}, "rtk": {}, "rtk proxy": {},
	"npx": {valued: "-p --package"}, "bunx": {}, "uvx": {valued: "--from --with"},
	"npm exec": {}, "pnpm exec": {}, "pnpm dlx": {}, "yarn exec": {}, "bundle exec": {}, "poetry run": {},
	"pipenv run": {}, "uv run": {valued: "--with --python --project --directory --extra --group"},
	"direnv exec": {skips: 1}, "python -m": {}, "python3 -m": {},
}

// IsShell reports whether a program takes a command line with -c.
func IsShell(program string) bool {
	return listed("sh bash zsh dash ksh ash fish", programName(program))
}

// addInner records the commands that a command starts.
func (s *scanner) addInner(words []string, input string) {
	name, args := programName(words[0]), words[1:]
	if len(args) > 0 {
		if _, ok := wrappers[name+" "+args[0]]; ok {
			name, args = name+" "+args[0], args[1:]
		}
	}
	w, wraps := wrappers[name]
	switch {
	case IsShell(name):
		s.inSubshell(func() { s.addShell(args, input) })
	case name == "eval":
		s.script(strings.Join(args, " "))
	case name == "find":
		s.addFind(args)
	case name == "mise" && slices.Contains(args, "--") && listed("exec x", args[0]):
		s.call(args[slices.Index(args, "--")+1:], input)
	case name == "command" && len(args) > 0 && listed("-v -V", args[0]): // which only looks a name up
	case wraps:
		s.addWrapped(name, w, args, input)
	}
}

func (s *scanner) addWrapped(name string, w wrapper, args []string, input string) {
	values := map[string]string{}
	for skips := w.skips; len(args) > 0; args = args[1:] {
		if listed(w.valued, args[0]) && len(args) > 1 {
			values[args[0]], args = args[1], args[1:]
		} else if !isFlag(args[0]) && !isAssignment(args[0]) {
			if skips--; skips < 0 {
				break
			}
		}
	}
	switch {
	case len(args) == 0:
	case name == "xargs":
		s.call(withItems(args, cmp.Or(values["-I"], "{}"), strings.Fields(input)), "")
	case len(args) == 1 && listed("watch env flock", name): // these also take one quoted line
		s.inSubshell(func() { s.script(args[0]) })
	case name == "env":
		s.inSubshell(func() {
			s.dir = Resolve(s.dir, values["-C"]+values["--chdir"])
			s.call(args, input)
		})
	default:
		s.call(args, input)
	}
}

func isAssignment(word string) bool {
	name, _, ok := strings.Cut(word, "=")
	return ok && syntax.ValidName(name)
}

// withItems puts the items where the words have the mark, or else at their end.
func withItems(words []string, mark string, items []string) []string {
	at := slices.Index(words, mark)
	if at < 0 {
		return slices.Concat(words, items)
	}
	if len(items) == 0 {
		items = []string{unknown}
	}
	return slices.Concat(words[:at], items, words[at+1:])
}

// addShell scans the script that a shell gets with -c, or on its standard input.
func (s *scanner) addShell(args []string, input string) {
	hasScript := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case isFlag(arg) && arg[1] != '-':
			hasScript = hasScript || strings.Contains(arg, "c")
			if strings.HasSuffix(arg, "o") || arg == "-O" {
				i++
			}
		case isFlag(arg) || arg == "-":
		case hasScript:
			for position, value := range args[i+1:] {
				s.variables[strconv.Itoa(position)] = value
			}
			s.script(arg)
			return
		default:
			s.script(s.written[Resolve(s.dir, arg)]) // a file that this very line wrote
			return
		}
	}
	s.script(input)
}

// addFind records what find runs or deletes, taking the names that it looks for as what it finds.
func (s *scanner) addFind(args []string) {
	start, found := ".", []string(nil)
	if len(args) > 0 && !isFlag(args[0]) {
		start = args[0]
	}
	for i, arg := range args {
		switch rest := args[i+1:]; {
		case listed("-name -iname", arg) && len(rest) > 0 && (i == 0 || !listed("! -not", args[i-1])):
			found = append(found, start+"/"+rest[0])
		case arg == "-prune":
			found = nil
		case arg == "-delete":
			s.touch(Write, s.dir, orAnyIn(start, found)...)
		case listed("-exec -execdir -ok", arg):
			if end := slices.IndexFunc(rest, func(word string) bool { return word == ";" || word == "+" }); end > 0 {
				s.call(withItems(rest[:end], "{}", orAnyIn(start, found)), "")
			}
		}
	}
}

func orAnyIn(dir string, found []string) []string {
	if len(found) == 0 {
		return []string{dir + "/" + unknown}
	}
	return found
}
