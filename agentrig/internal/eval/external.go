package eval

import (
	"cmp"
	"errors"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/results"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/judge"
)

// GradeExternal grades work that was scored outside agentrig. The text is a
// judge's verdict, which may also name the type, scenario and run; record holds the rest.
func GradeExternal(name, text string, record results.Record, r *judge.Rubric) (results.Record, error) {
	var header struct {
		Type, Scenario, Task string
		Run                  results.Name
	}
	err := safefile.DecodeJSON(text, &header)
	record.Type, record.Run, record.Judge = cmp.Or(header.Type, "run"), header.Run, record.JudgeModel
	record.Task, record.Scenario = header.Task, cmp.Or(record.Scenario, header.Scenario, header.Task)
	var scores []judge.Score
	if err == nil {
		scores, err = judge.ParseAll(text, record.Type, r)
	}
	if err == nil && (record.Scenario == "" || len(scores) == 0) {
		err = errors.New("it needs a scenario and some axes")
	}
	if err != nil {
		return record, exitcode.New("invalid_scores", "%s: %w", name, err).
			WithHint(`write {"type": "run", "scenario": "ID", "axes": [{"name": "AXIS", "score": 1}]}; "agentrig eval --rubric" lists the axes`)
	}
	producer, judged := target.ModelFamily(string(record.ProducerModel)), target.ModelFamily(string(record.JudgeModel))
	if producer != "" && producer == judged && !record.AllowSameFamily {
		return record, exitcode.New("same_family", "%s", familyClash(producer, judged)).
			WithHint("use another judge, or pass --allow-same-family")
	}
	record.ProducerFamily, record.JudgeFamily = results.Name(producer), results.Name(judged)
	record.Grade = r.Grade(record.Type, scores)
	return record, nil
}
