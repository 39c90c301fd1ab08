package descriptor

import (
	"encoding/json"
	"regexp"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/token"

	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// Marshal spells a document in YAML. The library's own quoting misses some of the texts
// that tests are named by, so all but the plainest are quoted as in JSON.
func Marshal(document any) ([]byte, error) {
	text, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	var ordered any
	if err := yaml.UnmarshalWithOptions(text, &ordered, yaml.UseOrderedMap()); err != nil {
		return nil, err
	}
	plain := regexp.MustCompile(`^[A-Za-z./][\w ./@=-]*\w$`)
	return yaml.MarshalWithOptions(ordered, yaml.IndentSequence(true),
		yaml.CustomMarshaler(func(s string) ([]byte, error) {
			if plain.MatchString(s) && !token.IsNeedQuoted(s) {
				return []byte(s), nil
			}
			return manifest.Canonical(s)
		}))
}
