package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// verdictText returns the file that the judge wrote or, since models often
// answer in place, the JSON in its reply.
func verdictText(dir, reply string) string {
	if text, err := textfile.ReadInside(dir, verdictFile, maxVerdictSize); err == nil {
		reply = text
	}
	if start, end := strings.Index(reply, "{"), strings.LastIndex(reply, "}"); 0 <= start && start < end {
		return reply[start : end+1]
	}
	return ""
}

type verdict struct {
	Axes []answer `json:"axes"`
}

type answer struct {
	Name       string   `json:"name"`
	Score      *float64 `json:"score"`
	Confidence *float64 `json:"confidence"`
	Code       string   `json:"code"`
	Evidence   string   `json:"evidence"`
}

// ParseAll reads a verdict that may score any axes of the type.
func ParseAll(text, typeName string, r *Rubric) ([]Score, error) {
	var verdict verdict
	if err := safefile.DecodeJSON(text, &verdict); err != nil {
		return nil, err
	}
	var names []string
	for _, a := range verdict.Axes {
		names = append(names, strings.ToLower(a.Name))
	}
	axes, err := r.Axes(typeName, names)
	if err != nil {
		return nil, err
	}
	return Parse(text, axes, r)
}

// Parse reads a verdict. Leaving an axis out is an error, so that a judge
// cannot drop a veto by saying nothing.
func Parse(text string, axes []Axis, r *Rubric) ([]Score, error) {
	var verdict verdict
	if err := safefile.DecodeJSON(text, &verdict); err != nil {
		return nil, err
	}
	var scores []Score
	for _, axis := range axes {
		i := slices.IndexFunc(verdict.Axes, func(a answer) bool { return strings.EqualFold(a.Name, axis.Name) })
		if i < 0 {
			return nil, fmt.Errorf("it does not score %s", axis.Name)
		}
		score, err := verdict.Axes[i].score(axis.Name, r)
		if err != nil {
			return nil, err
		}
		scores = append(scores, score)
	}
	return scores, nil
}

func (a answer) score(axis string, r *Rubric) (Score, error) {
	s := Score{Axis: axis, Confidence: 1, Code: a.Code, Evidence: a.Evidence}
	if a.Confidence != nil {
		s.Confidence = max(0, min(1, *a.Confidence))
	}
	if !s.Observed() {
		return s, nil
	}
	if a.Score == nil || *a.Score < 0 || *a.Score > 1 {
		return s, fmt.Errorf("the score of %s is not between 0 and 1", axis)
	}
	s.Score = r.Tier(*a.Score)
	return s, nil
}
