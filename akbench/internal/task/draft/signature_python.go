package draft

import (
	"regexp"
	"sync"
)

// pythonDefinition matches a definition or a constant, up to its colon or sign.
var pythonDefinition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(?ms)^([ \t]*)(?:(@property\s+)?((?:async )?def (\w+)\(.*?\)(?: *->[^:\n]+)?|class (\w+)(?:\(.*?\))?) *:|([A-Z]\w*) *(?::[^=\n]+)?=[^=])`)
})

func pythonDeclarations(source string) (all []declaration) {
	class, memberIndent := "", ""
	for _, m := range pythonDefinition().FindAllStringSubmatch(bareCode(source, ".py"), -1) {
		indent, property, text, function, className, constant := m[1], m[2], oneLine(m[3]), m[4], m[5], m[6]
		if indent == "" {
			class, memberIndent = className, ""
		} else if memberIndent == "" {
			memberIndent = indent
		}
		if indent != "" && (class == "" || indent != memberIndent) {
			continue // local to a function
		}
		d := declaration{name: function + className + constant, text: text + constant}
		if indent != "" {
			d.owner = class
		}
		if function != "" {
			d.shape = function + parameterShape(text)
		}
		if function == "__init__" && d.shape != "__init___" { // takes more than self
			d.name = class
		}
		if property != "" {
			d.text = "@property " + d.text
		}
		all = append(all, d)
	}
	return all
}
