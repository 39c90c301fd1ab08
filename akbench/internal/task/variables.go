package task

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`) })

// Variables are those of the user's that a task may have, by name.
type Variables map[string]string

// VariablesIn lists the variables that the texts name as ${NAME}, and so without a default.
func VariablesIn(texts ...string) (names []string) {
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

// VariablesOf is VariablesIn for an env entry.
func VariablesOf(env map[string]string) []string {
	return VariablesIn(slices.DeleteFunc(slices.Collect(maps.Values(env)), isLiteral)...)
}

// isLiteral follows Harbor, which fills in a value of an env entry only if the variable is all of it.
func isLiteral(value string) bool { return variable().FindString(value) != value }

// Expand fills in ${NAME} and ${NAME:-default}.
func (v Variables) Expand(text string) string {
	return variable().ReplaceAllStringFunc(text, func(use string) string {
		name, fallback, _ := strings.Cut(use[2:len(use)-1], ":-")
		return cmp.Or(v[name], fallback)
	})
}

// Fill returns an env entry with its variables filled in.
func (v Variables) Fill(env map[string]string) map[string]string {
	filled := maps.Clone(env)
	for name, value := range env {
		if !isLiteral(value) {
			filled[name] = v.Expand(value)
		}
	}
	return filled
}

// AllowedVariables returns those of the named variables that are set.
func AllowedVariables(names []string) Variables {
	allowed := Variables{}
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			allowed[name] = value
		}
	}
	return allowed
}

// CheckVariables refuses a task that cannot be run, or also solved, with only the allowed variables.
func (t *Task) CheckVariables(allowed []string, solved bool) error {
	const missing exitcode.Kind = "task_variable_missing"
	for _, name := range t.neededVariables(solved) {
		if !slices.Contains(allowed, name) {
			return missing.New("task %s asks for your variable %s", t.UID(), name).
				WithHint("if you trust the task with it, allow it with --task-variable, or task_variables in the environment")
		} else if os.Getenv(name) == "" {
			return missing.New("task %s needs the variable %s, which is not set", t.UID(), name).WithHint("set it")
		}
	}
	return nil
}

func (s *Spec) neededVariables(solved bool) []string {
	if !s.InImage() {
		return nil
	}
	names := VariablesOf(s.Container.Env)
	for _, server := range s.Container.MCPServers {
		names = append(names, VariablesIn(slices.Collect(maps.Values(server.Headers))...)...)
	}
	for _, step := range s.AllSteps() {
		if names = append(names, VariablesOf(step.Verifier.Env)...); step.Verifier.Container != nil {
			names = append(names, VariablesOf(step.Verifier.Container.Env)...)
		}
		if solved && step.Solution != nil {
			names = append(names, VariablesOf(step.Solution.Env)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
