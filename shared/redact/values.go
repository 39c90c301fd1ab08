package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

// shortestSecret is the least that is replaced wherever it occurs. A shorter value would match ordinary text.
const shortestSecret = 8

// ForEnvironment returns a screen that also knows the credentials in this process's environment.
func ForEnvironment() *Screen {
	secrets := Credentials(os.Environ())
	maps.Copy(secrets, Inherited(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !isPasswordName(name)
	})))
	return New(secrets)
}

// Credentials picks the credentials out of an environment in the form of
// os.Environ, by their variables' names. Of a URL it takes the password.
func Credentials(environ []string) map[string]string {
	credentials := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if isSecretName([]byte(name)) || hintsAtSecret(name) && isOpaque(value) || len(vendorKeys([]byte(value))) > 0 {
			credentials[name] = value
		} else if password := passwordIn(value); isOpaque(password) || isShortKey(password) {
			credentials[name] = password
		}
	}
	return credentials
}

// hintsAtSecret reports whether a name such as OPENAI_KEY or API_TOKEN_2 may
// hold a credential. So may SORT_KEY, which only its value can rule out.
func hintsAtSecret(name string) bool {
	words := strings.Split(strings.ToLower(name), "_")
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	return has("key", "keys", "apikey", "token", "secret", "password", "pass", "pat", "auth", "credential",
		"credentials", "cookie") &&
		!has("public", "cache", "name", "model", "url", "host", "limit")
}

// isOpaque tells what may be a key from a word, a number, a path or a URL.
func isOpaque(value string) bool {
	if len(value) < shortestSecret || strings.ContainsAny(value[:1], "/~.") || strings.Contains(value, "://") ||
		strings.Contains(value, `:\`) {
		return false
	}
	const digits = "0123456789"
	return strings.Trim(value, digits) != "" && (strings.ContainsAny(value, digits) || len(value) >= 20)
}

func passwordIn(address string) string {
	if colon := strings.Index(address, "://"); colon >= 0 {
		if m, ok := urlPassword([]byte(address), colon); ok {
			return address[m.Start:m.End]
		}
	}
	return ""
}

// valueSuffix ends the kind of a credential that was known by its value.
const valueSuffix = "-env"

// HasValueMarker reports whether text holds what a screen puts in place of a known value.
func HasValueMarker(text []byte) bool {
	for {
		var found bool
		if _, text, found = bytes.Cut(text, []byte(Marker)); !found {
			return false
		}
		if end := bytes.IndexAny(text, "[]\n"); end >= 0 && bytes.HasSuffix(text[:end+1], []byte(valueSuffix+"]")) {
			return true
		}
	}
}

type knownValue struct {
	// name is the variable's, in lower case.
	name, value string
	place       place
}

// A place says where an occurrence of a known value counts.
type place int

const (
	anywhere place = iota
	asWholeToken
	// asSecret is for a short word or number, which only its surroundings tell from ordinary text.
	asSecret
)

func (k knownValue) matchAt(text []byte, start int) (Match, bool) {
	m := Match{Kind: k.name + valueSuffix, Start: start, End: start + len(k.value), Certain: true}
	switch k.place {
	case asWholeToken:
		return m, isWholeToken(text, m.Start, m.End)
	case asSecret:
		m.Certain = isPasswordName(k.name) && isSetting(text[:m.Start], text[m.End:], k.name)
		return m, standsAsSecret(text, m.Start, m.End, k.name)
	default:
		return m, true
	}
}

func placeOf(secret string) place {
	switch {
	case len(secret) >= shortestSecret:
		return anywhere
	case isDistinctive(secret):
		return asWholeToken
	default:
		return asSecret
	}
}

func knownValues(credentials map[string]string) []knownValue {
	var known []knownValue
	for _, name := range slices.Sorted(maps.Keys(credentials)) {
		value := strings.TrimSpace(credentials[name])
		if isSwitch(value) {
			continue
		}
		for _, secret := range append(keysInURL(value), value) {
			for _, spelling := range spellings(secret) {
				known = append(known, knownValue{strings.ToLower(name), spelling, placeOf(secret)})
			}
			for _, encoded := range inBase64(secret) {
				known = append(known, knownValue{strings.ToLower(name), encoded, anywhere})
			}
		}
	}
	return known
}

// spellings lists a value as it appears in plain text, JSON or a URL.
func spellings(value string) []string {
	inJSON, _ := json.Marshal(value) // a string always encodes
	quoted := strconv.Quote(value)
	all := []string{value, string(inJSON[1 : len(inJSON)-1]), quoted[1 : len(quoted)-1], url.QueryEscape(value)}
	slices.Sort(all)
	return slices.Compact(all)
}

// inBase64 lists a value as it appears inside longer base64, where it can start at any of three offsets.
// It keeps the characters that do not depend on the value's neighbours, if they are too many to occur by chance.
func inBase64(value string) (all []string) {
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString([]byte(strings.Repeat(" ", offset) + value))
		if from, to := (offset*8+5)/6, (offset+len(value))*8/6; to-from >= shortestSecret {
			all = append(all, encoded[from:to])
		}
	}
	return all
}
