package redact

import (
	"bytes"
	"strings"
)

// longValue is the length past which a rejected value is not searched again for
// assignments inside it, which would take quadratic time.
const longValue = 128

// labelledValues finds secrets that only their surroundings give away: the
// password in a URL, and a value given to a secret-sounding name.
func labelledValues(text []byte) []Match {
	var found []Match
	for i := 0; i < len(text); i++ {
		if text[i] != ':' && text[i] != '=' {
			continue
		}
		find := assignedValue
		if bytes.HasPrefix(text[i:], []byte("://")) {
			find = urlPassword
		}
		m, ok := find(text, i)
		if ok = ok && !isPlaceholder(text[m.Start:m.End]); ok {
			m.Certain = looksGenerated(text[m.Start:m.End])
			found = append(found, m)
		}
		if ok || m.End-m.Start > longValue {
			i = m.End - 1
		}
	}
	return found
}

func urlPassword(text []byte, colon int) (Match, bool) {
	start := colon + len("://")
	end := skip(text, start, func(c byte) bool { return c > ' ' && !isQuote(c) && c != '/' && c != '\\' })
	at := bytes.LastIndexByte(text[start:end], '@')
	separator := bytes.IndexByte(text[start:start+max(at, 0)], ':')
	if separator < 0 || separator+1 == at || bytes.Contains(text[start:start+at], []byte(Marker)) {
		return Match{}, false
	}
	return Match{Kind: "url-password", Start: start + separator + 1, End: start + at}, true
}

// assignedValue reads NAME=value, name: value or "name": "value" around sign.
func assignedValue(text []byte, sign int) (Match, bool) {
	nameEnd := skipBack(text, sign, isBlank)
	nameIsQuoted := nameEnd > 0 && isQuote(text[nameEnd-1])
	if nameIsQuoted {
		nameEnd = skipBack(text, nameEnd-1, isBackslash)
	}
	isHeader := hasSuffixFold(text[:nameEnd], "authorization")
	if !isHeader && !isSecretName(text[:nameEnd]) {
		return Match{}, false
	}
	start := sign + 1
	if bytes.HasPrefix(text[sign:], []byte(":=")) {
		start++
	}
	m, quoted := valueAt(text, skip(text, start, isBlank))
	switch {
	case nameIsQuoted && !quoted:
		return m, false // a number, null or nested value in JSON
	case isHeader:
		return headerCredential(text, m.Start)
	case m.End-m.Start < shortestSecret:
		return m, false
	case nameIsQuoted:
		m.Kind = "secret-field"
		return m, true
	default:
		m.Kind = "generic-key"
		return m, quoted || isLiteral(text[m.Start:], m.End-m.Start, isUpper(text[nameEnd-1]))
	}
}

// valueAt reads a quoted string, whose quotes may be escaped, or a bare word.
func valueAt(text []byte, start int) (m Match, quoted bool) {
	open := skip(text, start, isBackslash)
	if open == len(text) || !isQuote(text[open]) {
		end := skip(text, start, func(c byte) bool {
			return c > ' ' && !strings.ContainsRune("\"'`\\,;()[]{}<>", rune(c))
		})
		return Match{Start: start, End: end}, false
	}
	end := skip(text, open+1, func(c byte) bool { return c >= ' ' && c != text[open] && c != '"' && c != '\\' })
	// In {"text":"TOKEN=","next":...} the quote closes a string; it opens none.
	if end > open+1 && strings.ContainsRune(",:]} ", rune(text[open+1])) {
		end = open + 1
	}
	return Match{Start: open + 1, End: end}, true
}

// headerCredential reads what follows the scheme of an Authorization header.
func headerCredential(text []byte, start int) (Match, bool) {
	end := skip(text, start, isToken)
	for _, scheme := range []string{"bearer ", "basic ", "token "} {
		if hasPrefixFold(text[start:], scheme) {
			start = skip(text, end, isBlank)
			end = skip(text, start, isToken)
			return Match{Kind: "authorization-header", Start: start, End: end}, end-start >= shortestSecret
		}
	}
	return Match{Kind: "authorization-header", Start: start, End: end}, looksGenerated(text[start:end])
}

// isLiteral tells the bare value rest[:n] from code such as lexer.next().
func isLiteral(rest []byte, n int, isVariable bool) bool {
	if rest[0] == '=' || n < len(rest) && (rest[n] == '(' || rest[n] == '[') {
		return false
	}
	return isVariable || bytes.ContainsAny(rest[:n], "0123456789")
}

func isSecretName(name []byte) bool {
	if len(name) == 0 || !strings.ContainsRune("ytnde", rune(name[len(name)-1]|0x20)) {
		return false // most names are settled by their last letter
	}
	for _, ending := range []string{
		"api_key", "api-key", "apikey", "access_key", "secret_key", "private_key", "secretkey",
		"secret", "token", "password", "passwd", "passphrase",
	} {
		if hasSuffixFold(name, ending) {
			return true
		}
	}
	return false
}

// isPlaceholder reports whether value only stands for a secret kept elsewhere.
func isPlaceholder(value []byte) bool {
	for _, prefix := range []string{Marker, "${", "$(", "{{", "{env:", "<", "***", "...", "process.env.", "os.environ"} {
		if hasPrefixFold(value, prefix) {
			return true
		}
	}
	// The name of a variable, as in $API_KEY or YOUR_TOKEN_HERE.
	name := bytes.Trim(value, "$%")
	isCapitals := skip(name, 0, func(c byte) bool { return isUpper(c) || c == '_' }) == len(name)
	return isCapitals && (len(name) < len(value) || bytes.ContainsRune(name, '_'))
}
