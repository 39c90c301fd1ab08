package redact

import (
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// Inherited is Credentials for variables that a program is handed from the user's environment.
// People pass a value that way to keep it out of files, so each counts unless it is plainly no secret.
func Inherited(environ []string) map[string]string {
	secrets := Credentials(environ)
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		// An address whose password is screened stays readable, unless it holds more.
		if address, err := url.Parse(value); err == nil && secrets[name] != "" && secrets[name] != value {
			if address.User = nil; isPlainURL(address.String()) {
				continue
			}
		}
		if !isPlainSetting(name, strings.TrimSpace(value)) {
			secrets[name] = value
		}
	}
	return secrets
}

// ForOutput is ForEnvironment with more suspicion, for text that is only read. It also knows the variables
// that were passed on, and those whose name merely suggests a secret, such as MYSQL_PWD and SENTRY_DSN.
func ForOutput(passedOn ...string) *Screen {
	secrets := Credentials(os.Environ())
	maps.Copy(secrets, Inherited(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		suspect := name != "PWD" && name != "OLDPWD" &&
			slices.ContainsFunc(strings.Split(strings.ToLower(name), "_"), soundsSecret)
		return !suspect && !slices.Contains(passedOn, name)
	})))
	return New(secrets)
}

// settingNames end the names of variables that choose among public things.
var settingNames = []string{
	"model", "provider", "effort", "region", "location", "profile", "env", "mode", "level", "format", "version",
	"lang", "language", "locale", "all", "ctype", "encoding", "tz", "term", "colorterm", "timeout",
	"port", "size", "arch", "goarch", "platform",
}

// pathNames end the names of variables that hold paths, which need not exist here.
var pathNames = []string{"path", "pythonpath", "gopath", "dir", "home", "root", "file"}

// longestWord keeps a passphrase of several words from passing for one.
const longestWord = 12

func isPlainSetting(name, value string) bool {
	words := strings.Split(strings.ToLower(name), "_")
	last := words[len(words)-1]
	_, numberErr := strconv.ParseFloat(value, 64)
	switch {
	case isSwitch(value), slices.Contains(settingNames, last):
		return true
	case strings.ContainsAny(value[:1], "/~.") || strings.HasPrefix(value[1:], `:\`):
		return slices.Contains(pathNames, last) || fspath.Exists(value)
	case hintsAtSecret(name) || slices.ContainsFunc(words, soundsSecret):
		return false
	case len(value) < shortestSecret:
		return !isDistinctive(value)
	}
	return numberErr == nil && len(value) <= longestWord || isPlainWord(value) || isPlainURL(value)
}

// soundsSecret knows the words that are too vague to make a credential of a variable that nobody passed on.
func soundsSecret(word string) bool {
	return slices.Contains([]string{"pw", "pin", "dsn", "salt", "license"}, word) ||
		slices.ContainsFunc([]string{"pwd", "pass", "passwd", "password", "hook"}, func(ending string) bool {
			return strings.HasSuffix(word, ending)
		})
}

func isPlainWord(text string) bool {
	return len(text) <= longestWord && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz") == ""
}

// isPlainURL reports whether value is an address without a login, a query or a path that could hold a key.
func isPlainURL(value string) bool {
	address, err := url.Parse(value)
	return err == nil && address.Host != "" && address.User == nil && address.RawQuery == "" && address.Fragment == "" &&
		!slices.ContainsFunc(strings.Split(address.Path, "/"), func(part string) bool {
			return len(part) >= shortestSecret && !isPlainWord(part)
		})
}

// keysInURL returns the parts of a secret address that give access by themselves.
func keysInURL(value string) []string {
	address, err := url.Parse(value)
	if err != nil || address.Host == "" {
		return nil
	}
	password, _ := address.User.Password()
	parts := append(strings.Split(address.Path, "/"), address.User.Username())
	for _, values := range address.Query() {
		parts = append(parts, values...)
	}
	// These parts are often a database's or a user's name, so only a key's length marks them.
	const shortestKey = 20
	parts = slices.DeleteFunc(parts, func(part string) bool {
		return len(part) < shortestKey || strings.Count(part, "_") > 1
	})
	return slices.DeleteFunc(append(parts, password, passwordIn(value)), func(part string) bool {
		return !isOpaque(part) && !isShortKey(part)
	})
}
