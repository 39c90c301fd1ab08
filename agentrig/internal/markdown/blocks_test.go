package markdown

import (
	"strings"
	"testing"
)

func TestFindPairsByName(t *testing.T) {
	text := "Use `<!-- AGENTRIG:in:start -->`.\n" +
		WrapBlock("out", "a\n<!--AGENTRIG:in:start-->\nb\n<!--  AGENTRIG:in:end  -->")
	if block, ok := FindBlock(text, "in"); !ok || block.Content != "b" || block.Line != 4 {
		t.Errorf("got %+v, %v", block, ok)
	}
	if at := TrailingBlocks(text); text[:at] != "Use `<!-- AGENTRIG:in:start -->`.\n" {
		t.Errorf("the blocks start after %q", text[:at])
	}
	if HasBrokenBlock(text, "in") || !HasBrokenBlock("<!-- AGENTRIG:in:end -->", "in") {
		t.Error("Broken is wrong")
	}
}

func FuzzSetAndRemove(f *testing.F) {
	f.Add("# Title\n", "content with <!-- AGENTRIG:x:end --> in it")
	f.Add("", "<!--\tAGENTRIG:x:end-->")
	f.Fuzz(func(t *testing.T, text, content string) {
		TrailingBlocks(text)
		if strings.Contains(text, markerTag) || text != "" && !strings.HasSuffix(text, "\n") {
			return
		}
		with := SetBlock(text, "x", EscapeMarkers(content))
		if block, ok := FindBlock(with, "x"); !ok || block.Content != strings.Trim(EscapeMarkers(content), "\n") {
			t.Fatalf("found %q in %q", block.Content, with)
		}
		if without := RemoveBlock(with, "x"); without != text {
			t.Errorf("%q became %q", text, without)
		}
	})
}
