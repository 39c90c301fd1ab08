package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
)

// TargetsKey is the key by which a source names the agents that it is for.
const TargetsKey = "targets"

// Targets holds the ids of the agents that a source is for, in the catalogue's order. Nil stands for every agent.
type Targets []string

// Has reports whether the source is for an agent.
func (t Targets) Has(id string) bool { return t == nil || slices.Contains(t, id) }

// With returns the agents that either is for.
func (t Targets) With(other Targets) Targets {
	if t == nil || other == nil {
		return nil
	}
	return slices.DeleteFunc(agent.IDs(agent.All), func(id string) bool { return !t.Has(id) && !other.Has(id) })
}

// Line returns the targets as a line of YAML, or "" for every agent.
func (t Targets) Line() string {
	if t == nil {
		return ""
	}
	return TargetsKey + ": [" + strings.Join(t, ", ") + "]\n"
}

// ParseTargets reads ids and aliases. A name may be a comma-separated list; "all" and "*" stand for every agent.
func ParseTargets(names []string) (Targets, error) {
	targets, all := Targets{}, false
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(names, " "), ",", " ")) {
		if strings.EqualFold(name, "all") || name == "*" {
			all = true
			continue
		}
		found, err := FindAgent(name)
		if err != nil {
			return nil, err
		}
		targets = targets.With(Targets{found.ID})
	}
	if all {
		return nil, nil
	}
	return targets, nil
}

// FindAgent returns the agent with that id or alias.
func FindAgent(name string) (*agent.Agent, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if found := agent.Find(name); found != nil {
		return found, nil
	}
	known := agent.IDs(agent.All)
	for _, a := range agent.All {
		known = append(known, a.Aliases...)
	}
	if _, near := exitcode.Nearest(name, known); !near {
		known = agent.IDs(agent.All) // which the hint then lists
	}
	return nil, exitcode.Unknown("agent", name, known)
}

// ReadTargets is ParseTargets for the key of a source, which has to name some agent. Its error starts with place.
func ReadTargets(place string, names []string) (Targets, error) {
	targets, err := ParseTargets(names)
	hint := "name an agent, or remove the key"
	switch {
	case err != nil:
		hint = exitcode.Describe(err).Hint
	case targets != nil && len(targets) == 0:
		err = errors.New("the list is empty")
	default:
		return targets, nil
	}
	return nil, exitcode.New("bad_targets", "%s: %s: %w", place, TargetsKey, err).WithHint("%s", hint)
}

// FrontMatterTargets reads the targets in a file's front matter.
func FrontMatterTargets(file string, doc frontmatter.Document) (Targets, error) {
	field, ok := doc.Get(TargetsKey)
	if !ok {
		return nil, nil
	}
	return ReadTargets(fmt.Sprintf("%s:%d", file, field.Line), field.List())
}
