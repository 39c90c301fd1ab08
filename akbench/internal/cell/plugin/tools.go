package plugin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

// An offer is a model request, or an entry in its list of tools, in any of the protocols.
type offer struct {
	Name                        string
	Function                    struct{ Name string }
	Tools, FunctionDeclarations []json.RawMessage
	// Deferred tools cost nothing until the model searches for them.
	Deferred bool `json:"defer_loading"`
}

// toolTokens estimates what the plugin's tools add to a request.
func (l *Layout) toolTokens(p *placed, request []byte) int {
	size := 0
	for server := range p.servers {
		prefix := l.toolPrefix(server)
		size += cmp.Or(definitionBytes(request, prefix), nameBytes(request, prefix))
	}
	return tokensOf(size)
}

// definitionBytes sums the sizes of the definitions whose names have the prefix.
func definitionBytes(request []byte, prefix string) (size int) {
	var whole offer
	_ = json.Unmarshal(request, &whole) // what has another form offers no tool
	for _, entry := range whole.Tools {
		var group offer
		_ = json.Unmarshal(entry, &group)
		for _, definition := range append(group.FunctionDeclarations, entry) {
			var tool offer
			_ = json.Unmarshal(definition, &tool)
			if strings.HasPrefix(cmp.Or(tool.Name, tool.Function.Name), prefix) && !tool.Deferred {
				size += len(definition)
			}
		}
	}
	return size
}

// nameBytes is for a client that sends only the names of the tools, until the model searches for one.
func nameBytes(request []byte, prefix string) int {
	names := regexp.MustCompile(regexp.QuoteMeta(prefix)+`[\w-]+`).FindAll(request, -1)
	return len(bytes.Join(names, []byte("\n")))
}
