package generator

import (
	"testing"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func FuzzARuleKeepsItsMeaningAsASource(f *testing.F) {
	f.Add("---\ntargets: [cursor, roo]\ndescription: d\ncursor:\n  alwaysApply: true\n---\nText.\n")
	f.Add("---\nglobs: [\"**/*\"]\ncopilot:\n  excludeAgent: code-review\n---\n---\nText.\n")
	f.Add("[agents.claude.mcp_servers.a]\ncommand = 'a'\n")
	f.Add(`{"mcpServers": {"a": {"command": "a"}}, "cursor": {"mcpServers": {"a": null}}}`)
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		p := must.Value(plan.Open(root))
		for _, name := range []string{
			".rulesync/rules/a.md", ".rulesync/subagents/a.md", ".rulesync/skills/a/SKILL.md", ".rulesync/mcp.json",
			rulesyncSettings, rulerSettings,
		} {
			must.OK(t, p.Write(plan.Change{Path: name, Data: []byte(text)}))
		}
		for _, project := range Find(p, func() []string { return nil }) {
			for _, rule := range project.Rules {
				read, err := source.ParseRule(rule.Path, rule.Text(), agent.Reading{})
				if err != nil || read.Body != rule.Body || read.Activation != rule.Activation ||
					read.Targets.Line() != rule.Targets.Line() {
					t.Errorf("%+v was read back as %+v (%v)", rule, read, err)
				}
			}
		}
	})
}
