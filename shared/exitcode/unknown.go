package exitcode

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxListed is the number of valid names past which a hint stops listing them.
const maxListed = 12

// Unknown reports a name that is not among the valid ones of its kind, such as
// "agent", and hints at the nearest. Its code is "unknown_" plus the kind.
func Unknown(kind, name string, valid []string) *Error {
	err := New("unknown_"+strings.ReplaceAll(kind, " ", "_"), "unknown %s %q", kind, name)
	if nearest, ok := Nearest(name, valid); ok {
		return err.WithHint("did you mean %q?", nearest)
	}
	switch {
	case len(valid) == 0:
		return err.WithHint("there is no %s to choose from yet", kind)
	case len(valid) > maxListed:
		return err.WithHint("choose one of %s, and %d more", strings.Join(valid[:maxListed], ", "), len(valid)-maxListed)
	}
	return err.WithHint("choose one of %s", strings.Join(valid, ", "))
}

// Nearest returns the valid name that was most likely meant, if any is close.
func Nearest(name string, valid []string) (nearest string, ok bool) {
	name = strings.ToLower(name)
	best := max(2, len(name)/3) + 1
	for _, candidate := range valid {
		folded := strings.ToLower(candidate)
		if len(name) > 2*len(folded)+2 {
			continue
		}
		distance := levenshtein.ComputeDistance(name, folded)
		if len(name) >= 3 && strings.HasPrefix(folded, name) {
			distance = min(distance, 2)
		}
		// A name with every letter changed is no near miss, however short.
		if distance < best && distance < len(name) {
			nearest, best, ok = candidate, distance, true
		}
	}
	return nearest, ok
}

// Misspelled returns the valid name that name is a slip for. It is stricter than [Nearest], for
// places where other names are allowed: "date" is no slip for "name".
func Misspelled(name string, valid []string) (meant string, ok bool) {
	const lettersForTwoSlips = 8
	fold := func(s string) string {
		return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(s), "-", ""), "_", "")
	}
	letters := func(s string) []rune { return slices.Sorted(slices.Values([]rune(s))) }
	name = fold(name)
	best := 3
	for _, candidate := range valid {
		folded := fold(candidate)
		if len(name) > len(folded)+2 {
			continue
		}
		distance := levenshtein.ComputeDistance(name, folded)
		isSlip := distance < 2 || len(folded) >= lettersForTwoSlips || slices.Equal(letters(name), letters(folded))
		if isSlip && distance < best {
			meant, best, ok = candidate, distance, true
		}
	}
	return meant, ok
}
