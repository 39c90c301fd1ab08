package cli

import "runtime/debug"

// collectLessOften is for the short commands that read every source several times.
// At Go's default pace, collecting garbage takes up to a fifth of their time.
func collectLessOften() { debug.SetGCPercent(400) }
