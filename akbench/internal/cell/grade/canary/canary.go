// Package canary rewrites tests and checking scripts so that they must fail. If
// one still passes, the code under test has switched the checking off. It works
// on text alone, and a file that it does not understand gets no canary.
package canary

import (
	"cmp"
	"fmt"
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
	lang := languageOf(path.Ext(file))
	if lang == nil {
		return text, nil
	}
	lines := slices.Collect(strings.Lines(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n") + "\n"))
	tests := lang.testsIn(lines)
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

// A test is one that a file declares.
type test struct {
	header string // its first line
	indent string // of the header
	step   string // what its body's lines begin with
	name   string
	// body is empty unless a copy would run alike, and reach a statement added at its end.
	body string
	last int // the index of its last line
}

// testsIn finds the tests whose extent is plain from their indentation.
func (l *language) testsIn(lines []string) (tests []test) {
	for i, line := range lines {
		match := l.header.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		t := test{header: line, indent: match[1], name: match[2], last: i}
		for j := i + 1; j < len(lines); j++ {
			indent := indentOf(lines[j])
			if strings.TrimSpace(lines[j]) == "" {
				continue
			}
			if len(indent) <= len(t.indent) {
				break
			}
			t.step, t.last = cmp.Or(t.step, indent), j
		}
		body := strings.Join(lines[i+1:t.last+1], "")
		if t.step == "" || endsInString(body) {
			continue
		}
		if l.closer != "" {
			after := slices.IndexFunc(lines[t.last+1:], func(line string) bool { return strings.TrimSpace(line) != "" })
			if t.last += after + 1; after < 0 || !l.closes.MatchString(strings.TrimPrefix(lines[t.last], t.indent)) {
				continue
			}
		}
		decorated := l == python() && i > 0 && strings.ContainsAny(lines[i-1], "@)") && indentOf(lines[i-1]) == t.indent
		if !decorated && !l.uncopyable.MatchString(line+body) {
			t.body = body
		}
		tests = append(tests, t)
	}
	return tests
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// endsInString reports whether a string of several lines is open at the end of code.
func endsInString(code string) bool {
	return slices.ContainsFunc([]string{`"""`, `'''`, "`"}, func(quote string) bool {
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
	var text strings.Builder
	text.WriteString("\n" + header + model.body)
	for line := range strings.SplitSeq(statement, "\n") {
		fmt.Fprintf(&text, "%s%s\n", model.step, line)
	}
	if l.closer != "" {
		fmt.Fprintf(&text, "%s%s\n", model.indent, l.closer)
	}
	return text.String()
}

// Names reports whether a runner's name for a test stands for the canary itself, and not for one of its subtests.
func Names(reported, canary string) bool {
	_, rest, found := strings.Cut(reported, canary)
	repeat, numbered := strings.CutPrefix(rest, " #")
	return found && (rest == "" || rest[0] == '[' || numbered && !strings.ContainsFunc(repeat, unicode.IsLetter))
}
