package target

import (
	"cmp"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile/mcpfile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// Setting is a set of names in an agent's JSON settings, which are in the same file as its MCP servers.
type Setting struct {
	Keys safefile.Path
	// Value is what each name maps to. Without one, the names are a list.
	Value string
}

// Has reports whether the settings hold a name.
func (s *Setting) Has(doc *safefile.JSON, name string) bool { return s.find(doc, name) != nil }

// find returns where the settings hold a name, or nil. A setting of another shape holds none.
func (s *Setting) find(doc *safefile.JSON, name string) safefile.Path {
	if s.Value != "" {
		var value string
		if _, _ = doc.Get(s.Keys.Child(name), &value); value == s.Value {
			return s.Keys.Child(name)
		}
		return nil
	}
	var names []string
	_, _ = doc.Get(s.Keys, &names)
	if at := slices.Index(names, name); at >= 0 {
		return s.Keys.Index(at)
	}
	return nil
}

// Add puts in a name, and reports whether it could without replacing something that the user set.
func (s *Setting) Add(doc *safefile.JSON, name string) bool {
	if s.Value == "" {
		return doc.Append(s.Keys, name) == nil
	}
	return !slices.Contains(doc.Keys(s.Keys), name) && doc.Set(s.Keys.Child(name), s.Value) == nil
}

// Remove takes out a name, and what that leaves empty.
func (s *Setting) Remove(doc *safefile.JSON, name string) error {
	for at := s.find(doc, name); len(at) > 0; {
		if err := doc.Delete(at); err != nil {
			return err
		}
		if at = at[:len(at)-1]; !doc.IsEmpty(at) {
			break
		}
	}
	return nil
}

// Settings reads the agent's JSON settings. A missing file holds none.
func (a *Agent) Settings(p *plan.Plan) (*safefile.JSON, error) {
	file := mcpfile.Path(p, a.Servers)
	text, err := p.Text(file)
	if err != nil {
		return nil, err
	}
	doc, err := safefile.ParseJSON([]byte(cmp.Or(text, "{}\n")))
	if err != nil {
		return nil, exitcode.New("bad_settings", "%s: %w", file, err).
			WithHint("correct the file and run the command again")
	}
	return doc, nil
}
