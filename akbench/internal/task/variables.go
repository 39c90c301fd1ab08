package task

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`) })

// RequiredVariables lists the variables that the texts name as ${NAME}, and so without a default.
func RequiredVariables(texts ...string) (names []string) {
	for _, text := range texts {
		for _, use := range variable().FindAllStringSubmatch(text, -1) {
			if use[2] == "" {
				names = append(names, use[1])
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Expand fills in ${NAME} and ${NAME:-default} from the given variables, which are all that a task may have.
func Expand(text string, allowed map[string]string) string {
	return variable().ReplaceAllStringFunc(text, func(use string) string {
		name, fallback, _ := strings.Cut(use[2:len(use)-1], ":-")
		if value := allowed[name]; value != "" {
			return value
		}
		return fallback
	})
}
