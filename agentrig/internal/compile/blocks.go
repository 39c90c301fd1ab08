package compile

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
)

// The blocks of AGENTS.md that compile maintains.
const (
	InventoryBlock = source.InventoryBlock
	RulesBlock     = source.RulesBlock
	IndexBlock     = source.IndexBlock
)

const (
	indexHeading = "## Rules\n\nRead the rule that applies.\n"
	alwaysScope  = ": always; read it first, unless you were given its text"
	ruleLabel    = "<!-- from "
)

// Block is a part of AGENTS.md that is made from other sources.
type Block struct {
	Name string
	// Want is empty if the block is not needed.
	Want, Present string
	Status        Status
}

// Key returns the block's key in the state.
func (block Block) Key() string { return source.InstructionsFile + "#" + block.Name }

// takes reports whether the wanted content goes in.
func (b *Build) takes(block Block) bool {
	return block.Status != Current && (block.Status < Edited || b.force)
}

func (b *Build) surveyBlocks(ctx context.Context) error {
	b.instructions = b.Sources.Instructions
	b.findImports(ctx)
	blocks := []Block{
		{Name: InventoryBlock, Want: b.inventory()}, {Name: RulesBlock, Want: b.alwaysOn()},
		{Name: IndexBlock, Want: b.index()},
	}
	if err := b.settleAcrossBlocks(ctx, blocks); err != nil {
		return err
	}
	for _, block := range blocks {
		if markdown.HasBrokenBlock(b.instructions, block.Name) {
			return exitcode.New("broken_marker", "%s has only one of the two markers of its %s block",
				source.InstructionsFile, block.Name).
				WithHint("put back the missing one, or delete the other: they read %q",
					markdown.WrapBlock(block.Name, "…"))
		}
		found, ok := markdown.FindBlock(b.instructions, block.Name)
		if !ok && (block.Want == "" || block.Name == InventoryBlock) {
			continue // agents list their skills themselves, so the inventory is only kept where init put it
		}
		if block.Present = source.TrimBody(found.Content); ok {
			block.Status = b.blockStatus(ctx, block)
		}
		switch {
		case !b.takes(block):
		case block.Want == "":
			b.instructions = markdown.RemoveBlock(b.instructions, block.Name)
		default:
			b.instructions = markdown.SetBlock(b.instructions, block.Name, block.Want)
		}
		b.Blocks = append(b.Blocks, block)
	}
	return nil
}

func (b *Build) blockStatus(ctx context.Context, block Block) Status {
	var want []byte
	if block.Want != "" {
		want = []byte(block.Want)
	}
	record := b.State.Outputs[block.Key()]
	status := statusOf(source.InstructionsFile, record, want, []byte(block.Present))
	if status >= Edited && block.Name == InventoryBlock && len(block.AddedLines()) == 0 {
		return Stale
	}
	if status == Edited && (block.Name == RulesBlock && b.rulesRepeatLastCommit(ctx, block) || b.isMerge(ctx, block)) {
		return Stale
	}
	// The npm package listed descriptions too, and kept no record.
	if status == Foreign && block.Name == InventoryBlock &&
		!slices.ContainsFunc(block.AddedLines(), func(line string) bool { return !strings.Contains(line, "` — ") }) {
		return Stale
	}
	return status
}

// AddedLines returns the lines of the inventory or the index that agentrig would not have written.
func (block Block) AddedLines() []string {
	return slices.DeleteFunc(markdown.DroppedLines(block.Present, block.Want+"\n"+indexHeading), func(line string) bool {
		name, listed := strings.CutPrefix(strings.TrimSpace(line)[1:], " `")
		return line == "{{SKILLS_INVENTORY}}" || line == noSkills || listed && strings.Index(name, "`") == len(name)-1
	})
}

const noSkills = "(none)"

func (b *Build) inventory() string {
	var lines []string
	for _, skill := range b.Sources.Skills {
		if !skill.Manual && skill.Targets == nil && b.fitsInstructions(skill.Path) {
			lines = append(lines, "- `"+skill.Name+"`")
		}
	}
	if len(lines) == 0 {
		return noSkills
	}
	return markdown.EscapeMarkers(strings.Join(lines, "\n"))
}

