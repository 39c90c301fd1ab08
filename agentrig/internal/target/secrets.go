package target

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// Secret is a token or password that a server's definition spells out.
type Secret struct {
	// place says where it stands, and variable is a name for it in the environment.
	place, variable string
	value           string
}

// Advice says what the secret is and how to do without it. It never quotes the secret.
func (s Secret) Advice() string {
	return fmt.Sprintf("%s has a literal secret; in .mcp.json, write ${%s} in its place, and set that variable",
		s.place, s.variable)
}

var (
	reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\w+(?::-([^}]*))?\}`) })
	nonWord   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\W+`) })
)

// NewSecret returns the first secret of a server that writing it over have, which may be nil, would bring into a file.
func NewSecret(server mcp.Server, have mcp.Entry) (Secret, bool) {
	for _, secret := range secrets(server) {
		quoted, _ := json.Marshal(secret.value) // a string always encodes
		if !bytes.Contains(have.Canonical(), quoted[1:len(quoted)-1]) {
			return secret, true
		}
	}
	return Secret{}, false
}

func secrets(server mcp.Server) (found []Secret) {
	ownVariable := strings.ToUpper(nonWord().ReplaceAllString("MCP_"+server.Name+"_TOKEN", "_"))
	check := func(place, variable, name, value string) {
		// Of a variable, only the default is written out.
		if secret := redact.InSetting(name, reference().ReplaceAllString(value, "$1")); secret != "" {
			found = append(found, Secret{place, cmp.Or(variable, ownVariable), secret})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		check("its variable "+name, name, name, server.Env[name])
	}
	for _, name := range slices.Sorted(maps.Keys(server.Headers)) {
		check("its header "+name, "", name, server.Headers[name])
	}
	words, flag := append([]string{server.Command}, server.Args...), ""
	for _, word := range words {
		check("its command line", "", flag, word)
		name, value, assigns := strings.Cut(word, "=")
		if flag = ""; assigns {
			check("its command line", "", name, value)
		} else if strings.HasPrefix(word, "-") {
			flag = word
		}
	}
	address, query, _ := strings.Cut(server.URL, "?")
	check("its url", "", "", address)
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		check("its url", "", name, value)
	}
	return found
}

// HasSecret reports whether a server spells out any secret.
func HasSecret(server mcp.Server) bool { return len(secrets(server)) > 0 }
