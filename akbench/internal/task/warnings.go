package task

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// Warnings lists what is allowed in a task, but may not be what its author meant.
func (t *Task) Warnings() (warnings []string) {
	// In each of these the task already says which old tests still hold.
	if t.HasSolution() || len(t.RequiredTests) > 0 || len(t.EditableTests) == 0 && t.Category == "testing" {
		return nil
	}
	settled := slices.Concat(t.EditableTests, t.Protected)
	if glob.Check(settled) != nil {
		return nil
	}
	for _, name := range testFilesIn(t.Prompt()) {
		if !glob.MatchesAny(settled, name) {
			warnings = append(warnings, fmt.Sprintf("the prompt names %s, whose old tests must all keep passing: "+
				"list it under editable_tests if the agent is meant to change them, or else under protected", name))
		}
	}
	return warnings
}

func testFilesIn(text string) (names []string) {
	endsPath := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
	}
	for word := range strings.FieldsFuncSeq(text, endsPath) {
		if name := path.Clean(strings.TrimRight(word, ".")); toolchain.IsTest(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
