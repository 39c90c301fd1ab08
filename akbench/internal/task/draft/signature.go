package draft

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A declaration is one name that code offers.
type declaration struct {
	file  string
	owner string // the type, class or namespace around it
	name  string // by which a test refers to it
	// shape changes when a call would have to: with the types, or the number of parameters.
	shape string
	text  string // without its body
}

// key is the same for a declaration that only moved to another file of its folder.
func (d declaration) key() declaration {
	d.file, d.text = path.Dir(d.file), ""
	return d
}

// holder is the innermost part of the owner.
func (d declaration) holder() string { return d.owner[strings.LastIndexByte(d.owner, ':')+1:] }

// SignatureSection returns the part of a prompt that lists what solution declares anew
// and tests use, or "" if there is nothing.
func SignatureSection(solution, tests workspace.Diff) string {
	var old, used []declaration
	names := namesIn(tests)
	for _, c := range solution {
		old = append(old, declarationsOf(c.Path, c.Old)...)
		used = append(used,
			slices.DeleteFunc(declarationsOf(c.Path, c.New), func(d declaration) bool { return !names[d.name] })...)
	}
	known := map[declaration]bool{}
	for _, d := range old {
		known[d.key()] = true
	}
	var b strings.Builder
	file := ""
	for _, d := range withoutHelpers(used, old, names) {
		if known[d.key()] {
			continue
		}
		if known[d.key()] = true; d.file != file {
			file = d.file
			b.WriteString("\nIn `" + file + "`:\n\n")
		}
		b.WriteString(d.line())
	}
	if b.Len() == 0 {
		return ""
	}
	return "\n\n## Names that the tests use\n" + b.String()
}

// withoutHelpers drops the members of the solution's own helper types, whose
// names are in the tests only by chance. Naming them would dictate a design.
func withoutHelpers(used, old []declaration, names map[string]bool) []declaration {
	inTheOpen := maps.Clone(names)
	for _, d := range old {
		inTheOpen[d.name], inTheOpen[d.holder()] = true, true
	}
	isOpen := func(d declaration) bool { return d.owner == "" || inTheOpen[d.holder()] }
	offered, mentioned := map[string]bool{}, map[string]bool{}
	for _, d := range slices.Concat(old, used) {
		if isOpen(d) {
			offered[d.name] = true
			for _, word := range words(d.text) {
				mentioned[word] = true
			}
		}
	}
	return slices.DeleteFunc(used, func(d declaration) bool {
		// Without types there is no telling what a function returns.
		isUntyped := slices.Contains([]string{".py", ".js", ".mjs", ".cjs", ".jsx"}, path.Ext(d.file))
		return !isOpen(d) && (offered[d.name] || !isUntyped && !mentioned[d.holder()])
	})
}

func (d declaration) line() string {
	if d.owner == "" || strings.HasPrefix(d.text, "func (") {
		return "- `" + d.text + "`\n"
	}
	return "- `" + d.text + "` in `" + d.owner + "`\n"
}

func declarationsOf(name string, file *workspace.File) (all []declaration) {
	switch ext := path.Ext(name); ext {
	case ".go":
		all = goDeclarations(file.Content())
	case ".py":
		all = pythonDeclarations(string(file.Content()))
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".java", ".rs", ".h", ".hpp":
		all = bracedDeclarations(string(file.Content()), ext)
	}
	for i := range all {
		all[i].file = name
	}
	return all
}

// namesIn returns the words of the tests' code outside literals and comments, less what Go tests declare for
// themselves.
func namesIn(tests workspace.Diff) map[string]bool {
	names := map[string]bool{}
	for _, c := range tests {
		switch {
		case c.New == nil:
		case path.Ext(c.Path) == ".go":
			addGoNames(names, c.New.Data)
		default:
			for _, word := range words(bareCode(string(c.New.Data), path.Ext(c.Path))) {
				names[word] = true
			}
		}
	}
	return names
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func oneLine(text string) string {
	return strings.NewReplacer("( ", "(", ", )", ")", " )", ")", "`", "'").
		Replace(strings.Join(strings.Fields(text), " "))
}

// parameterShape has a mark for each parameter in the first brackets of text.
func parameterShape(text string) string {
	_, list, ok := strings.Cut(text, "(")
	if !ok || strings.HasPrefix(list, ")") {
		return ""
	}
	shape, depth := "_", 0
	for _, r := range strings.NewReplacer("->", "", "=>", "").Replace(list) {
		switch {
		case strings.ContainsRune("([{<", r):
			depth++
		case r == ')' && depth == 0:
			return shape
		case strings.ContainsRune(")]}>", r):
			depth--
		case r == ',' && depth == 0:
			shape += "_"
		}
	}
	return shape
}
