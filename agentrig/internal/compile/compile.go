// Package compile turns the sources into each agent's files.
//
// Survey works out the files that are wanted, and compares each with the disk and the state.
// Stage then puts into the plan what can be changed without losing anything.
// kinds.go lists the kinds of file, and is where a new one is added.
package compile

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/install/legacy"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// ErrNoSources marks a repository without sources or earlier outputs.
var ErrNoSources = errors.New("there is nothing to compile")

// Options are the choices for one compile.
type Options struct {
	// Targets names the agents to write for, in place of the configured ones.
	// The files of the other configured agents are left as they are.
	Targets []string
	// Force replaces edited and foreign files, after a backup.
	Force bool
}

// Build is what a compile wants, set against what there is.
type Build struct {
	Sources *source.Set
	State   *state.State
	// Agents are those that this run writes for.
	Agents []*target.Target
	Blocks []Block
	// Outputs ends with the orphans: files that agentrig wrote and no longer wants.
	Outputs []*Output

	p     *plan.Plan
	force bool
	// narrowed is set when the options name the agents.
	narrowed bool
	// all holds every agent, with the paths that it has in the plan.
	all []*target.Target
	// kept are the agents whose files stay: those of this run and the configured ones.
	kept []*target.Target
	// reached are those that AGENTS.md has to serve: all of them, unless the user chose.
	reached []*target.Target
	// instructions is AGENTS.md with its blocks brought up to date.
	instructions string
	imports      []imported
	// sources holds the resolved paths of the source files, and sourceDirs those of their folders.
	sources    map[string]bool
	sourceDirs []string
	// private holds the sources that git ignores.
	private map[string]bool
	records map[string]state.Fingerprint
	notes   []note
	// guardList is the content of the guard hook's list, which is the same for every agent.
	guardList []byte
	// partKeys are the state's keys of blocks and servers.
	partKeys []string
	// committed holds the sources that git was asked for.
	committed map[string][]byte
	// committedServers returns the servers of the last commit.
	committedServers func() []mcp.Server
}

// Stage compiles the sources as the plan has them, and stages the result.
func Stage(ctx context.Context, p *plan.Plan, options Options) (*Build, error) {
	if err := refuseHome(p); err != nil {
		return nil, err
	}
	if err := legacy.RetireOutputs(p, options.Force); err != nil {
		return nil, err
	}
	build, err := Survey(ctx, p, options)
	if err != nil {
		return nil, err
	}
	if build.Sources.IsEmpty() && len(build.State.Outputs) == 0 && !build.State.IsInstalled() {
		if p.IsPersonal() {
			return nil, exitcode.New("no_sources", "%w in %s/.agents", ErrNoSources, p.Root()).
				WithHint(`write ~/%s, or bring in your agents' files with "agentrig import --global"`,
					source.PersonalInstructionsFile)
		}
		return nil, exitcode.New("no_sources", "%w in %s", ErrNoSources, p.Root()).
			WithHint(`set it up with "agentrig init", or bring in existing agent files with "agentrig import"`)
	}
	if err := build.stage(ctx); err != nil {
		return nil, err
	}
	return build, p.Fault
}

// Survey works out a compile without staging anything.
func Survey(ctx context.Context, p *plan.Plan, options Options) (*Build, error) {
	err := surveyCheckout(ctx, p)
	if err != nil {
		return nil, err
	}
	b := &Build{p: p, all: target.In(p), force: options.Force}
	if b.State, err = state.Load(p); err != nil {
		return nil, err
	}
	b.Sources = source.Load(ctx, p)
	if err := b.Sources.Err(); err != nil {
		return nil, err
	}
	if err := b.chooseAgents(options.Targets); err != nil {
		return nil, err
	}
	b.dropCompiledServers()
	b.findSources()
	b.findPrivate(ctx)
	if err := b.surveyBlocks(ctx); err != nil {
		return nil, err
	}
	wanted, err := b.render()
	if err != nil {
		return nil, err
	}
	if err := b.surveyFiles(ctx, b.withoutExposed(ctx, wanted)); err != nil {
		return nil, err
	}
	return b, b.refuseMissingSources(ctx)
}

func (b *Build) chooseAgents(names []string) error {
	configured, err := target.Configured(b.p, b.Sources.Config.Targets)
	if err != nil {
		return err
	}
	b.Agents, b.kept = configured, configured
	if len(names) > 0 {
		if b.Agents, err = target.Named(names); err != nil {
			return err
		}
		b.kept, _ = target.Named(target.IDs(slices.Concat(configured, b.Agents))) // ids are valid names
	}
	b.reached = b.kept
	if len(b.Sources.Config.Targets) == 0 {
		b.reached = target.All
	}
	if b.narrowed = len(names) > 0; b.p.IsPersonal() {
		return b.choosePersonalAgents()
	}
	return nil
}

// writesFor reports whether this run writes an agent's files. One that is only
// reached gets its instruction files unless the run was narrowed to others.
func (b *Build) writesFor(agent *target.Target) bool {
	return !b.narrowed || slices.Contains(b.Agents, agent)
}

// Served returns the agents that get at least their instruction files from this run.
func (b *Build) Served() []*target.Target {
	return slices.DeleteFunc(slices.Clone(b.reached), func(agent *target.Target) bool { return !b.writesFor(agent) })
}

func (b *Build) stage(ctx context.Context) error {
	b.records = make(map[string]state.Fingerprint, len(b.Outputs))
	if err := requireInCheckout(b.p, b.p.Staged()); err != nil { // an import may have chosen a file that is left out
		return err
	}
	if err := b.stageBlocks(); err != nil {
		return err
	}
	for _, output := range b.Outputs {
		if err := b.stageFile(output); err != nil {
			return err
		}
	}
	for _, edit := range editors {
		if err := edit(b, ctx); err != nil {
			return err
		}
	}
	b.noteManualSkills()
	b.noteTargets()
	b.spareLeftOut()
	b.keepOtherProfiles()
	b.noteLimits()
	b.stageNotes()
	b.State.Adopted = slices.DeleteFunc(b.State.Adopted, func(key string) bool {
		return b.records[key] == "" && !b.isRuleSource(key)
	})
	b.postponeRecords(ctx)
	return b.State.SaveOutputs(b.p, b.records, b.privateKeys())
}

func (b *Build) isRuleSource(name string) bool {
	return strings.HasPrefix(name, source.RulesDir+"/") && b.p.Exists(name)
}

// keepRecord carries a key's record over unchanged.
func (b *Build) keepRecord(key string) {
	if record := b.State.Outputs[key]; record != "" {
		b.records[key] = record
	}
}

// record notes that a key now holds data. Its name tells the format.
func (b *Build) record(key, name string, data []byte) {
	if record := b.State.Outputs[key]; record.Is(data) {
		b.records[key] = record // which saves reducing the text again
		return
	}
	b.records[key] = state.FingerprintOf(name, data)
}

func (b *Build) conflict(key, path, reason string) {
	b.keepRecord(key)
	b.p.Conflicts = append(b.p.Conflicts, plan.Conflict{Path: path, Reason: reason})
}

// Generated returns the paths of the files that are as compile wants them once the plan is applied.
func (b *Build) Generated() []string {
	var paths []string
	for _, output := range b.Outputs {
		if output.Kind != Orphan && !output.skipped && (output.Status < Edited || b.force && output.Kind != Workflow) {
			paths = append(paths, output.Path)
		}
	}
	return paths
}
