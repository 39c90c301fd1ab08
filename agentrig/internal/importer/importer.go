// Package importer brings what people wrote in the agents' own files into the sources:
// files that were there before agentrig, and edits to files that it compiled.
//
// An imported file is archived and removed. The compile that follows in the
// same plan writes it again from the sources, if its agent needs it.
package importer

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install/legacy"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// Options are the choices for one import.
type Options struct {
	// Targets names the agents whose files are imported, in place of the configured ones.
	Targets []string
	// IncludeIgnored also imports files that git ignores, which may be personal, and into sources that it ignores.
	IncludeIgnored bool
	// LeaveGuards leaves deny rules and hooks to their agents, since sharing them adds a hook to every agent.
	LeaveGuards bool
}

// Item is one thing that was imported.
type Item struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Edit is set for an edit to a compiled file.
	Edit bool `json:"edit"`
}

type importer struct {
	ctx     context.Context
	p       *plan.Plan
	options Options
	state   *state.State
	// build is the compile as it stood before the import, and outputs its files by resolved path.
	build   *compile.Build
	outputs map[string]*compile.Output
	agents  []*target.Target
	// inUse are the agents that had files or were configured before the import.
	inUse []*target.Target
	// subfolders are those with agent files of their own.
	subfolders []string
	seen       map[string]bool
	// merged holds the instruction files that are now part of an AGENTS.md.
	merged map[string]bool
	// created holds the new sources that have yet to get their line endings.
	created map[string]bool
	// apart holds the rules that were made of root instruction files.
	apart []source.Rule
	// moves maps the files that are being imported to their places among the sources.
	moves map[string]string
	// shared holds the new sources that git ignores and that are made of files that it does not.
	shared       []string
	items        []Item
	stateChanged bool
}

// StageAndCompile stages the import and the compile that follows it. Finding nothing at all is no error.
func StageAndCompile(ctx context.Context, p *plan.Plan, options Options) ([]Item, error) {
	adoption := BeginAdoption(p)
	adoption.Sparing = true
	items, err := Stage(ctx, p, options)
	if err == nil && (len(items) > 0 || adoption.hasOpenFormats) && len(options.Targets) == 0 && !p.IsPersonal() {
		err = adoption.SaveAgents(ctx, p, items)
	}
	if err != nil {
		return nil, err
	}
	if _, err = compile.Stage(ctx, p, compile.Options{Targets: options.Targets}); errors.Is(err, compile.ErrNoSources) {
		return items, nil
	} else if err != nil {
		return nil, err
	}
	return items, RecordOrigin(ctx, p, items)
}

