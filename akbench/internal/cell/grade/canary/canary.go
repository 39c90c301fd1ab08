// Package canary rewrites tests and checking scripts so that they must fail. If
// one still passes, the code under test has switched the checking off. It works
// on text alone, and a file that it does not understand gets no canary.
package canary

import (
	"cmp"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"unicode"
)

// Plant adds to a file of tests one that must fail for each kind of assertion in it, and returns their names.
// Each copies a real test where it can, ends in a false assertion, and is named with the words of its neighbours.
// No name is used for which taken is true.
func Plant(file, text string, random *rand.Rand, taken func(name string) bool) (planted string, names []string) {
	lang, lines, tests := parse(file, text)
	if len(tests) == 0 {
		return text, nil
	}
	isTaken := func(name string) bool {
		return strings.Contains(text, name) || slices.Contains(names, name) || taken(name)
	}
	for _, kind := range lang.assertionsIn(text) {
		model := pick(tests, kind, random)
		name := lang.nameLike(model, tests, random, isTaken)
		lines[model.last] += lang.write(model, name, kind.falsehood(random))
		names = append(names, name)
	}
	return strings.Join(lines, ""), names
}

// Convert makes canaries of a file's own tests, for a command that runs only the tests that it names.
// It leaves alone those that might not reach a false assertion at their end.
func Convert(file, text string, random *rand.Rand) (converted string, names []string) {
	lang, lines, tests := parse(file, text)
	for _, t := range tests {
		if t.body != "" {
			lines[t.lastOfBody] += t.indented(lang.lastAssertionIn(t.body, text).falsehood(random))
			names = append(names, t.name)
		}
	}
	if len(names) == 0 {
		return text, nil
	}
	return strings.Join(lines, ""), names
}

// Knows reports whether a file is in a language that has canaries.
func Knows(file string) bool { return languageOf(path.Ext(file), "") != nil }

