package pack

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// Program is something of a pack's that an agent starts without the model's choosing to.
type Program struct {
	Pack string `json:"pack"`
	// Kind is hook, script, server or shell.
	Kind string `json:"kind"`
	Path string `json:"path"`
	// Text is what runs.
	Text string `json:"text"`

	digest string
}

// programsIn returns the programs among a pack's items.
func programsIn(pack string, items []item) ([]Program, error) {
	// What a skill's hook does also depends on the scripts beside it.
	scripts := map[string]string{}
	for _, it := range items {
		if !isMarkdown(it.key) {
			scripts[unitOf(pack, it.key)] += digest(it.data)
		}
	}
	var programs []Program
	for _, it := range items {
		add := func(kind, text, depends string) {
			programs = append(programs,
				Program{pack, kind, it.key, text, manifest.Bytes([]byte(it.key + text + depends))})
		}
		switch {
		case it.server != nil:
			add("server", string(it.data), "")
		case it.key == source.PackGuardsFile(pack):
			guards, err := guard.Parse("the pack's "+it.from, it.text())
			if err != nil {
				return nil, err
			}
			for _, hook := range guards.Hooks {
				add("hook", hook.String(), fmt.Sprint(hook.Globs))
			}
		case isBelowAny([]string{hooksDir}, it.key):
			add("script", strings.TrimSpace(it.text()), digest(it.data))
		case isBelowAny([]string{source.CommandsDir}, it.key) || strings.EqualFold(path.Base(it.key), source.SkillFile):
			doc, _ := frontmatter.Parse(it.text()) // an unclosed header declares nothing
			for _, field := range doc.Fields {
				if strings.EqualFold(field.Key, "hooks") || strings.Contains(field.Source, "hooks:") ||
					strings.Contains(field.Source, `hooks":`) {
					add("hook", strings.TrimSpace(field.Source), scripts[unitOf(pack, it.key)])
				}
			}
			for _, command := range target.ShellCommands(doc.Body) {
				add("shell", command, scripts[unitOf(pack, it.key)])
			}
		}
	}
	return programs, nil
}

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// approve records the programs in the lock, and returns those that it did not have.
func (l *Lock) approve(programs []Program) (fresh []Program) {
	before := l.Approved
	l.Approved = nil
	for _, program := range programs {
		if l.Approved = append(l.Approved, program.digest); !slices.Contains(before, program.digest) {
			fresh = append(fresh, program)
		}
	}
	slices.Sort(l.Approved)
	l.Approved = slices.Compact(l.Approved)
	return fresh
}

// ErrNoConsent is the failure of a change that brings programs which the user has not agreed to.
var ErrNoConsent = exitcode.New("needs_consent", "the pack has hooks, servers or shell commands that agents would run").
	WithHint("nothing was changed; read them, and if you agree run the command again with --trust")