// Stage stages the import. A compile has to follow it.
func Stage(ctx context.Context, p *plan.Plan, options Options) ([]Item, error) {
	inUse := agentsInUse(p)
	items, err := StageLegacyEdits(ctx, p)
	if err != nil {
		return nil, err
	}
	if err := ignoreShipped(p); err != nil {
		return nil, err
	}
	generated, err := stageGenerators(ctx, p, options)
	if err != nil {
		return nil, err
	}
	items = append(items, generated...)
	build, err := compile.Survey(ctx, p, compile.Options{Targets: options.Targets})
	if err != nil {
		return nil, err
	}
	m := &importer{
		ctx: ctx, p: p, options: options, state: build.State, build: build, agents: build.Served(), items: items,
		outputs: map[string]*compile.Output{}, seen: map[string]bool{}, merged: map[string]bool{},
		moves: map[string]string{}, created: map[string]bool{},
	}
	for _, output := range build.Outputs {
		resolved, _ := p.Resolve(output.Path) // the survey has resolved it
		m.outputs[resolved] = output
	}
	m.recordOurs()
	m.subfolders = nestedFolders(p, build.Sources.Config, nestedNames(m.agents)...)
	m.inUse = inUse
	for _, step := range []func() error{
		m.importInstructions, m.importBlocks, m.importRules, m.importCommands, m.importSkills,
		m.unlinkSkills, m.importRoles,
		m.importServers, m.importGuards, m.saveShared, m.followMoves,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	noteGeneratorUses(p, generated)
	if !m.stateChanged {
		return m.items, nil
	}
	return m.items, m.state.Save(p)
}

// StageLegacyEdits retires the npm package's outputs, and keeps what people added to them.
func StageLegacyEdits(ctx context.Context, p *plan.Plan) ([]Item, error) {
	m := &importer{ctx: ctx, p: p}
	err := legacy.KeepEdits(ctx, p, func(output legacy.Output) error {
		m.items = append(m.items, Item{From: output.Path, To: output.Source, Edit: true})
		return m.applyToBody(output.Source, edit{after: output.Body})
	})
	return m.items, err
}

// recordOurs records the files and blocks that are agentrig's only because they equal
// what it would write, since the import may change what that is.
func (m *importer) recordOurs() {
	record := func(key, name string, data []byte) {
		if !m.state.Outputs[key].Covers(name, data) {
			m.state.Outputs[key], m.stateChanged = state.FingerprintOf(name, data), true
		}
	}
	for _, output := range m.build.Outputs {
		if output.Status == compile.Absent || output.Status >= compile.Edited {
			continue
		}
		if output.Kind == compile.Copy && m.state.Outputs[output.Path] == "" {
			m.state.Adopted = append(m.state.Adopted, output.Path)
		}
		record(output.Path, output.Path, output.Present.Data)
	}
	for _, block := range m.build.Blocks {
		if block.Status != compile.Absent && block.Status < compile.Edited {
			record(block.Key(), source.InstructionsFile, []byte(block.Present))
		}
	}
}

func topOf(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

// found is a file that holds something a person wrote.
type found struct {
	path     string // as the agent knows it
	resolved string
	// edited is the output that the file was compiled as, if it is one that has a source.
	edited *compile.Output
}

// written returns those of the paths that hold something to import, each file once.
func (m *importer) written(paths []string, to destination) []found {
	var files []found
	for _, name := range paths {
		resolved, err := m.p.Resolve(name)
		if err != nil || m.seen[resolved] || m.p.Kind(resolved) != plan.Regular || m.build.IsSource(resolved) {
			continue
		}
		m.seen[resolved] = true
		file := found{path: name, resolved: resolved}
		if output := m.outputs[resolved]; output != nil && output.Status < compile.Edited {
			continue
		} else if output != nil && output.Status == compile.Edited && output.Kind != compile.Orphan {
			file.edited = output
		} else if resolved != name && !isAgentPath(resolved) {
			m.note(name,
				"not imported, because a link leads to files that may serve another purpose; link to those from the "+
					"sources to share them")
			continue
		}
		files = append(files, file)
	}
	return m.withoutIgnored(files, to)
}

// isAgentPath reports whether a file is in a hidden folder or has the name of an instruction file.
func isAgentPath(name string) bool {
	return strings.Contains("/"+name, "/.") ||
		slices.Contains(target.InstructionFiles(target.All, false), path.Base(name))
}

func (m *importer) note(name, message string) { m.p.Note(plan.Note{Path: name, Message: message}) }

// done archives and removes a file whose content is now in the source at to.
func (m *importer) done(file found, to string) error {
	m.items = append(m.items, Item{From: file.path, To: to, Edit: file.edited != nil})
	if m.created[to] { // with the line endings of the file, so that git sees a move
		delete(m.created, to)
		text, _ := m.p.Text(to) // it has just been written
		change := plan.Change{Path: to, Reason: "imported", Data: m.p.WithLineEndingsOf(file.resolved, []byte(text))}
		if err := m.p.Write(change); err != nil {
			return err
		}
	}
	return m.remove(file, to, plan.Archived)
}

func (m *importer) remove(file found, to string, keep plan.Keep) error {
	if m.state.Outputs[file.path] == "" {
		m.adopt(file.path)
	}
	return m.p.Remove(plan.Change{Path: file.resolved, Keep: keep, Reason: "imported into " + to})
}

// adopt records that a file stands for something of the user's, which has to outlast an uninstall.
func (m *importer) adopt(name string) {
	m.state.Adopted, m.stateChanged = append(m.state.Adopted, name), true
}

// release makes a compiled file or server the user's own.
func (m *importer) release(key string) {
	if m.state.Outputs[key] != "" {
		delete(m.state.Outputs, key)
		m.stateChanged = true
	}
}

// writeSource stages a source's new text, and archives the old one if it loses a line.
func (m *importer) writeSource(name, text string) error {
	old, err := m.p.Text(name)
	if err != nil {
		return err
	}
	if m.created != nil && !m.p.Exists(name) {
		m.created[name] = true
	}
	change := plan.Change{Path: name, Reason: "imported"}
	if len(markdown.DroppedLines(old, text)) > 0 {
		change.Keep = plan.Archived
	}
	return m.p.WriteText(change, text)
}
