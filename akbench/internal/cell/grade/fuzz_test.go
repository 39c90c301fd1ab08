package grade

import (
	"slices"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

func FuzzAScriptsResultIsPossible(f *testing.F) {
	f.Add([]byte(`{"verdict": "partial", "score": 0.5, "passed": 1, "total": 2, "details": {"a": 1}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		result := readScriptResult(data, sandbox.Result{})
		if score := result.Score; !slices.Contains(verdicts, result.Verdict) ||
			score != nil && (*score < 0 || *score > 1 || result.Verdict.Broken()) {
			t.Errorf("%s gave %+v", data, result)
		}
	})
}
