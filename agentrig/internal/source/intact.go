package source

import (
	"bytes"
	"context"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
)

// The blocks of AGENTS.md that compile maintains.
const (
	InventoryBlock = "skills-inventory"
	RulesBlock     = "rules"
	IndexBlock     = "rule-index"
)

const conflictStart = "<<<<<<<"

// OwnInstructions returns AGENTS.md without the blocks that compile maintains.
func (s *Set) OwnInstructions() string { return withoutBlocks(s.Instructions) }

func withoutBlocks(text string) string {
	return markdown.RemoveBlock(markdown.RemoveBlock(markdown.RemoveBlock(text, IndexBlock), RulesBlock), InventoryBlock)
}

// ConflictsAcrossBlocks reports whether AGENTS.md has a merge conflict that reaches past the markers of the
// compiled blocks, and whose two sides differ in those blocks alone. Compile resolves it.
func ConflictsAcrossBlocks(text string) bool {
	if !strings.Contains(text, conflictStart) || !strings.Contains(withoutConflictsInBlocks(text), conflictStart) {
		return false
	}
	ours, theirs, conflicted := markdown.ConflictSides(text)
	return conflicted && ours != theirs &&
		strings.TrimSpace(withoutBlocks(ours)) == strings.TrimSpace(withoutBlocks(theirs))
}

// IsPlainName reports whether a path can be written in a line of AGENTS.md and in the state, and read back the same.
func IsPlainName(name string) bool {
	return utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
}

func (s *Set) checkIntact(ctx context.Context, p *plan.Plan) {
	files := s.Files()
	p.Preload(files)
	for _, file := range files {
		s.report(file, CheckIntact(ctx, p, file))
	}
}

// CheckIntact refuses the first file that would spoil what is compiled from it, by its name or by a merge conflict.
func CheckIntact(ctx context.Context, p *plan.Plan, files ...string) error {
	for _, file := range files {
		if !IsPlainName(file) {
			return exitcode.New("bad_name", "%q: the name is not UTF-8, or has a control character", file).
				WithHint("rename it")
		}
		if line := conflictIn(ctx, p, file); line > 0 {
			return exitcode.New("merge_conflict", "%s:%d: a merge conflict starts here", file, line).
				WithHint(`resolve it, then run the command again; if it is an example, put it in a code fence`)
		}
	}
	return nil
}

// conflictIn returns the line at which a source has a merge conflict, or 0.
func conflictIn(ctx context.Context, p *plan.Plan, file string) int {
	// What cannot be read is reported where it is needed. UTF-16 shows its markers only once it is decoded.
	if raw, _ := p.Read(file); !bytes.Contains(raw.Data, []byte(conflictStart)) &&
		!bytes.Contains(raw.Data, []byte("<\x00<\x00")) {
		return 0
	}
	text, _ := p.Text(file)
	if file == InstructionsFile {
		if ConflictsAcrossBlocks(text) {
			return 0
		}
		text = withoutConflictsInBlocks(text)
	}
	if _, _, conflicted := markdown.ConflictSides(text); !conflicted {
		return 0
	}
	isMarkdown := strings.HasPrefix(strings.ToLower(path.Ext(file)), ".md")
	number, inCode := 0, 0
	for line, isCode := range mdfile.Lines(text) {
		switch number++; {
		case !strings.HasPrefix(line, conflictStart):
		case isMarkdown && !isCode:
			return number
		case inCode == 0:
			inCode = number
		}
	}
	// In code the markers may be an example, so only git can tell.
	if p.IsUnmerged(ctx, file) {
		return inCode
	}
	return 0
}

// withoutConflictsInBlocks disarms the markers inside the compiled blocks, which compile resolves by itself.
func withoutConflictsInBlocks(text string) string {
	for _, name := range []string{InventoryBlock, RulesBlock, IndexBlock} {
		if block, ok := markdown.FindBlock(text, name); ok && block.Content != "" {
			text = strings.Replace(text, block.Content, strings.ReplaceAll(block.Content, conflictStart, ""), 1)
		}
	}
	return text
}
