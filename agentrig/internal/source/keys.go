package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

var roleKeys = []string{"role", "description", "model", "model_tier", "allowed_tools", "prompt", TargetsKey}

// A rule may use any agent's front matter, so each list holds our words and then the catalogue's.
var (
	ruleKeys              = []string{"globs", "glob", "description", "activation", "priority", TargetsKey}
	scopeKeys             = []string{"globs", "glob"}
	foreignActivationKeys []string
	// activations has its words in lower case.
	activations = map[string]Activation{"always": Always, "files": Files, "auto": Auto, "manual": Manual}
)

func init() {
	for _, a := range agent.All {
		if a.Rules == nil {
			continue
		}
		ruleKeys = append(ruleKeys, a.Rules.Passes...)
		if !slices.Contains(scopeKeys, a.Rules.Reading.ScopeKey) {
			scopeKeys = append(scopeKeys, a.Rules.Reading.ScopeKey)
		}
		for _, field := range a.Rules.Header {
			ruleKeys = append(ruleKeys, field.Key)
			if field.Holds != agent.Activation {
				continue
			}
			foreignActivationKeys = append(foreignActivationKeys, field.Key)
			for activation, word := range WordsOf(field) {
				activations[strings.ToLower(word)] = activation
			}
		}
	}
}

// WordsOf returns the word that a field of an agent's front matter has for each activation.
func WordsOf(field agent.Field) map[Activation]string {
	w := field.Words
	return map[Activation]string{Always: w.Always, Files: w.Files, Auto: w.Auto, Manual: w.Manual}
}

func isAmong(known []string, key string) bool {
	return slices.ContainsFunc(known, func(other string) bool { return strings.EqualFold(other, key) })
}

// unknownKey returns the error for a key that is none of the known ones, and looks like one of them.
func unknownKey(file string, line int, key string, known []string) error {
	if meant, ok := exitcode.Misspelled(key, known); ok && !isAmong(known, key) {
		return keyInPlaceOf(file, line, key, meant)
	}
	return nil
}

func keyInPlaceOf(file string, line int, key, meant string) error {
	return exitcode.New("unknown_key", "%s:%d: unknown key %q; did you mean %q?", file, line, key, meant).
		WithHint("correct that key, or give it a name unlike %q", meant)
}

func noteIgnoredKey(p *plan.Plan, file, key string) {
	p.Note(plan.Note{Path: file, Message: fmt.Sprintf("the key %q is unknown, and has no effect", key)})
}

// Typo returns an error if the front matter misspells a key, an agent, or a word for when the rule loads.
// Without its condition, the rule would go into every prompt.
func (r *Rule) Typo() error {
	if r.badTargets != nil {
		return r.badTargets
	}
	for _, field := range r.Extra {
		if err := unknownKey(r.Path, field.Line, field.Key, ruleKeys); err != nil {
			return err
		}
		if !isAmong(foreignActivationKeys, field.Key) {
			continue
		}
		if meant, ok := exitcode.Misspelled(field.Text(), slices.Sorted(maps.Keys(activations))); ok {
			return exitcode.New("bad_rule", "%s:%d: unknown %s %q; did you mean %q?", r.Path, field.Line, field.Key,
				field.Text(), meant).
				WithHint("correct that line")
		}
	}
	return nil
}

// noteIgnored points out the front matter that decides nothing.
func (r *Rule) noteIgnored(p *plan.Plan) {
	for _, field := range r.Extra {
		switch {
		case !isAmong(ruleKeys, field.Key):
			noteIgnoredKey(p, r.Path, field.Key)
		case isAmong(foreignActivationKeys, field.Key) && field.Text() != "":
			p.Note(plan.Note{
				Path: r.Path, Message: fmt.Sprintf("the %s %q is unknown, and has no effect", field.Key, field.Text()),
			})
		}
	}
}
