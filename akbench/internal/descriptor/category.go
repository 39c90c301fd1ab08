package descriptor

// Category declares a kind of task.
type Category struct {
	Header
	CategorySpec `json:"category" doc:"A kind of task."`
}

// CategorySpec is the body of a category descriptor.
type CategorySpec struct {
	Enabled           bool         `json:"enabled" default:"true" doc:"Tasks of a disabled category are invalid."`
	Difficulties      []Difficulty `json:"difficulties" default:"[easy, medium, hard, expert]" doc:"The difficulties that its tasks may have."`
	DefaultEvaluators []string     `json:"default_evaluators,omitempty" doc:"Advice for the authors of tasks."`
	TaskRequirements  []string     `json:"task_requirements,omitempty" doc:"Advice for the authors of tasks."`
	Notes             string       `json:"notes,omitempty" doc:"Free text for readers."`
}

// Difficulty is a task author's estimate of how hard the task is.
type Difficulty string

// Choices lists the difficulties, from the easiest.
func (Difficulty) Choices() []string { return []string{"easy", "medium", "hard", "expert"} }
