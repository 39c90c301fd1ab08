// Package plugin adds things to an agent, takes them away for the control arm,
// and gathers the evidence that they were installed, loaded and used.
//
// Library.Plan works out, once for a task and an agent, how the workspace and the home
// must change. Each run then sets up its own home and keeps its own Watch.
// A router's plugins are only observed: see Observe.
package plugin

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Choice switches one plugin on or off. Off is more than leaving it out: the
// task's own copy is removed too, and the run records the absence.
type Choice struct {
	Descriptor *descriptor.Plugin
	Enabled    bool
}

// A Library reads each of a project's plugins once. It is safe for concurrent use.
type Library struct {
	Project *project.Project
	// Sandbox runs agentrig and rigmode.
	Sandbox sandbox.Sandbox

	read concurrent.Memo[*descriptor.Plugin, source]
}

// Target is the agent and the task that plugins are installed for.
type Target struct {
	// Client is the real client's name, or empty for any other agent.
	Client string
	Base   *workspace.Base
	// Subdir is the folder of the workspace in which the agent starts.
	Subdir string
	Prompt string
	// Source is the folder of the task's repository, if that is on this machine.
	Source string
	// Image is set for a task that lives in its image.
	Image *Image
}

// Layout is what a set of choices does to the runs of one Target. It is safe
// for concurrent use.
type Layout struct {
	// Changes turns the task's files into the arm's.
	Changes workspace.Diff
	// Tools, ReadOnly and Hosts are what the plugins need of the sandbox.
	Tools, ReadOnly, Hosts []string
	// Secrets holds the user's credentials that the plugins are given, by name.
	Secrets map[string]string
	// Withheld names the entries of Image.Skills that the agent must not find, wherever the image holds them.
	Withheld []string

	library *Library
	target  Target
	client  client
	tree    *tree
	home    files
	plugins []*placed
	// ownSettings holds the hooks, commands and MCP files that were taken with the task's own harness.
	ownSettings files
	taskSkills  files
}

// placed is one plugin in a Layout.
type placed struct {
	Choice
	// top is where the plugin's own files are; see Location.
	top string
	// content is the plugin's own files, or else the task's copy of it.
	content files
	// pages is what the content imports.
	pages     files
	source    source
	installed record.Evidence
	signs     []sign
	skills    []string
	servers   map[string]descriptor.MCPServer
	// differences set a plugin that is on apart from the like ones that are off.
	differences []difference
}

// A kind is the code for one type of plugin.
type kind struct {
	// clear removes the task's own copy, in either arm, and learns the plugin's signs.
	clear func(context.Context, *Layout, *placed) error
	// install adds the plugin, and says where.
	install func(context.Context, *Layout, *placed) (string, error)
}

func kindOf(d *descriptor.Plugin) kind {
	return map[string]kind{
		descriptor.InstructionsPlugin: {clearInstructions, installInstructions},
		descriptor.SkillsPlugin:       {clearSkills, installSkills},
		descriptor.MCPPlugin:          {clearMCP, installMCP},
		descriptor.AgentrigPlugin:     {clearAgentrig, installAgentrig},
		descriptor.RigmodePlugin:      {clearRigmode, installRigmode},
		descriptor.MemoryPlugin:       {clearMemory, installMemory},
	}[d.Type]
}

// Plan returns the layout for the choices. Those of a router's plugins are ignored.
func (lib *Library) Plan(ctx context.Context, target Target, choices []Choice) (*Layout, error) {
	l := &Layout{
		library: lib, target: target, client: clientNamed(target.Client), tree: newTree(target.Base), home: files{},
		Secrets: map[string]string{},
	}
	if err := l.readTaskSkills(); err != nil {
		return nil, err
	}
	for _, choice := range choices {
		if !choice.Descriptor.InRouter() {
			l.plugins = append(l.plugins, &placed{Choice: choice, installed: no("switched off")})
		}
	}
	// All is cleared before anything is installed, so one plugin never removes another. A harness is
	// cleared last, so that it cannot bring back a hook or server that another plugin took out.
	// It is built from what it finds, so it is installed first and finds only its own.
	harnesses := slices.DeleteFunc(slices.Clone(l.plugins), func(p *placed) bool { return !p.isHarness() })
	others := slices.DeleteFunc(slices.Clone(l.plugins), (*placed).isHarness)
	for _, p := range slices.Concat(others, harnesses) {
		if err := l.clear(ctx, p); err != nil {
			return nil, fmt.Errorf("plugin %s: %w", p.Descriptor.ID, err)
		}
	}
	l.findDifferences()
	l.offerTaskSkills()
	if err := l.offerTaskServers(); err != nil {
		return nil, err
	}
	for _, p := range slices.Concat(harnesses, others) {
		if err := l.install(ctx, p); err != nil {
			return nil, fmt.Errorf("plugin %s: %w", p.Descriptor.ID, err)
		}
	}
	l.discountShared()
	var err error
	l.Changes, err = l.tree.diff()
	return l, err
}

func (p *placed) isHarness() bool { return p.Descriptor.Type == descriptor.AgentrigPlugin }

func (l *Layout) clear(ctx context.Context, p *placed) error {
	source, err := l.library.source(p.Descriptor)
	if err != nil {
		return err
	}
	p.source, p.top, p.content = source, source.Top, source.content.clone()
	return kindOf(p.Descriptor).clear(ctx, l, p)
}

func (l *Layout) install(ctx context.Context, p *placed) error {
	if !p.Enabled {
		return nil
	}
	where, err := kindOf(p.Descriptor).install(ctx, l, p)
	if p.installed = yes("%s", where); where == "" {
		p.installed = no("the task's repository has no such plugin, or this agent has no way to load it")
	}
	l.Hosts = append(l.Hosts, p.Descriptor.Hosts...)
	return err
}

// takeOwn removes the task's files that match. For a plugin with no path they
// are its content.
func (l *Layout) takeOwn(p *placed, matches func(path string) bool) error {
	own, err := l.tree.take(matches)
	if p.Descriptor.Path == "" {
		p.content = own
	}
	return err
}

// atStart returns the workspace's path for a name in the agent's starting folder.
func (l *Layout) atStart(name string) string { return path.Join(l.target.Subdir, name) }

// WriteHome writes the plugins' files into a run's home.
func (l *Layout) WriteHome(home string) error {
	homeFiles := l.home.clone()
	for _, p := range l.plugins {
		var err error
		switch {
		case p.Enabled && len(p.servers) > 0:
			err = l.registerServers(p, home, homeFiles)
		case l.memoryFolder(p.Descriptor) == claudeMemory:
			err = configureClaudeMemory(l.usesClaudeMemory(), homeFiles)
		}
		if err != nil {
			return fmt.Errorf("plugin %s: %w", p.Descriptor.ID, err)
		}
	}
	return homeFiles.diff().Apply(home)
}

// Owns reports whether a path of the workspace is a plugin's, and so no part of
// the agent's answer.
func (l *Layout) Owns(name string) bool {
	if _, edited := l.tree.edits[name]; edited {
		return true
	}
	return slices.ContainsFunc(l.plugins, func(p *placed) bool {
		folder, ok := l.workspaceMemory(p.Descriptor)
		return ok && within(name, folder)
	})
}

func yes(format string, args ...any) record.Evidence {
	return record.Evidence{Answer: record.Yes, Detail: fmt.Sprintf(format, args...)}
}

func no(detail string) record.Evidence { return record.Evidence{Answer: record.No, Detail: detail} }

func unknown(detail string) record.Evidence {
	return record.Evidence{Answer: record.Unknown, Detail: detail}
}