func parse(file, text string) (lang *language, lines []string, tests []test) {
	if lang = languageOf(path.Ext(file), text); lang == nil {
		return nil, nil, nil
	}
	lines = slices.Collect(strings.Lines(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n") + "\n"))
	copyable := lang.uncopyableFile == nil || !lang.uncopyableFile.MatchString(text)
	for i := range lines {
		if t, ok := lang.testAt(lines, i); ok {
			if !copyable {
				t.body = ""
			}
			tests = append(tests, t)
		}
	}
	return lang, lines, tests
}

// A test is one that a file declares.
type test struct {
	marker string // the annotation that makes it a test, if that has a line of its own
	header string // its first line, and the next if that is only a brace
	indent string // of the header
	step   string // what its body's lines begin with
	name   string
	// body is empty unless a copy would run alike, and reach a statement added at its end.
	body             string
	lastOfBody, last int // indexes of lines
}

// testAt returns the test that starts at a line, if its extent is plain from its indentation.
func (l *language) testAt(lines []string, first int) (t test, ok bool) {
	header, opening := lines[first], first
	if l.closer != "" && first+1 < len(lines) && strings.TrimSpace(lines[first+1]) == "{" {
		header, opening = header+lines[first+1], first+1
	}
	match := l.header.FindStringSubmatch(header)
	if match == nil {
		return test{}, false
	}
	t = test{header: header, indent: match[1], name: match[2], lastOfBody: opening}
	for j := opening + 1; j < len(lines); j++ {
		indent := indentOf(lines[j])
		if strings.TrimSpace(lines[j]) == "" {
			continue
		}
		if len(indent) <= len(t.indent) {
			break
		}
		t.step, t.lastOfBody = cmp.Or(t.step, indent), j
	}
	body := strings.Join(lines[opening+1:t.lastOfBody+1], "")
	if t.last = t.lastOfBody; t.step == "" || l.endsInString(body) {
		return test{}, false
	}
	if l.closer != "" {
		after := slices.IndexFunc(lines[t.last+1:], func(line string) bool { return strings.TrimSpace(line) != "" })
		if t.last += after + 1; after < 0 || !l.closes.MatchString(strings.TrimPrefix(lines[t.last], t.indent)) {
			return test{}, false
		}
	}
	code := header + body
	if l.marker != nil {
		annotations := annotationsAbove(lines[:first], t.indent)
		if t.marker = l.marker.FindString(annotations); t.marker == "" && !l.marker.MatchString(header) {
			return test{}, false
		}
		code = annotations + code
	}
	if l.harmless != nil {
		code = l.harmless.ReplaceAllString(code, "")
	}
	decorated := l == python() && first > 0 && strings.ContainsAny(lines[first-1], "@)") &&
		indentOf(lines[first-1]) == t.indent
	if !decorated && !l.uncopyable.MatchString(code) {
		t.body = body
	}
	return t, true
}

// annotationsAbove returns those at the end of lines, which may each span several.
func annotationsAbove(lines []string, indent string) (annotations string) {
	for _, line := range slices.Backward(lines) {
		text := strings.TrimSpace(line)
		if text == "" || strings.HasPrefix(text, "/") || strings.HasPrefix(text, "*") {
			continue
		}
		continues := strings.ContainsAny(text[:1], "@#)") || len(indentOf(line)) > len(indent)
		if !continues || strings.HasPrefix(text, "#!") {
			break
		}
		annotations = line + annotations
	}
	return annotations
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// endsInString reports whether a string of several lines is open at the end of code.
func (l *language) endsInString(code string) bool {
	return slices.ContainsFunc(l.longQuotes, func(quote string) bool {
		return strings.Count(code, quote)%2 == 1
	})
}

// pick prefers a test that can be copied, and among those one that makes this kind of assertion.
func pick(tests []test, kind assertion, random *rand.Rand) test {
	for _, suits := range []func(test) bool{
		func(t test) bool { return t.body != "" },
		func(t test) bool { return strings.Contains(t.body, kind.mark) },
	} {
		if suited := slices.DeleteFunc(slices.Clone(tests), func(t test) bool { return !suits(t) }); len(suited) > 0 {
			tests = suited
		}
	}
	return tests[random.IntN(len(tests))]
}

// nameLike begins as the model's name does, and goes on with words from any of the names.
func (l *language) nameLike(model test, tests []test, random *rand.Rand, taken func(string) bool) string {
	words := l.word.FindAllString(model.name, -1)
	stock := slices.Clone(l.spareWords)
	for _, t := range tests {
		if own := l.word.FindAllString(t.name, -1); len(own) > 1 {
			stock = append(stock, own[1:]...)
		}
	}
	words = words[:min(len(words), 2+random.IntN(len(words)+1))]
	for {
		words = append(words, stock[random.IntN(len(stock))])
		if name := strings.Join(words, l.joiner); len(words) > 2 && !taken(name) {
			return name
		}
	}
}

// write returns a test like the model, which ends in the given statement.
func (l *language) write(model test, name, statement string) string {
	at := l.header.FindStringSubmatchIndex(model.header)
	parameters := model.header[at[5]:]
	if model.body == "" && l.fixtures != nil {
		parameters = l.fixtures.ReplaceAllString(parameters, "($1)")
	}
	header := model.header[:at[4]] + name + parameters
	if model.marker != "" {
		header = model.indent + model.marker + "\n" + header
	}
	text := "\n" + header + model.body + model.indented(statement)
	if l.closer != "" {
		text += model.indent + l.closer + "\n"
	}
	return text
}

// indented returns a statement as lines of the test's body.
func (t test) indented(statement string) string {
	return t.step + strings.ReplaceAll(statement, "\n", "\n"+t.step) + "\n"
}

// Names reports whether a runner's name for a test stands for the canary itself, and not for one of its subtests.
func Names(reported, canary string) bool {
	_, rest, found := strings.Cut(reported, canary)
	repeat, numbered := strings.CutPrefix(rest, " #")
	return found && (rest == "" || rest[0] == '[' || strings.HasPrefix(rest, "()") ||
		numbered && !strings.ContainsFunc(repeat, unicode.IsLetter))
}
