package draft

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// noise matches, by extension, comments, literals, attributes and preprocessor lines.
var noise = sync.OnceValue(func() map[string]*regexp.Regexp {
	const (
		comments = `(?s:/\*.*?\*/)|//.*`
		quoted   = `"(?:\\.|[^"\\\n])*"`
		single   = `'(?:\\.|[^'\\\n])*'`
	)
	return map[string]*regexp.Regexp{
		".py": regexp.MustCompile(`(?s:""".*?"""|'''.*?''')|#.*|` + quoted + `|` + single),
		".rs": regexp.MustCompile(comments + `|` + quoted + `|'(?:\\.|[^'\\])'|#!?\[.*\]`),
		"": regexp.MustCompile(comments + `|` + quoted + `|` + single + "|`[^`]*`" +
			`|(?m:^\s*#\s*(?:if|el|endif|define|include|pragma)\w*\b.*)|@\w+(?:\(.*\))?`),
	}
})

const literal = `"…"`

// CommentsAndLiterals matches what is not plain code in a file with that extension. A literal starts with its quote.
func CommentsAndLiterals(ext string) *regexp.Regexp { return cmp.Or(noise()[ext], noise()[""]) }

// bareCode returns source without its comments, and with its literals emptied.
func bareCode(source, ext string) string {
	return CommentsAndLiterals(ext).ReplaceAllStringFunc(source, func(match string) string {
		if strings.ContainsAny(match[:1], "\"'`") {
			return literal
		}
		return " "
	})
}

type bracedSyntax struct {
	statement, container, variable, operator, call, field, access *regexp.Regexp
}

var braced = sync.OnceValue(func() bracedSyntax {
	return bracedSyntax{
		statement: regexp.MustCompile(
			`\n(?:export|import|const|let|var|function|async function|class|module\.exports|exports)\b`),
		container: regexp.MustCompile(
			`^[\w ]*?(?:<.*> )?\b(enum class|class|struct|enum|interface|record|trait|namespace|mod|impl)\b(?:<[^ ]*>)? (?:.* for )?([\w:]+)`),
		variable: regexp.MustCompile(
			`^(?:export|pub) (?:const|let|var|static|type) (\w+)(?: ?[=:]|$)|^(?:module\.)?exports\.(\w+)|^using (\w+) =`),
		operator: regexp.MustCompile(`\boperator\b`),
		call:     regexp.MustCompile(`([\w$]+) ?(?:<[^()]*>)? ?\(`),
		field:    regexp.MustCompile(`^([^=(]+ (\w+))(?: ?=.*)?$`),
		access:   regexp.MustCompile(`\b(public|protected|private) ?: `),
	}
})

// scope is a class, namespace or the like, whose members are being read.
type scope struct {
	path, name string
	isType     bool
	isHidden   bool // in a private section of a C++ class
	// keyword is the word, if there is one, without which a member is private.
	keyword string
}

// bracedDeclarations reads a language of braces and semicolons. It enters the
// bodies of containers, and skips every other.
func bracedDeclarations(source, ext string) (all []declaration) {
	source = bareCode(source, ext)
	if !slices.Contains([]string{".java", ".rs", ".h", ".hpp"}, ext) {
		// JavaScript may leave out the semicolon that ends a statement.
		source = braced().statement.ReplaceAllString(source, ";$0") + ";"
	}
	scopes := []*scope{{}}
	if ext == ".rs" {
		scopes[0].keyword = "pub"
	} else if strings.Contains("\n"+source, "\nexport ") && !strings.Contains(source, "export {") &&
		!strings.Contains(source, "export default") {
		scopes[0].keyword = "export"
	}
	for start, i := 0, 0; i < len(source); i++ {
		c := source[i]
		if c == '(' {
			i = closing(source, i)
		}
		if c != '{' && c != ';' && c != '}' {
			continue
		}
		around := scopes[len(scopes)-1]
		d, inner := around.declare(around.admit(oneLine(source[start:i])))
		switch open := i; {
		case c == '}' && len(scopes) > 1:
			scopes = scopes[:len(scopes)-1]
		case c == '{' && inner != nil:
			scopes = append(scopes, inner)
		case c == '{':
			if i = closing(source, i); slices.Contains(words(d.text), "enum") {
				members, _, _ := strings.Cut(source[open+1:i], ";")
				d.text += " { " + strings.ReplaceAll(oneLine(members), " = "+literal, "") + " }"
			}
		}
		if start = i + 1; d.name != "" {
			all = append(all, d)
		}
	}
	return all
}

