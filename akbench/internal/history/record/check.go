package record

// CheckOutcome is how one run fared on one behaviour check.
type CheckOutcome struct {
	Name string `json:"name"`
	// Applied is false if the check's condition did not arise, or the run cannot show it. Followed is then false too.
	Applied      bool `json:"applied"`
	Followed     bool `json:"followed"`
	Advisory     bool `json:"advisory,omitempty"`
	ModelWritten bool `json:"model_written,omitempty"`
	// Detail says why the check did not apply, or was not followed.
	Detail string `json:"detail,omitempty"`
}

// Checks returns the outcomes of the run's behaviour checks. One that was not graded has none.
func (r *Run) Checks() []CheckOutcome {
	if r.Evaluation == nil {
		return nil
	}
	return r.Evaluation.Checks
}
