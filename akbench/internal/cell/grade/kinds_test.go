package grade

import (
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
)

func TestEveryKindOfEvaluatorIsImplemented(t *testing.T) {
	for _, name := range descriptor.EvaluatorKind("").Choices() {
		if kinds[descriptor.EvaluatorKind(name)].bind == nil {
			t.Errorf("kinds has no row for %s", name)
		}
	}
}
