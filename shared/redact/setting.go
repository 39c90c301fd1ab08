package redact

import "strings"

// InSetting returns the secret that is written out in the value of a variable, header or
// flag, or "" if there is none. The name may be empty. Plain words, paths and placeholders are no secrets.
func InSetting(name, value string) string {
	name = strings.ReplaceAll(strings.TrimLeft(name, "-"), "-", "_")
	text := []byte(name + "=" + value)
	for _, m := range New(nil).Find(text) {
		if found := string(text[m.Start:m.End]); m.Certain || isOpaque(found) {
			return found
		}
	}
	if isOpaque(value) && !isPlaceholder([]byte(value)) &&
		(isSecretName([]byte(name)) || hintsAtSecret(name) && looksGenerated([]byte(value))) {
		return value
	}
	return ""
}
