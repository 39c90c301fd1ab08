package match

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Compile returns a pattern as it is applied: in any letter case, with ^ and $ at each line.
func Compile(pattern string) (*regexp.Regexp, error) { return regexp.Compile("(?im)" + pattern) }

// findPattern returns the places of pattern in folded text. One that is invalid has none.
func findPattern(text, pattern string) [][]int {
	if !mayMatch(text, pattern) {
		return nil
	}
	compiled, err := Compile(pattern)
	if err != nil {
		return nil
	}
	return compiled.FindAllStringIndex(text, -1)
}

// mayMatch reports whether text has the plain words that pattern requires. Even parsing a regular
// expression takes longer than all the rest of matching, so this only skims it, and says yes if in doubt.
func mayMatch(text, pattern string) bool {
	if strings.Contains(pattern, `\Q`) || strings.Contains(pattern, "[:") {
		return true
	}
	ok, _ := skimChoice(text, pattern)
	return ok
}

// skimChoice reads alternatives up to the ) that closes them, and returns what follows it.
func skimChoice(text, pattern string) (ok bool, rest string) {
	possible := true // the present alternative
	for rest = pattern; rest != ""; {
		found := true
		switch c := rest[0]; {
		case c == ')':
			return ok || possible, rest[1:]
		case c == '|':
			ok, possible, rest = ok || possible, true, rest[1:]
			continue
		case c == '(':
			found, rest = skimChoice(text, skipGroupName(rest[1:]))
		case isPlain(c):
			length := plainLength(rest)
			found, rest = strings.Contains(text, strings.ToLower(rest[:length])), rest[length:]
		default:
			rest = skipSyntax(rest)
		}
		possible = possible && (found || mayBeOptional(rest))
	}
	return ok || possible, ""
}

func isPlain(c byte) bool { return isLower(c) || 'A' <= c && c <= 'Z' || isDigit(c) || c == ' ' }

func isArgument(r rune) bool { return r < utf8.RuneSelf && isPlain(byte(r)) || r == '_' }

// plainLength leaves the last character of a run for a turn of its own, if a repetition applies to it.
func plainLength(pattern string) int {
	length := 1
	for length < len(pattern) && isPlain(pattern[length]) && !mayBeOptional(pattern[length+1:]) {
		length++
	}
	return length
}

// mayBeOptional reports whether what stands before rest need not occur. Flags can part it from its repetition.
func mayBeOptional(rest string) bool {
	return hasAnyPrefix(rest, "?", "*", "{") || strings.HasPrefix(rest, "(?") && !strings.HasPrefix(rest, "(?:") ||
		strings.HasPrefix(rest, "+(?")
}

// skipGroupName passes the flags or the name that follow a (.
func skipGroupName(pattern string) string {
	end := strings.IndexAny(pattern, ":>)")
	switch {
	case !strings.HasPrefix(pattern, "?") || end < 0:
		return pattern
	case pattern[end] == ')':
		return pattern[end:]
	}
	return pattern[end+1:]
}

// skipSyntax passes one class, escape, count or other character.
func skipSyntax(pattern string) string {
	switch pattern[0] {
	case '[':
		first := len(pattern) - len(strings.TrimPrefix(pattern[1:], "^"))
		for i := first; i < len(pattern); i++ {
			if pattern[i] == '\\' {
				i++
			} else if pattern[i] == ']' && i > first {
				return pattern[i+1:]
			}
		}
		return ""
	case '{':
		return strings.TrimLeftFunc(pattern[1:], func(r rune) bool { return isArgument(r) || r == ',' || r == '^' })
	case '\\':
		if len(pattern) > 1 && strings.IndexByte("xpP01234567", pattern[1]) >= 0 { // these take an argument
			return strings.TrimLeftFunc(pattern[1:], isArgument)
		}
		return pattern[min(2, len(pattern)):]
	}
	return pattern[1:]
}
