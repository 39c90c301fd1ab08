package install

import "testing"

func TestFirstParagraphPassesOverBadgesAndTitles(t *testing.T) {
	readme := "<p align=center>\nA logo of some kind\n</p>\n\n# Tea\n[![ci](a.svg)](b) and more badges here\n\n" +
		"**Tea** brews [good](x.md)\ntea quickly:\n\nMore words follow here.\n"
	if got := shorten(firstParagraph(readme)); got != "Tea brews good tea quickly." {
		t.Errorf("got %q", got)
	}
}
