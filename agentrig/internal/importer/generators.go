package importer

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/importer/generator"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// A takeover makes sources of another generator's sources. Its outputs are dropped, since they only repeat those.
type takeover struct {
	*importer
	*generator.Project
	config source.Config
	// kept are the generator's files that could not be imported after all.
	kept map[string]bool
	// ignored are the files that stood where sources do, and that git ignored.
	ignored []string
}

// stageGenerators imports the sources of rulesync and ruler. It has to come before the agents' own files.
func stageGenerators(ctx context.Context, p *plan.Plan, options Options) ([]Item, error) {
	config, err := source.LoadConfig(p)
	if err != nil || p.IsPersonal() {
		return nil, err
	}
	m := &importer{ctx: ctx, p: p, options: options, moves: map[string]string{}}
	for _, project := range generator.Find(p, func() []string { return nestedFolders(p, config, generator.RulerDir) }) {
		if m.state, err = state.Load(p); err != nil {
			return nil, err
		}
		t := &takeover{importer: m, Project: project, config: config, kept: map[string]bool{}}
		if err := t.stage(); err != nil {
			return nil, err
		}
		if !m.stateChanged {
			continue
		}
		if err := m.state.Save(p); err != nil {
			return nil, err
		}
	}
	return m.items, nil
}

