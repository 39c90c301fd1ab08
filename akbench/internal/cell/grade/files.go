package grade

import (
	"path"
	"slices"
	"strings"
)

// A fileIndex sorts the task's files once, so that no run has to go through them all.
type fileIndex struct {
	inWorkDir []string // by their paths from there, sorted

	// The rest hold paths from the top.
	tests, goTests, scripts []string
	byName                  map[string][]string
}

func (e *evaluator) index() *fileIndex {
	index, _ := e.files.Get(struct{}{}, func() (*fileIndex, error) {
		x := &fileIndex{byName: map[string][]string{}}
		for _, name := range e.start.Paths() {
			x.byName[path.Base(name)] = append(x.byName[path.Base(name)], name)
			if below, inside := fromWorkDir(e.start, name); inside {
				x.inWorkDir = append(x.inWorkDir, below)
			}
			if mayHoldTests(name) {
				x.tests = append(x.tests, name)
			}
			if strings.HasSuffix(name, "_test.go") {
				x.goTests = append(x.goTests, name)
			}
			if e.guard.IsScript(name) {
				x.scripts = append(x.scripts, name)
			}
		}
		slices.Sort(x.inWorkDir)
		return x, nil
	})
	return index
}
