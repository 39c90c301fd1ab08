package install

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// Cursor reads these twice in every prompt, so each word counts double.
const (
	criticalRules = `## Critical Rules

1. These rules outrank existing code.
2. Report only results that you saw.
3. Ask before anything hard to undo. Never bypass a check.
4. After three failed attempts, stop and report.`

	harnessPointers = "Edit `AGENTS.md` or `.agents/`, then run `agentrig compile`."
)

// sectionNames are the blocks that init adds to AGENTS.md. From then on they are the user's to edit.
var sectionNames = []string{"critical-rules", "context", "commands", "dirmap", "harness"}

// titleKey holds, in the state, the title of an AGENTS.md that init made.
const titleKey = source.InstructionsFile + "#title"

func sectionKey(name string) string { return source.InstructionsFile + "#" + name }

// facts is what AGENTS.md says about the repository.
type facts struct {
	name, summary, folders string
	commands               toolchain.Commands
}

func gatherFacts(ctx context.Context, p *plan.Plan) facts {
	stacks := p.Project().Stacks()
	f := facts{name: filepath.Base(p.Root()), commands: p.Project().Commands(stacks)}
	f.summary = markdown.EscapeMarkers(summarize(ctx, p, stacks))
	if folders, more := topFolders(ctx, p); more {
		f.folders = "`" + strings.Join(folders, "/`, `") + "/` etc"
	} else if len(folders) > 0 {
		f.folders = "`" + strings.Join(folders, "/`, `") + "/`"
	}
	return f
}

func (f facts) hasSummary() bool { return f.summary != "" && !strings.HasPrefix(f.summary, stackLabel) }

// described returns the summary, or a sentence to hold its place.
func (f facts) described() string { return cmp.Or(f.summary, "The "+f.name+" repository.") }

// sectionsBudget is the size, in bytes, up to which the title and the blocks leave the whole harness under 4 KB in
// Cursor.
const sectionsBudget = 1090

// fittedSections is sections within the budget, and says what gave way for that, least useful first.
func (f facts) fittedSections(withInventory bool) (sections map[string]string, leftOut []string) {
	for _, part := range []string{"folders", "summary", "Install", "Build", "Lint"} {
		size := len(f.name)
		for name, text := range f.sections(true, leftOut) {
			size += len(markdown.WrapBlock(name, text))
		}
		if size <= sectionsBudget {
			break
		}
		leftOut = append(leftOut, part)
	}
	return f.sections(withInventory, leftOut), leftOut
}

// sections returns the content of each block that has something to say, by name.
func (f facts) sections(withInventory bool, leftOut []string) map[string]string {
	commands := []string{"## Commands\n"}
	for _, line := range []struct {
		label    string
		commands []string
	}{{"Install", f.commands.Install}, {"Build", f.commands.Build}, {"Test", f.commands.Test}, {
		"Lint", f.commands.Lint,
	}} {
		if len(line.commands) > 0 && !slices.Contains(leftOut, line.label) {
			commands = append(commands, "- "+line.label+": `"+strings.Join(line.commands, "`, `")+"`")
		}
	}
	sections := map[string]string{"critical-rules": criticalRules, "harness": harnessPointers}
	if f.hasSummary() && !slices.Contains(leftOut, "summary") {
		sections["context"] = "## What this repository is\n\n" + f.summary
	}
	if len(commands) > 1 {
		sections["commands"] = strings.Join(commands, "\n")
	}
	if f.folders != "" && !slices.Contains(leftOut, "folders") {
		sections["dirmap"] = "Folders: " + f.folders + "."
	}
	if withInventory {
		sections["harness"] += " Skills:\n\n" + markdown.WrapBlock(compile.InventoryBlock, "")
	}
	return sections
}

// withSections returns text with init's blocks added, and records them.
func (in *install) withSections(ctx context.Context, text string, own ownText) string {
	f := gatherFacts(ctx, in.p)
	isNew := strings.TrimSpace(text[:markdown.TrailingBlocks(text)]) == ""
	if isNew {
		title := template{titleKey, "# " + f.name + "\n"}
		in.follow(title)
		text = strings.TrimSpace(title.text+"\n"+text) + "\n"
	}
	_, hasInventory := markdown.FindBlock(text, compile.InventoryBlock)
	if !hasInventory && own.outgrows(sectionKey(compile.InventoryBlock)) { // agents list their skills themselves
		in.state.Templates[sectionKey(compile.InventoryBlock)] = declined
	}
	sections, leftOut := f.fittedSections(!hasInventory && !own.isEstablished())
	if slices.Contains(leftOut, "Install") {
		in.p.Note(plan.Note{Path: source.InstructionsFile, Message: "leaves out " + strings.Join(leftOut, ", ") +
			" to keep every prompt small; add what agents need"})
	}
	for _, name := range sectionNames {
		switch key := sectionKey(name); {
		case sections[name] == "" || own.outgrows(key):
			in.state.Templates[key] = declined
		case own.covers(key):
			in.decline(key)
		default:
			in.follow(template{key, sections[name]})
			text = markdown.SetBlock(text, name, sections[name])
		}
	}
	return text
}

// freshInstructions returns AGENTS.md as init would write it, with the compiled blocks of the present one.
func (in *install) freshInstructions(ctx context.Context, present string) string {
	text := in.withSections(ctx, "", ownText{})
	for _, name := range []string{compile.InventoryBlock, compile.RulesBlock, compile.IndexBlock} {
		if block, ok := markdown.FindBlock(present, name); ok &&
			in.state.Outputs[sectionKey(name)].Covers(source.InstructionsFile, []byte(block.Content)) {
			text = markdown.SetBlock(text, name, block.Content)
		}
	}
	return text
}

// addInstructions writes AGENTS.md, or adds the blocks to one that has never had them.
func (in *install) addInstructions(ctx context.Context, text string, own ownText) error {
	hadSections := slices.ContainsFunc(sectionNames, func(name string) bool {
		_, present := markdown.FindBlock(text, name)
		return present || markdown.HasBrokenBlock(text, name) || in.wasInstalled(sectionKey(name)) && text != ""
	})
	if hadSections {
		return nil
	}
	return in.p.WriteText(plan.Change{Path: source.InstructionsFile, Reason: "agentrig's blocks added"},
		in.withSections(ctx, text, own))
}
