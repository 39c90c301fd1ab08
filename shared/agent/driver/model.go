package driver

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Claude Code's short names for models, and the tiers for which a variable can name another.
var (
	claudeAliases = []string{"", "default", "best", "fable", "opus", "opusplan", "sonnet", "haiku"}
	claudeTiers   = []string{"HAIKU", "SONNET", "OPUS", "FABLE"}
)

var snapshotSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[-@](\d{8}|\d{4}-\d\d-\d\d|\d{3,4})$`)
})

// bedrockID matches what Bedrock puts around a model's name: where requests may go, the vendor, and a version.
var bedrockID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[a-z-]+\.)?anthropic\.(.+?)(?:-v\d+(?::\w+)*)?$`)
})

// SameModel reports whether served is the model called wanted. It allows for a
// vendor's prefix, the tag "latest", the date of a snapshot, and a version that
// is punctuated or placed otherwise, as in claude-opus-4-6 and claude-4.6-opus.
func SameModel(wanted, served string) bool {
	want, served := spelling(bareName(wanted)), bareName(served)
	return want == spelling(served) || want == spelling(snapshotSuffix().ReplaceAllString(served, ""))
}

// Selects reports whether asking a client for name may rightly bring that
// model: name is the model's own or its family's, or leaves the choice to the client.
func Selects(name, model string) bool {
	bare := bareName(name)
	choice := slices.Contains([]string{"", "auto", "default", "best", "opusplan"}, bare) ||
		strings.HasPrefix(bare, "auto-")
	family := !strings.ContainsFunc(bare, unicode.IsDigit) && strings.Contains(bareName(model)+"-", "-"+bare+"-")
	return choice || family || SameModel(name, model)
}

// bareName drops the parts of a name that choose a route or a mode, and no other model.
func bareName(name string) string {
	name = strings.ToLower(name[strings.LastIndex(name, "/")+1:])
	for _, suffix := range []string{"[1m]", ":latest", "-latest", "-customtools"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return bedrockID().ReplaceAllString(name, "$1")
}

// spelling returns a name's words, sorted, and then its numbers in their own order.
func spelling(name string) string {
	var words, numbers []string
	for _, part := range strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '.' || r == '@' }) {
		if strings.Trim(part, "0123456789") == "" {
			numbers = append(numbers, part)
		} else {
			words = append(words, part)
		}
	}
	slices.Sort(words)
	return strings.Join(append(words, numbers...), "-")
}
