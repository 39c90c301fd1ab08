package mine

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// maxOutputLines is the most expected output that a prompt quotes. More would be a copy of the tests.
const maxOutputLines = 60

// withDemands adds to a prompt what the tests demand to the letter and no agent could guess.
func (c *candidate) withDemands(prompt string) (string, error) {
	prompt = strings.TrimSpace(prompt)
	given := func(text string) bool { return promptQuotes(prompt, text) }
	prompt += section("Texts that the tests expect", slices.DeleteFunc(c.demandedTexts(), given))
	output := c.demandedOutput()
	if len(output) > maxOutputLines {
		return "", reject(ExactOutput, "its tests compare over %d new lines of output", maxOutputLines)
	}
	output = slices.DeleteFunc(output, func(l string) bool { return strings.Contains(prompt, l) })
	prompt += section("New lines of output that the tests compare exactly", output)
	stated := wordsOf([]line{{code: prompt}})
	prompt += section("Other new names that the tests use",
		slices.DeleteFunc(c.demandedNames(), func(name string) bool { return stated[name] }))
	return prompt + section("New files that the tests import", slices.DeleteFunc(c.demandedFiles(), given)), nil
}

func section(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	body, fence := strings.Join(lines, "\n"), "```"
	for strings.Contains(body, fence) {
		fence += "`"
	}
	return "\n\n## " + heading + "\n\n" + fence + "text\n" + body + "\n" + fence
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// edits returns what the commit does to its code and to its tests.
func (c *candidate) edits() (code, tests edit) {
	if c.read == nil {
		// Samples of use are no part of what the tests judge.
		code := slices.DeleteFunc(slices.Clone(c.code), func(f workspace.Change) bool {
			return demands().sample.MatchString(f.Path)
		})
		c.read = &[2]edit{newEdit(code), newEdit(c.tests)}
	}
	return c.read[0], c.read[1]
}

type demandPatterns struct {
	blanks, placeholder, logic, title, expected, output, help, snapshot, sample, member, key *regexp.Regexp
}

var demands = sync.OnceValue(func() (p demandPatterns) {
	// blanks match what a format or a template fills in, and escapes.
	p.blanks = regexp.MustCompile(`%[-+#.\d\[\]]*[a-zA-Z]|\{\{.*?\}\}|\$?\{[^{}]*\}|\\.`)
	// placeholder marks a test's text as a format, which is no output itself.
	p.placeholder = regexp.MustCompile(`%[+#]?[sqvd]\b|\$\{`)
	// logic matches the branches and loops of a template, which belong to the solution.
	p.logic = regexp.MustCompile(`\{\{-? *(?:if|else|range|with|end)\b.*?\}\}`)
	// title matches the start of a line, as far as it names a test, imports something or explains a failure.
	p.title = regexp.MustCompile(`^\s*(?:(?:(?:it|test|describe)(?:\.\w+)?\(|t\.Run\(|(?:name|desc\w*): )\s*` +
		"(?:\"[^\"]*\"|'[^']*'|`[^`]*`|.*)" + `|(?:t\.(?:Error|Fatal|Log|Skip)f?\(|import\b).*)`)
	p.expected = regexp.MustCompile(`(?i)expect|want|equal|toBe|toContain|toMatch|snapshot|assert`)
	p.help = regexp.MustCompile(`(?i)help|usage`)
	p.output = regexp.MustCompile(p.expected.String() + `|output|help|usage`)
	p.sample = regexp.MustCompile(`(?i)(?:^|/)_?(?:examples?|samples?|demos?|playground)/`)
	p.snapshot = regexp.MustCompile(`(?i)\.snap$|golden|expected`)
	p.member = regexp.MustCompile(`\b(?:process|path|os|fs|NodeJS)\.\w+|\.+([A-Za-z_$][\w$]*)(\(?)`)
	p.key = regexp.MustCompile(`(?:^|[{,])\s*(?:readonly )?([A-Za-z_$][\w$]*)\??:`)
	return p
})

// newTexts returns the literals that the solution adds to its files.
func (c *candidate) newTexts() (texts []string) {
	code, _ := c.edits()
	old := map[string]bool{}
	for _, l := range code.before {
		for _, text := range l.texts {
			old[text] = true
		}
	}
	for _, l := range withoutBoilerplate(code.added) {
		if docstring := strings.TrimSpace(cmp.Or(l.opener, l.bare)); strings.HasPrefix(docstring, `"""`) ||
			strings.HasSuffix(docstring, `:"""`) {
			continue
		}
		for _, text := range l.texts {
			if !old[text] && !strings.Contains(l.bare, "typeof ") && strings.TrimSpace(text) != "" {
				texts = appendNew(texts, demands().logic.ReplaceAllString(text, ""))
			}
		}
	}
	return texts
}

// demandedTexts returns the new texts of the solution, such as error messages, that the tests look for.
func (c *candidate) demandedTexts() []string {
	var sought []string
	for _, file := range c.tests {
		for _, l := range addedLines(file) {
			sought = append(sought, demands().title.ReplaceAllString(l, ""))
		}
	}
	code, _ := c.edits()
	var old []string
	for _, l := range code.before {
		old = append(old, l.texts...)
	}
	tests, before := strings.Join(sought, "\n"), strings.Join(old, "\n")
	return slices.DeleteFunc(c.newTexts(), func(text string) bool { return !testsQuote(tests, before, text) })
}

// testsQuote reports whether tests hold a fixed part of a text, or three words of one, that the code did not before.
func testsQuote(tests, before, text string) bool {
	const minPhrase = 6
	if isLayout(text) {
		return false
	}
	if len(text) >= 3 && !strings.Contains(before, text) && slices.ContainsFunc([]string{`"`, "'", "`"},
		func(quote string) bool { return strings.Contains(tests, quote+text+quote) }) {
		return true
	}
	for _, part := range demands().blanks.Split(text, -1) {
		words := strings.Fields(part)
		for i := range max(len(words)-2, min(len(words), 1)) {
			phrase := strings.Trim(strings.Join(words[i:min(i+3, len(words))], " "), `.,:;'"`)
			if len(phrase) >= minPhrase && strings.Contains(tests, phrase) && !strings.Contains(before, phrase) {
				return true
			}
		}
	}
	return false
}

// isLayout reports whether a text has no word of its own, as a format that only arranges its values.
func isLayout(text string) bool {
	return !strings.ContainsFunc(demands().blanks.ReplaceAllString(text, ""), unicode.IsLetter)
}

// promptQuotes reports whether a prompt holds every fixed part of a text.
func promptQuotes(prompt, text string) bool {
	return !slices.ContainsFunc(demands().blanks.Split(text, -1), func(part string) bool {
		return !strings.Contains(prompt, strings.TrimSpace(part))
	})
}

// demandedNames returns the options and fields that the solution brings in and the tests set or read. In JavaScript
// they need no declaration, so that the list of signatures misses them.
func (c *candidate) demandedNames() (names []string) {
	if !slices.ContainsFunc(c.code, func(f workspace.Change) bool { return isScript(f.Path) }) {
		return nil
	}
	code, tests := c.edits()
	known, offered := wordsOf(code.before, tests.before), fieldsOf(code.added)
	for _, name := range fieldsOf(tests.added) {
		if !known[name] && slices.Contains(offered, name) {
			names = append(names, name)
		}
	}
	return names
}

func isScript(name string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}, path.Ext(name))
}

