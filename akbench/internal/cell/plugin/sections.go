package plugin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// maxSplitSize limits a file that is split into sections.
const maxSplitSize = 256 * textfile.KiB

type heading struct {
	title string
	// start is the offset of its line.
	level, start int
	// bare says that no text follows it before the next heading.
	bare bool
}

// sections cuts a file at the highest level of heading that occurs twice, and at those above it.
func sections(file, text string) (parts []Part, _ error) {
	if len(text) > maxSplitSize {
		return nil, Fault("plugin_too_large", "%s is over 256 KiB, too large to split", file).
			WithHint("put its parts in a folder, as files")
	}
	all := headings(text)
	level, seen := 6, map[int]bool{}
	for _, h := range all {
		if seen[h.level] {
			level = min(level, h.level)
		}
		seen[h.level] = true
	}
	cuts := aroundCompiledBlocks(text, slices.DeleteFunc(slices.Clone(all), func(h heading) bool { return h.level > level }))
	if len(cuts) == 0 || strings.TrimSpace(text[:cuts[0].start]) != "" {
		cuts = slices.Insert(cuts, 0, heading{title: "introduction"})
	}
	for i, h := range cuts {
		end := len(text)
		if i+1 < len(cuts) {
			end = cuts[i+1].start
		}
		hasSubsections := slices.ContainsFunc(all, func(sub heading) bool {
			return sub.start > h.start && sub.start < end
		})
		parts = append(parts, Part{
			Name: cmp.Or(h.title, "untitled"), Fixed: h.bare && !hasSubsections,
			content: files{file: regular([]byte(text[h.start:end]))},
		})
	}
	return parts, nil
}

// aroundCompiledBlocks makes one part of each block that agentrig writes, so that none sticks to the user's own text.
func aroundCompiledBlocks(text string, cuts []heading) []heading {
	for _, at := range CompiledBlock().FindAllStringSubmatchIndex(text, -1) {
		block := heading{title: text[at[2]:at[3]], start: at[0]}
		inside := func(h heading) bool { return h.start >= at[0] && h.start < at[1] }
		if first := slices.IndexFunc(cuts, inside); first >= 0 {
			block.title = cuts[first].title
		}
		cuts = append(slices.DeleteFunc(cuts, inside), block)
	}
	slices.SortFunc(cuts, func(a, b heading) int { return a.start - b.start })
	return cuts
}

// headings finds those outside front matter, code, lists and quotes.
func headings(text string) (all []heading) {
	body := text
	if doc, err := frontmatter.Parse(text); err == nil && strings.HasSuffix(text, doc.Body) {
		body = doc.Body
	}
	start := len(text) - len(body)
	for block := range mdfile.Blocks(body) {
		switch {
		case block.Kind == mdfile.Heading && !block.Nested:
			title := strings.Join(strings.Fields(block.Content), " ")
			all = append(all, heading{title: title, level: block.Level, start: start, bare: true})
		case block.Kind != mdfile.Blank && len(all) > 0:
			all[len(all)-1].bare = false
		}
		start += len(block.Text)
	}
	return all
}
