package markdown

import (
	"context"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Merge applies the changes from base to theirs to ours. Where both changed
// the same lines the result keeps both versions and is not clean.
func Merge(ctx context.Context, base, ours, theirs string) (merged string, clean bool, err error) {
	switch {
	case ours == base || ours == theirs:
		return theirs, true, nil
	case theirs == base:
		return ours, true, nil
	}
	return mergeWithGit(ctx, terminated(base), terminated(ours), terminated(theirs))
}

// Union returns the lines of both texts, with those that they share once. It is the merge for want of a base.
func Union(ours, theirs string) string {
	ours = terminated(ours)
	var out strings.Builder
	done := 0
	for _, edit := range udiff.Lines(ours, terminated(theirs)) {
		out.WriteString(ours[done:edit.End])
		out.WriteString(edit.New)
		done = edit.End
	}
	return out.String() + ours[done:]
}

// DroppedLines returns the lines of before that after lacks, blank lines and indentation aside.
func DroppedLines(before, after string) []string {
	kept := map[string]bool{"": true}
	for line := range strings.Lines(after) {
		kept[strings.TrimSpace(line)] = true
	}
	var dropped []string
	for line := range strings.Lines(before) {
		if !kept[strings.TrimSpace(line)] {
			dropped = append(dropped, strings.TrimSuffix(line, "\n"))
		}
	}
	return dropped
}

// ConflictSides splits a text with git's conflict markers into its two versions.
func ConflictSides(text string) (ours, theirs string, conflicted bool) {
	const (
		shared = iota
		inOurs
		inBase
		inTheirs
	)
	var left, right strings.Builder
	at := shared
	for line := range strings.Lines(text) {
		switch {
		case at == shared && strings.HasPrefix(line, "<<<<<<<"):
			at = inOurs
		case at == inOurs && strings.HasPrefix(line, "|||||||"):
			at = inBase
		case at != shared && strings.TrimSpace(line) == "=======":
			at = inTheirs
		case at == inTheirs && strings.HasPrefix(line, ">>>>>>>"):
			at, conflicted = shared, true
		default:
			if at == shared || at == inOurs {
				left.WriteString(line)
			}
			if at == shared || at == inTheirs {
				right.WriteString(line)
			}
		}
	}
	if !conflicted {
		return text, text, false
	}
	return left.String(), right.String(), true
}

func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
