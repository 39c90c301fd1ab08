package transcript

import (
	"regexp"
	"strings"
)

// matchesAny reports whether text matches one of the patterns, in any letter case.
// It is for rare events, and compiles them each time so that start-up need not.
func matchesAny(text string, patterns ...string) bool {
	return regexp.MustCompile("(?i)" + strings.Join(patterns, "|")).MatchString(text)
}

// IsContextOverflow reports whether a provider's error says that the conversation no
// longer fits the model. That is the agent's failure, however it is delivered.
func IsContextOverflow(problem string) bool {
	// Providers agree on neither a status nor a code for it, so their wording has to tell.
	return matchesAny(problem,
		`context[_ ](length|window|size)[_ ]exceeded`, `exceed\w*[^."]{0,40}context[_ ](length|window|size|limit)`,
		`maximum (context|prompt) length`, `(prompt|input) (is |as )?too long`,
		`(input|prompt) token count[^."]* exceeds`,
		`(longer|greater) than[^."]{0,30}context length`, `request_too_large`,
	)
}

// IsAccountError reports whether a provider's error is about the user's key,
// money or allowance, which some send as if the request had been malformed.
func IsAccountError(problem string) bool {
	return matchesAny(problem,
		`credit`, `billing`, `payment`, `quota`, `budget`, `insufficient[_ ](balance|funds)`,
		`(usage|spend\w*|rate)[_ ]limit`,
		`api[_ -]?key`, `(organization|account)[^."]{0,30}(disabled|suspended|deactivated)`, `location is not supported`,
	)
}
