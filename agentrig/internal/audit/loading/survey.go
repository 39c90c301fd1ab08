package loading

import (
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
)

// A Survey answers for any number of agents and files, and parses each thing
// that they load only once. Its plan must not change meanwhile.
type Survey struct {
	p *plan.Plan
	// home is set if personal files count.
	home string

	// By text:
	uncommented, normalized memo[string, string]
	imports                 memo[string, []string]

	// By path:
	decoded      memo[string, result[string]]
	skills       memo[string, []source.Skill]
	sourceRules  memo[string, result[source.Rule]]
	rules        memo[readBy, result[source.Rule]]
	descriptions memo[readBy, string]
}

type result[T any] struct {
	value T
	err   error
}

func resultOf[T any](value T, err error) result[T] { return result[T]{value, err} }

// readBy is a file as one agent reads it, in one of its forms of rule or as a subagent.
type readBy struct {
	file  string
	agent *target.Target
	form  *target.RuleForm
}

// NewSurvey returns a survey of the repository as p has it.
func NewSurvey(p *plan.Plan) *Survey { return &Survey{p: p} }

// A memo remembers what was computed for each key. The zero memo is empty.
type memo[K comparable, V any] map[K]V

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, known := (*m)[key]
	if !known {
		if *m == nil {
			*m = memo[K, V]{}
		}
		value = compute()
		(*m)[key] = value
	}
	return value
}

func (s *Survey) withoutComments(text string) string {
	return s.uncommented.get(text, func() string { return mdfile.WithoutComments(text) })
}

func (s *Survey) importsOf(text string) []string {
	return s.imports.get(text, func() []string { return mdfile.Imports(text) })
}