func (b *Build) alwaysOn() string {
	var parts []string
	for _, rule := range b.Sources.Rules {
		if b.isInlined(&rule) && rule.Body != "" {
			parts = append(parts, ruleLabel+rule.Path+" -->\n\n"+b.inlined(rule))
		}
	}
	return markdown.EscapeMarkers(strings.Join(parts, "\n\n"))
}

// inlined returns a rule's text as it stands in AGENTS.md.
func (b *Build) inlined(rule source.Rule) string {
	return mdfile.WithFenceClosed(b.moved(rule.Body, rule.Path, source.InstructionsFile))
}

// SplitRules cuts the content of the rules block into each rule's text, by the path of
// its source. Text before the first rule stands under "".
func SplitRules(content string) map[string]string {
	lines := map[string][]string{}
	current := ""
	for line := range strings.Lines(content) {
		name, opens := strings.CutPrefix(strings.TrimSpace(line), ruleLabel)
		if name, closes := strings.CutSuffix(name, " -->"); opens && closes &&
			strings.HasPrefix(name, source.RulesDir+"/") && fs.ValidPath(name) && source.IsRuleFile(name) {
			current, line = name, ""
		}
		lines[current] = append(lines[current], line)
	}
	texts := make(map[string]string, len(lines))
	for name := range lines {
		texts[name] = source.TrimBody(strings.Join(lines[name], ""))
	}
	return texts
}

// index lists the rules that some reached agent cannot load by itself at the right moment.
func (b *Build) index() string {
	someLack := func(has func(*target.Target) bool) bool {
		return slices.ContainsFunc(b.reached, func(agent *target.Target) bool { return !has(agent) })
	}
	var lines strings.Builder
	for i := range b.Sources.Rules {
		lines.WriteString(b.indexLine(&b.Sources.Rules[i]))
	}
	if someLack(func(a *target.Target) bool { return a.Instructions.Nested != nil && !a.Instructions.NestedAtStart }) {
		for _, nested := range b.indexedNested() {
			if b.fitsInstructions(nested.Path) {
				fmt.Fprintf(&lines, "\n- `%s`: `%s/**`", nested.Path, glob.Escape(nested.Name))
			}
		}
	}
	if someLack(func(a *target.Target) bool { return a.Instructions.ImportsIn != nil }) {
		for _, found := range b.imports {
			if found.dir == "." {
				fmt.Fprintf(&lines, "\n- `%s`%s", found.path, alwaysScope)
			} else {
				fmt.Fprintf(&lines, "\n- `%s`: `%s/**`", found.path, glob.Escape(found.dir))
			}
		}
	}
	listed := b.withLeftOutImports(markdown.EscapeMarkers(lines.String()))
	if listed == "" {
		return ""
	}
	return indexHeading + listed
}

// instructionBytes returns AGENTS.md as it will be on disk, or nil if it has no text.
func (b *Build) instructionBytes() ([]byte, error) {
	file, err := b.p.Read(source.InstructionsFile)
	switch {
	case err != nil || strings.TrimSpace(b.instructions) == "":
		return nil, err
	case b.instructions == b.Sources.Instructions && utf8.Valid(file.Data):
		return file.Data, nil
	}
	return file.Encode(b.instructions), nil
}

func (b *Build) stageBlocks() error {
	change := plan.Change{Path: source.InstructionsFile, Reason: "its compiled blocks"}
	change.Cosmetic = !source.ConflictsAcrossBlocks(b.Sources.Instructions)
	for _, block := range b.Blocks {
		if block.Status >= Edited && !b.force {
			b.conflict(block.Key(), source.InstructionsFile, "has edits in its "+block.Name+" block, which is compiled")
			continue
		}
		if block.Status >= Edited {
			change.Keep = plan.Beside
		}
		if block.Want != "" {
			b.record(block.Key(), source.InstructionsFile, []byte(block.Want))
		}
		change.Cosmetic = change.Cosmetic && (block.Status == Current || block.Status == Reformatted)
	}
	file, err := b.p.Read(source.InstructionsFile)
	switch {
	case err != nil || b.instructions == b.Sources.Instructions && utf8.Valid(file.Data):
		return err
	case b.instructions == "" && !b.p.IsLink(source.InstructionsFile):
		return b.p.Remove(change)
	case !utf8.Valid(file.Data):
		change.Reason, change.Cosmetic = "saved as UTF-8, which is all that agents read", false
	}
	change.Data, change.Executable = file.Encode(b.instructions), file.Executable
	return b.p.Write(change)
}