func (t *takeover) stage() error {
	if !t.mayTake() {
		return nil
	}
	t.promoteLoneRule()
	t.replaceRuns()
	t.ignored = t.ignoredAmongSources()
	for _, step := range []func() error{
		t.removeOutputs, t.unignoreSources, t.takeTexts, t.takeSkills, t.takeRoles, t.takeCommands,
		t.takeServers, t.removeSources,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	t.note(t.Dir, "imported in place of what "+t.Name+" wrote; run "+t.Name+
		" no more, since it would overwrite the new files")
	return t.keepIgnored()
}

// mayTake refuses the whole project for one unfit file, since its outputs hold that file's text too.
func (t *takeover) mayTake() bool {
	files := t.Files()
	if err := source.CheckIntact(t.ctx, t.p, files...); err != nil {
		t.note(t.Dir, "not imported: "+err.Error())
		return false
	}
	if t.options.IncludeIgnored {
		return true
	}
	private := t.config.Private(t.ctx, t.p, files...)
	for _, name := range files {
		if private[name] {
			t.kept[name] = true
			t.note(name, personalNote)
		}
	}
	t.Instructions = slices.DeleteFunc(t.Instructions, func(text generator.Instructions) bool {
		return private[text.Path]
	})
	t.Rules = slices.DeleteFunc(t.Rules, func(rule source.Rule) bool { return private[rule.Path] })
	t.Skills = slices.DeleteFunc(t.Skills, func(skill generator.Skill) bool { return private[skill.Path] })
	t.Roles = slices.DeleteFunc(t.Roles, func(role source.Role) bool { return private[role.Path] })
	t.Commands = slices.DeleteFunc(t.Commands, func(command generator.Command) bool { return private[command.Path] })
	t.Servers = slices.DeleteFunc(t.Servers, func(server generator.Server) bool { return private[server.Path] })
	return len(t.Files()) > 0
}

// place returns the first of NAME, NAME-2 and so on that is free in dir, and records that from goes there.
func (t *takeover) place(from, dir, name, extension string) string {
	to := dir + "/" + name + extension
	for n := 2; t.p.Exists(to) || t.isTaken(to); n++ {
		to = dir + "/" + name + "-" + strconv.Itoa(n) + extension
	}
	t.moves[from], t.items = to, append(t.items, Item{From: from, To: to})
	return to
}

func (t *takeover) isTaken(name string) bool {
	return slices.ContainsFunc(t.items, func(item Item) bool { return strings.EqualFold(item.To, name) })
}

func (t *takeover) takeTexts() error {
	t.limitAlwaysOn()
	for _, rule := range t.Rules {
		t.place(rule.Path, source.RulesDir, ruleName(rule.Name), ".md")
	}
	for _, text := range t.Instructions {
		to := path.Join(text.Folder, source.InstructionsFile)
		known, err := t.p.Text(to)
		if err != nil {
			return err
		}
		body := t.moved(text.Body, text.Path, to)
		if known != "" {
			body = markdown.NewPassages(withoutLines(known, markdown.IsMarker), body)
		}
		t.items = append(t.items, Item{From: text.Path, To: to})
		if err := t.writeSource(to,
			insertBeforeBlocks(known, mdfile.WithFenceClosed(source.TrimBody(body)))); err != nil {
			return err
		}
	}
	for _, rule := range t.Rules {
		if rule.Activation == source.Always && rule.Targets == nil {
			t.adopt(t.moves[rule.Path])
		}
		rule.Body = t.moved(rule.Body, rule.Path, t.moves[rule.Path])
		if err := t.writeSource(t.moves[rule.Path], rule.Text()); err != nil {
			return err
		}
	}
	return nil
}

// promoteLoneRule makes AGENTS.md of a rule that is all of its text, so that the text is not stored twice.
func (t *takeover) promoteLoneRule() {
	if len(t.Instructions) > 0 || len(t.Rules) != 1 {
		return
	}
	if rule := t.Rules[0]; rule.Activation == source.Always && rule.Targets == nil {
		t.Instructions, t.Rules = []generator.Instructions{{Path: rule.Path, Folder: ".", Body: rule.Body}}, nil
	}
}

// limitAlwaysOn keeps large rules out of AGENTS.md where the generator only pointed some agents to them.
// A scope of all files gives each agent what it had: the rule in its own form, or a line that names it.
func (t *takeover) limitAlwaysOn() {
	var shared []*source.Rule
	total := 0
	for i := range t.Rules {
		if rule := &t.Rules[i]; rule.Activation == source.Always && rule.Targets == nil {
			shared, total = append(shared, rule), total+len(rule.Body)
		}
	}
	if t.Concatenates || total <= mostShared {
		return
	}
	for _, rule := range shared {
		rule.Activation, rule.Globs = source.Files, []string{"**/*"}
		t.note(rule.Path, fmt.Sprintf("now loads with any file, because the always-on rules would add %s to AGENTS.md; "+
			"to have one there, remove its globs and activation lines in %s", textfile.Size(int64(total)),
			source.RulesDir))
	}
}

func (t *takeover) takeSkills() error {
	for _, skill := range t.Skills {
		dir := source.SkillsDir
		if skill.Targets != nil {
			dir = source.TargetedSkillsDir
		}
		home := t.place(skill.Dir, dir, skill.Name, "")
		for _, name := range skill.Files {
			change := plan.Change{Path: home + strings.TrimPrefix(name, skill.Dir), Reason: "imported"}
			var err error
			switch {
			case name == skill.Path:
				err = t.p.WriteText(change, skill.Text)
			case !t.kept[name]:
				err = t.p.Copy(name, change)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *takeover) takeRoles() error {
	for _, role := range t.Roles {
		to := t.place(role.Path, source.RolesDir, role.Name, ".yml")
		prompt := strings.TrimSuffix(to, ".yml") + ".md"
		t.items = append(t.items, Item{From: role.Path, To: prompt})
		if err := t.writeSource(to, role.Text()); err != nil {
			return err
		}
		if err := t.writeSource(prompt, t.moved(role.Body, role.Path, prompt)+"\n"); err != nil {
			return err
		}
	}
	return nil
}

func (t *takeover) takeCommands() error {
	for _, command := range t.Commands {
		if _, err := source.ParseCommand(command.Path, command.Text); err != nil {
			t.kept[command.Path] = true
			t.note(command.Path, "not imported: "+err.Error())
		} else if err := t.writeSource(t.place(command.Path, source.CommandsDir, command.Name, ".md"),
			command.Text); err != nil {
			return err
		}
	}
	return nil
}

func (t *takeover) takeServers() error {
	// An ignored .mcp.json may hold a person's own servers, so it stays ignored, and is compiled into.
	isIgnored := len(t.Servers) > 0 && t.p.Ignored(t.ctx, []string{source.ServersFile})[source.ServersFile]
	for _, server := range t.Servers {
		to := source.ServersFile
		if server.Targets != nil || isIgnored {
			to = source.TargetedServersFile
		}
		if err := t.takeServer(server, to); err != nil {
			return err
		}
	}
	return nil
}

func (t *takeover) takeServer(server generator.Server, to string) error {
	text, err := t.p.Text(to)
	if err != nil {
		return err
	}
	doc, err := mcp.Source.Parse(to, text)
	if err != nil {
		return err
	}
	present, _ := doc.Entry(server.Name)                       // compile reports one that cannot be read
	decoded, _ := mcp.Source.Decode(server.Name, server.Entry) // it has just been encoded
	if secret, spreads := target.NewSecret(decoded, present); spreads {
		t.kept[server.Path] = true
		t.note(server.Path, fmt.Sprintf("the server %q stays here alone, because %s", server.Name, secret.Advice()))
		return nil
	}
	if err := doc.Put(server.Name, server.Entry); err != nil {
		return err
	}
	if server.Targets != nil {
		if err := doc.Set(server.Name, source.TargetsKey, server.Targets); err != nil {
			return err
		}
	}
	t.items = append(t.items, Item{From: server.Path + "#" + server.Name, To: to})
	return target.StageServerFile(t.p, doc, plan.Change{Keep: plan.Archived, Reason: "imported"})
}

// removeSources removes what has been imported, and the generator's settings if that leaves them nothing to do.
func (t *takeover) removeSources() error {
	remove := func(names []string) error {
		for _, name := range names {
			if err := t.p.Remove(plan.Change{Path: name, Keep: plan.Archived, Reason: "imported"}); err != nil {
				return err
			}
		}
		return nil
	}
	isSetting := func(name string) bool { return slices.Contains(t.Settings, name) }
	if err := remove(slices.DeleteFunc(t.Files(), func(name string) bool { return t.kept[name] })); err != nil {
		return err
	}
	left, err := t.p.Walk(t.Dir)
	if err != nil || slices.ContainsFunc(left, func(name string) bool {
		return !isSetting(name) && !slices.Contains(generator.IgnoreFiles, name) || t.kept[name] || t.isNoted(name)
	}) {
		return err
	}
	return remove(t.Settings)
}

func (m *importer) isNoted(name string) bool {
	return slices.ContainsFunc(m.p.Notes, func(note plan.Note) bool { return note.Path == name })
}
