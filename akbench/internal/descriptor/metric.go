package descriptor

// Metric declares a figure that runs can be compared by.
type Metric struct {
	Header
	MetricSpec `json:"metric" doc:"A figure to compare runs by. akbench lists a metric of yours as unavailable, and does not measure it."`
}

// MetricSpec is the body of a metric descriptor.
type MetricSpec struct {
	Group             string   `json:"group" default:"quality" doc:"Its group in the catalog, such as quality or efficiency."`
	Unit              string   `json:"unit,omitempty" doc:"Its unit, as the catalog shows it."`
	Direction         string   `json:"direction" default:"none" choices:"none,higher_is_better,lower_is_better" doc:"Which way is better."`
	Availability      string   `json:"availability" default:"computed" choices:"computed,derived,unavailable" doc:"How a value would be obtained. For readers only."`
	Requires          []string `json:"requires,omitempty" doc:"What it takes to measure it. For readers only."`
	BaselineRelative  bool     `json:"baseline_relative" doc:"Whether it is relative to a baseline. For readers only."`
	UnavailableReason string   `json:"unavailable_reason,omitempty" doc:"The reason that is shown in place of a value."`
	Notes             string   `json:"notes,omitempty" doc:"Free text for readers."`
}
