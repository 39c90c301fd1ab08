package canary

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Script is a checking script in two forms that cannot exit with status 0 by themselves.
type Script struct {
	// Failing makes all its checks, and then fails.
	Failing string
	// Stub fails at once. It shows whether the script's status is the command's.
	Stub string
}

// A dialect is how the scripts of one language end.
type dialect struct {
	exit        *regexp.Regexp
	failingExit string         // replaces exit, and still evaluates its argument
	otherExit   *regexp.Regexp // a way to end that is not replaced, so that the script is left alone
	first, last string         // statements that fail a script which runs to its end
}

var dialects = sync.OnceValue(func() map[string]dialect {
	return map[string]dialect{
		"python": {
			exit:        regexp.MustCompile(`[\w.]*\b(_?exit|quit|SystemExit) *\(`),
			failingExit: `(lambda *_: __import__("sys").exit(1))(`,
			otherExit:   regexp.MustCompile(`raise SystemExit *($|[^( ])|\bexec[lv]|\.main\(|\bexit as\b`),
			last:        "raise SystemExit(1)",
		},
		"node": {
			exit:        regexp.MustCompile(`\bexit *\(`),
			failingExit: "exit(1, ",
			otherExit:   regexp.MustCompile(`reallyExit|\bexit( as\b|:)|['"]exit['"]|process\.exit[^(C]`),
			first:       "process.on('beforeExit', () => process.exit(1));",
		},
		"sh": {
			exit:        regexp.MustCompile(`\bexit\b`),
			failingExit: "exit 1; :",
			otherExit:   regexp.MustCompile(`\bexec\b`),
			last:        "exit 1",
		},
	}
})

// interpreters maps extensions and the names of programs to dialects.
var interpreters = map[string]string{
	".py": "python", ".js": "node", ".mjs": "node", ".cjs": "node", ".sh": "sh", ".bash": "sh",
	"python": "python", "node": "node", "sh": "sh", "bash": "sh", "dash": "sh", "zsh": "sh",
}

func dialectOfProgram(program string) string {
	return interpreters[strings.TrimRight(path.Base(program), "0123456789.")]
}

// OfFile returns the failing forms of a script or a program's source, if it is one that ends in a check.
func OfFile(file, text string) (Script, bool) {
	name := interpreters[path.Ext(file)]
	text = strings.TrimPrefix(text, "\ufeff")
	if main, compiled := mainFunctions()[path.Ext(file)]; compiled {
		return main.failingForms(text)
	}
	if !strings.HasPrefix(text, "#!") {
		return failingForms(name, "", text)
	}
	shebang, text, _ := strings.Cut(text, "\n")
	for word := range strings.FieldsSeq(shebang) {
		name = cmp.Or(name, dialectOfProgram(word))
	}
	return failingForms(name, shebang, text)
}

// OfCommand does the same for a command whose last argument is its script, as after "python -c" or "node -e".
func OfCommand(command []string) (Script, bool) {
	if len(command) < 3 || !slices.Contains([]string{"-c", "-ec", "-e", "--eval"}, command[len(command)-2]) {
		return Script{}, false
	}
	return failingForms(dialectOfProgram(command[0]), "", command[len(command)-1])
}

func failingForms(dialectName, shebang, text string) (Script, bool) {
	d, known := dialects()[dialectName]
	if !known || d.otherExit.MatchString(text) || !endsInCheck(text) {
		return Script{}, false
	}
	around := func(body string) string { return strings.Join([]string{shebang, d.first, body, d.last, ""}, "\n") }
	return Script{Failing: around(d.exit.ReplaceAllLiteralString(text, d.failingExit)), Stub: around("")}, true
}

var (
	check = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(assert(_eq|_ne)?|throw|panic)\b|\braise (\w*Error|Exception|SystemExit\(f?["'])|` +
			`([eE]xit|exitCode|\breturn)\b.*\b[1-9]\b|^(test|\[\[?) `)
	})
	// idle statements run none of the code under test.
	idle = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`^(#.*|//.*|[)}\]]*|fi|done|else:?|if __name__ .*:|echo [^$]*|` +
				`(printf?|puts|println!|fmt\.Println|console\.log)\([^()]*\)|` +
				`(return|(sys\.|process\.)?exit)[ (]*0?\)?)$`)
	})
	bareCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:await |(?:sys\.exit|process\.exit|exit|raise SystemExit)\()?(\w+)\(\)\)?$`)
	})
)

// endsInCheck reports whether an exit before the script's end would skip a check. If it ends
// by running the program, say, then that may rightly exit.
func endsInCheck(text string) bool {
	statements := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == ';' })
	for _, statement := range slices.Backward(statements) {
		statement = strings.TrimSpace(statement)
		call := bareCall().FindStringSubmatch(statement)
		isOwn := call != nil &&
			(strings.Contains(text, "def "+call[1]+"(") || strings.Contains(text, "function "+call[1]+"("))
		if !isOwn && !idle().MatchString(statement) {
			return check().MatchString(statement)
		}
	}
	return false
}
