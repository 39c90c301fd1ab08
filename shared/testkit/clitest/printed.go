package clitest

import (
	"regexp"
	"slices"
	"strings"
)

// shownHome is what the docs call the reader's home folder.
const shownHome = "/home/dev"

var number = regexp.MustCompile(`\d+(\.\d+)?`)

// unprinted returns the first line of the output that a page shows which is not, in its turn, among the printed
// lines, or "". Times, sizes and column widths vary, so numbers and spacing are not compared. "..." is any text.
func unprinted(shown, printed string) string {
	rest := strings.Split(printed, "\n")
	for line := range strings.SplitSeq(shown, "\n") {
		want := wordsOf(line)
		if want == "" || want == "..." {
			continue
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*") + "$")
		at := slices.IndexFunc(rest, func(got string) bool { return pattern.MatchString(wordsOf(got)) })
		if at < 0 {
			return line
		}
		rest = rest[at+1:]
	}
	return ""
}

func wordsOf(line string) string {
	return number.ReplaceAllString(strings.Join(strings.Fields(line), " "), "0")
}
