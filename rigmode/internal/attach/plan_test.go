package attach

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/rigmode/internal/mode"
	"github.com/rigkit-dev/rigkit/shared/agent"
)

func TestNothingIsSilentlyCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := agent.Limit{Max: rapid.IntRange(300, 3000).
			Draw(t, "max"), Unit: rapid.SampledFrom([]agent.Unit{agent.Bytes, agent.Characters}).Draw(t, "unit")}
		var choices []Choice
		for i, size := range rapid.SliceOfN(rapid.IntRange(0, 300), 1, 40).Draw(t, "sizes") {
			name := "é" + strconv.Itoa(i)
			m := &mode.Mode{
				Name: name, Path: "/modes/" + name + ".md", Body: "<" + name + strings.Repeat("🙂", size) + ">",
			}
			choices = append(choices, Choice{Mode: m, Outcome: Inline})
		}
		plan := NewPlan(choices, limit)
		room := limit.Max - limit.Size(plan.Text)
		if room < 0 {
			t.Fatalf("%d over the limit", -room)
		}
		for _, c := range plan.Choices {
			whole, named := strings.Contains(plan.Text, c.Body), strings.Contains(plan.Text, c.Path)
			if whole != (c.Outcome == Inline) || named != (c.Outcome == ByReference) {
				t.Fatalf("%s is %s in:\n%s", c.Name, c.Outcome, plan.Text)
			}
			if c.Outcome == ByReference && limit.Size(c.Body) < room {
				t.Fatalf("%s would have fitted in the %d left", c.Name, room)
			}
		}
		if omitted := len(plan.Names(Omitted)); omitted > 0 && !strings.HasSuffix(plan.Text, omission(omitted)) {
			t.Fatalf("no word of %d omitted modes", omitted)
		}
	})
}
