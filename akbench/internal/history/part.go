package history

import "strings"

// Part is a piece of a plugin, or a group of them, that a factor switches.
type Part struct {
	// Factor is also the id of the plugin that holds just this part.
	Factor string   `json:"factor"`
	Names  []string `json:"names"`
	// Tokens estimates what it adds to a request. It is nil for a server.
	Tokens *int `json:"tokens"`
	Safety bool `json:"safety,omitempty"`
}

// Owns reports whether a behaviour check is named for the part.
func (p Part) Owns(check string) bool {
	return check == p.Factor || strings.HasPrefix(check, p.Factor+"/")
}
