package redact

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// shortestToken is the least that is recognised without its name beside it.
const shortestToken = 4

// isSwitch reports whether value only turns something on or off.
func isSwitch(value string) bool {
	return slices.Contains([]string{"", "0", "1", "true", "false", "yes", "no", "on", "off", "none", "null", "auto"},
		strings.ToLower(value))
}

// isQuantity recognises a number, a version such as v1.2, and an amount such as 30s or 4GiB.
func isQuantity(value string) bool {
	_, err := strconv.ParseFloat(value, 64)
	number := strings.TrimRight(strings.TrimPrefix(strings.ToLower(value), "v"), "bghikmst%")
	return err == nil || number != "" && strings.Trim(number, "0123456789.:,") == ""
}

// isDistinctive tells a short value such as hunter2 from a word or a quantity, which ordinary text is full of.
func isDistinctive(value string) bool {
	if len(value) < shortestToken || isQuantity(value) || !strings.ContainsFunc(value, unicode.IsLetter) {
		return false
	}
	rest := value[1:]
	return strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) }) ||
		rest != strings.ToLower(rest) && value != strings.ToUpper(value)
}

func isShortKey(value string) bool { return len(value) < shortestSecret && isDistinctive(value) }

// isWholeToken reports whether text[start:end] is no part of a longer word, of an escape or of a marker.
func isWholeToken(text []byte, start, end int) bool {
	before, after := text[:start], text[end:]
	if len(after) > 0 && (isAlphanumeric(after[0]) || after[0] == '_') || hasPrefixFold(after, valueSuffix+"]") ||
		(start-skipBack(text, start, isBackslash))%2 == 1 {
		return false
	}
	return startsWord(text, start) || followsPasswordFlag(before)
}

// followsPasswordFlag knows MySQL's way, which puts nothing between the flag and the password.
func followsPasswordFlag(before []byte) bool { return bytes.HasSuffix(before, []byte(" -p")) }

// standsAsSecret reports whether the place of text[start:end] shows it to be the named variable's value.
func standsAsSecret(text []byte, start, end int, name string) bool {
	before, after := text[:start], text[end:]
	return isWholeToken(text, start, end) && (isSetting(before, after, name) || isCalledSecret(before, after, name) ||
		end-start >= shortestToken && fillsLine(before, after))
}

// isSetting reports whether a program would take what lies between before and after for that variable or a password.
func isSetting(before, after []byte, name string) bool {
	return isAssignedTo(before, name) || followsPasswordFlag(before) ||
		bytes.HasSuffix(before, []byte(":")) && bytes.HasPrefix(after, []byte("@"))
}

// isPasswordName tells a variable such as MYSQL_PWD, whose value a person chose, from one for a key. A short word
// there is real, whereas a key such as "ollama" or "EMPTY" only fills the place.
func isPasswordName(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"password", "passwd", "passphrase", "_pwd", "_pass", "_pw", "_pin"},
		func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// isAssignedTo reports whether before ends in NAME=, name: or "name": ", for that name or a secret one.
func isAssignedTo(before []byte, name string) bool {
	isQuoting := func(c byte) bool { return isQuote(c) || isBackslash(c) }
	opened := skipBack(before, len(before), isQuoting)
	sign := skipBack(before, opened, isBlank) - 1
	if sign < 0 || before[sign] != '=' && before[sign] != ':' {
		return false
	}
	closed := skipBack(before, sign, isBlank)
	label := before[:skipBack(before, closed, isQuoting)]
	if len(label) < closed && opened == len(before) {
		return false // a number in JSON, which a marker would make invalid
	}
	return hasSuffixFold(label, name) || isSecretName(label)
}

// textFields name what a program printed or an agent said. Other fields may hold a word of the format itself.
var textFields = []string{`content"`, `message"`, `output"`, `result"`, `stderr"`, `stdout"`, `text"`}

// fillsLine recognises what echo prints, as it is, in a JSON string or in a patch. Its line break may be trimmed.
func fillsLine(before, after []byte) bool {
	before = bytes.TrimSuffix(before, []byte("+"))
	broken := slices.ContainsFunc([]string{"\n", "\r", `\n`, `\r`}, func(end string) bool {
		return hasPrefixFold(after, end)
	})
	if !broken && len(after) > 0 && after[0] != '"' {
		return false
	}
	if opened, ok := bytes.CutSuffix(before, []byte(`"`)); ok {
		label := bytes.TrimSuffix(opened[:skipBack(opened, len(opened), isBlank)], []byte(":"))
		return broken || slices.ContainsFunc(textFields, func(field string) bool { return hasSuffixFold(label, field) })
	}
	return len(before) == 0 || hasSuffixFold(before, "\n") || hasSuffixFold(before, `\n`)
}
