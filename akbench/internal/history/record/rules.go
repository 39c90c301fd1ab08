package record

// Versions of the rules by which a run's work is taken and graded. Raise
// GradingRules with any change that can give the same work another verdict or
// score, and check grade.UnchangedSince: no verdict rests on a mix of versions.
const (
	// FirstGradingRules is the version of a record that names none.
	FirstGradingRules = 1
	GradingRules      = 3
)