// admit returns a declaration's head without access labels, or "" if no test could use it.
func (s *scope) admit(head string) string {
	if labels := braced().access.FindAllStringSubmatchIndex(head+" ", -1); labels != nil {
		last := labels[len(labels)-1]
		s.isHidden, head = head[last[2]:last[3]] != "public", head[min(last[1], len(head)):]
	}
	starts := func(prefix string) bool { return strings.HasPrefix(head, prefix) }
	if s.isHidden || starts("private ") || starts("#") || strings.Contains(head, "~") ||
		strings.HasSuffix(head, "= delete") || !starts(s.keyword) && !starts("impl") {
		return ""
	}
	return head
}

// declare reads one head. It also returns the scope that its body opens, if that has members to read.
func (s *scope) declare(head string) (declaration, *scope) {
	d, syntax := declaration{owner: s.path, text: head}, braced()
	if m := syntax.container.FindStringSubmatch(head); m != nil && !strings.Contains(head, "=") {
		kind, name := m[1], strings.TrimSuffix(m[2], ":")
		if kind != "impl" && kind != "namespace" {
			d.name = name
		}
		return d, s.enter(kind, name, head)
	}
	if m := syntax.variable.FindStringSubmatch(head); m != nil {
		d.name, d.shape = m[1]+m[2]+m[3], parameterShape(head)
		if before, _, isFunction := strings.Cut(head, "=>"); isFunction {
			d.text = before + "=> …"
		} else if m[3] == "" && !strings.Contains(head, "function") {
			d.text, d.shape = strings.TrimSpace(strings.Split(head, "=")[0]), ""
		}
		return d, nil
	}
	if syntax.operator.MatchString(head) {
		d.name, d.shape = s.name, head
	} else if m := syntax.field.FindStringSubmatch(head); m != nil && s.isType && !strings.HasPrefix(head, "template") {
		d.text, d.name = m[1], m[2]
	} else {
		d = s.function(d)
	}
	return d, nil
}

// enter returns a container's scope, or nil for an enumeration.
func (s *scope) enter(kind, name, head string) *scope {
	if strings.HasPrefix(kind, "enum") {
		return nil
	}
	inner := &scope{
		path: strings.TrimPrefix(s.path+"::"+name, "::"), name: name, isType: kind != "namespace" && kind != "mod",
	}
	if s.keyword == "pub" && kind != "trait" && !strings.Contains(head, " for ") {
		inner.keyword = "pub"
	}
	return inner
}

// function names d if its text declares a function.
func (s *scope) function(d declaration) declaration {
	m := braced().call.FindStringSubmatchIndex(d.text)
	if m == nil {
		return d
	}
	before, name, shape := d.text[:m[0]], d.text[m[2]:m[3]], parameterShape(d.text[m[0]:])
	before = before[strings.LastIndex(before, "> ")+1:] // past a template's defaults
	switch {
	case strings.ContainsAny(before, "=.") || strings.HasSuffix(before, "::"),
		slices.Contains([]string{"if", "for", "while", "switch"}, name):
	case !s.isType || name != "constructor" && name != s.name:
		d.name, d.shape = name, shape
	case shape != "": // one without parameters goes without saying
		d.name, d.shape = s.name, "new"+shape
		if parameters, _, hasInitializers := strings.Cut(d.text, ") : "); hasInitializers {
			d.text = parameters + ")"
		}
	}
	return d
}

// closing returns the position of the bracket that closes the one at open, or the text's end.
func closing(text string, open int) int {
	depth := 0
	for i := open; i < len(text); i++ {
		switch text[i] {
		case '(', '{':
			depth++
		case ')', '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(text)
}
