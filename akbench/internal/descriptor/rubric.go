package descriptor

import (
	"errors"
	"fmt"
	"strings"
)

// A Criterion is one quality of an agent's work that a model scores.
type Criterion struct {
	Name        string  `json:"name" check:"required" doc:"Criteria of one name share a mean score, across tasks."`
	Description string  `json:"description" check:"required" doc:"What earns 1, 0.5 and 0."`
	Weight      float64 `json:"weight" default:"1" check:"min=0.01" doc:"Its share of the rubric's score."`
	Required    bool    `json:"required,omitempty" doc:"With true, any score below 1 fails the run."`
	Advisory    bool    `json:"advisory,omitempty" doc:"With true, it is scored but has no say in the verdict."`
}

// Validate refuses a criterion that would both decide and not.
func (c *Criterion) Validate() error {
	if c.Required && c.Advisory {
		return errors.New("a criterion cannot be both required and advisory")
	}
	return nil
}

// DistinctCriteria refuses two criteria that a judge's answer could not tell apart.
func DistinctCriteria(criteria []Criterion) error {
	named := map[string]bool{}
	for _, c := range criteria {
		name := strings.ToLower(c.Name)
		if named[name] {
			return fmt.Errorf("two criteria are named %q", c.Name)
		}
		named[name] = true
	}
	return nil
}

// A Judge is the agent that scores criteria.
type Judge struct {
	Agent   string `json:"agent" check:"required" doc:"The id of an agent."`
	Model   string `json:"model,omitempty" doc:"Its model. Name one, or the judge changes with the agent's default."`
	Runtime string `json:"runtime,omitempty" doc:"The id of the runtime that serves the model. By default, the agent reaches its own vendor."`
}

// String names the judge as an arm is named.
func (j Judge) String() string { return strings.TrimSuffix(j.Agent+":"+j.Model, ":") }