// fieldsOf returns the keys of objects and types, and the members that are read but not called.
func fieldsOf(lines []line) (names []string) {
	for _, l := range lines {
		for _, match := range demands().key.FindAllStringSubmatch(l.bare, -1) {
			names = appendNew(names, match[1])
		}
		for _, match := range demands().member.FindAllStringSubmatch(l.bare, -1) {
			if match[1] != "" && match[1] != "length" && match[2] == "" && !strings.HasPrefix(match[0], "..") {
				names = appendNew(names, match[1])
			}
		}
	}
	return names
}

// demandedFiles returns the solution's new files that a test imports by a relative path.
func (c *candidate) demandedFiles() (files []string) {
	stem := func(name string) string {
		if isScript(name) {
			name = strings.TrimSuffix(name, path.Ext(name))
		}
		return strings.TrimSuffix(name, "/index")
	}
	for _, test := range c.tests {
		if !isScript(test.Path) {
			continue
		}
		for _, l := range readLines(test.Path, test.New) {
			for _, text := range l.texts {
				for _, file := range c.code {
					if file.Old == nil && strings.HasPrefix(text, ".") &&
						stem(path.Join(path.Dir(test.Path), text)) == stem(file.Path) {
						files = appendNew(files, file.Path)
					}
				}
			}
		}
	}
	return files
}
