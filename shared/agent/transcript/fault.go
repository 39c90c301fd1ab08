package transcript

import (
	"regexp"
	"strings"
	"sync"
)

// anyOf matches any of the patterns, in any letter case.
func anyOf(patterns ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + strings.Join(patterns, "|")) })
}

// Providers agree on neither a status nor a code for these two kinds of error, so their wording has to tell.
var (
	contextError = anyOf(
		`context[_ ](length|window|size)[_ ]exceeded`, `exceed\w*[^."]{0,40}context[_ ](length|window|size|limit)`,
		`maximum (context|prompt) length`, `(prompt|input) (is |as )?too long`,
		`(input|prompt) token count[^."]* exceeds`,
		`(longer|greater) than[^."]{0,30}context length`, `request_too_large`,
	)
	accountError = anyOf(
		`credit`, `billing`, `payment`, `quota`, `budget`, `insufficient[_ ](balance|funds)`,
		`(usage|spend\w*|rate)[_ ]limit`,
		`api[_ -]?key`, `(organization|account)[^."]{0,30}(disabled|suspended|deactivated)`, `location is not supported`,
	)
)

// IsContextOverflow reports whether a provider's error says that the conversation no
// longer fits the model. That is the agent's failure, however it is delivered.
func IsContextOverflow(problem string) bool { return contextError().MatchString(problem) }

// IsAccountError reports whether a provider's error is about the user's key,
// money or allowance, which some send as if the request had been malformed.
func IsAccountError(problem string) bool { return accountError().MatchString(problem) }
