package compile

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
)

func FuzzSplitRulesLosesOnlyLabels(f *testing.F) {
	f.Add("first\n" + ruleLabel + ".agents/rules/a.md -->\nA.\n" + ruleLabel + "../b.md -->\nB.")
	f.Fuzz(func(t *testing.T, content string) {
		rules := SplitRules(content)
		for _, line := range markdown.DroppedLines(content, strings.Join(slices.Collect(maps.Values(rules)), "\n")) {
			name := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(line), ruleLabel), " -->")
			if _, isLabel := rules[name]; !isLabel {
				t.Errorf("%q is lost from %q", line, rules)
			}
		}
	})
}
