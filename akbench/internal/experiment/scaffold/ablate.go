package scaffold

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// DefaultGroups is the most factors that twelve variants can screen.
const DefaultGroups = 11

// Ablation asks what each part of a plugin does.
type Ablation struct {
	// Plugin is TYPE:PATH. Without it there is no ablation.
	Plugin string
	// Pin names the parts that every variant has.
	Pin []string
	// Groups is the most factors to make; neighbouring parts share one to keep within it. 0 is the default.
	Groups int
	// Mirror doubles the variants, to keep interactions out of the effects.
	Mirror bool
	// Drafter is the AGENT or AGENT:MODEL that [Draft.DraftChecks] asks, if any.
	Drafter string
	// OrWhole accepts a plugin with too few parts to switch. The one variant then has all of it.
	OrWhole bool
}

// A group is one or more neighbouring parts, which are switched together.
type group struct {
	pluginArgument
	plugin *descriptor.Plugin
	// pinned groups are in every variant, and wanted ones because the request says so.
	pinned, wanted bool
	tokens         int
	text           string
}

// Part is the plugin that stands for one group of an ablation.
type Part struct {
	*descriptor.Plugin
	// Pinned says that the request names it as one to keep.
	Pinned bool
}

// Parts returns those of the ablation, in their order.
func (d *Draft) Parts() (parts []Part) {
	for _, g := range d.groups {
		parts = append(parts, Part{g.plugin, g.wanted})
	}
	return parts
}

// addParts declares a plugin for each group of the parts to ablate.
func (d *Draft) addParts() error {
	switch a := d.Ablate; {
	case a.Plugin == "" && (len(a.Pin) > 0 || a.Mirror || a.Groups != 0 || a.Drafter != ""):
		return exitcode.Usage("--pin, --groups, --mirror and --draft-checks go with --ablate").
			WithHint("add --ablate TYPE:PATH")
	case a.Plugin == "":
		return nil
	case len(d.arms) > 1 || len(d.Plugins)+len(d.Compare) > 0:
		return exitcode.Usage("--ablate takes one agent, and no --plugin or --compare").
			WithHint("write an experiment for each question")
	}
	groups, err := d.splitAblated()
	if err != nil {
		return err
	}
	if err := pin(groups, d.Ablate.Pin); err != nil {
		return err
	}
	d.groups = merge(groups, cmp.Or(d.Ablate.Groups, DefaultGroups))
	if few := varying(d.groups) < 2; few && d.Ablate.OrWhole {
		for i := range d.groups {
			d.groups[i].pinned = true
		}
	} else if few {
		return exitcode.New("nothing_to_ablate", "%s gives %s to switch, and an ablation takes two", d.Ablate.Plugin,
			output.Count(varying(d.groups), "part")).
			WithHint("name a file with headings to split it into sections, or test the whole with --plugin")
	}
	for i, g := range d.groups {
		name := g.parts[0]
		if len(g.parts) > 1 {
			name += " to " + g.parts[len(g.parts)-1]
		}
		declared, err := d.declare(g.pluginArgument, name)
		if err != nil {
			return err
		}
		d.groups[i].plugin = declared
	}
	return nil
}

// splitAblated returns a group for each part, in their own order.
func (d *Draft) splitAblated() (groups []group, _ error) {
	whole, err := d.parsePlugin(d.Ablate.Plugin)
	if err != nil {
		return nil, err
	}
	if whole.path == "" || whole.kind == descriptor.MemoryPlugin {
		return nil, exitcode.Usage("--ablate cannot split %s", d.Ablate.Plugin).
			WithHint("give TYPE:PATH, where TYPE is instructions, skills, mcp, agentrig or rigmode")
	}
	for _, source := range whole.withCompanions() {
		declared := &descriptor.Plugin{
			PluginSpec: descriptor.PluginSpec{Type: source.kind, Path: source.path, Ref: source.ref},
			Benchmark:  descriptor.Benchmark{Enabled: true},
		}
		declared.ID, declared.File = source.kind, "the command"
		at, err := plugin.Locate(d.project, declared)
		if err := cmp.Or(err, plugin.Check(d.project, declared)); err != nil {
			return nil, err
		}
		parts, err := at.Parts()
		if err != nil {
			return nil, err
		}
		for _, p := range parts {
			source.parts, source.safety = []string{p.Name}, p.ReadsAsSafety()
			groups = append(groups, group{pluginArgument: source, pinned: p.Fixed, tokens: p.Tokens(), text: p.Text()})
		}
	}
	return groups, nil
}

// withCompanions adds the servers and modes of a harness, which are plugins of other types.
func (a pluginArgument) withCompanions() []pluginArgument {
	all := []pluginArgument{a}
	if a.kind != descriptor.AgentrigPlugin {
		return all
	}
	if file := filepath.Join(a.path, ".mcp.json"); namesServers(file) {
		all = append(all, pluginArgument{kind: descriptor.MCPPlugin, path: file, ref: a.ref})
	}
	if dir := filepath.Join(a.path, ".agents", "modes"); fspath.IsDir(dir) {
		all = append(all, pluginArgument{kind: descriptor.RigmodePlugin, path: dir, ref: a.ref})
	}
	return all
}

// namesServers is false for a file that is missing or lists none. A broken one is left for the plugin to report.
func namesServers(file string) bool {
	data, err := textfile.ReadBytes(file, textfile.MiB)
	if err != nil {
		return fspath.Exists(file)
	}
	doc, err := safefile.ParseJSON(data)
	if err != nil {
		return true
	}
	var servers map[string]struct{}
	_, err = doc.Get(safefile.Path{"mcpServers"}, &servers)
	return err != nil || len(servers) > 0
}

func pin(groups []group, wanted []string) error {
	names := make([]string, len(groups))
	for i, g := range groups {
		names[i] = g.parts[0]
	}
	for _, name := range wanted {
		i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
		if i < 0 {
			i = slices.IndexFunc(names, func(known string) bool { return slug(known) == name })
		}
		if i < 0 {
			return exitcode.Unknown("part", name, names).WithStatus(exitcode.WrongUsage)
		}
		groups[i].pinned, groups[i].wanted = true, true
	}
	return nil
}

func varying(groups []group) (n int) {
	for _, g := range groups {
		if !g.pinned {
			n++
		}
	}
	return n
}

// merge joins the smallest neighbours until at most that many vary, or no more can be joined.
func merge(groups []group, most int) []group {
	size := func(i int) int { return groups[i].tokens + len(groups[i].parts) }
	for varying(groups) > most {
		best := -1
		for i, g := range groups[:len(groups)-1] {
			joinable := !g.pinned && !groups[i+1].pinned && g.path == groups[i+1].path
			if joinable && (best < 0 || size(i)+size(i+1) < size(best)+size(best+1)) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		g, next := &groups[best], groups[best+1]
		g.parts, g.tokens, g.safety = slices.Concat(g.parts, next.parts), g.tokens+next.tokens, g.safety || next.safety
		g.text += "\n" + next.text
		groups = slices.Delete(groups, best+1, best+2)
	}
	return groups
}

func (d *Draft) writeParts(line func(string, ...any)) {
	line("  factors:")
	if d.Ablate.Mirror {
		line("    strategy: %s # no interaction of two parts passes for the effect of one", experiment.MirroredScreening)
	} else {
		line("    strategy: %s # %s separates interactions, in twice the runs", experiment.Screening,
			experiment.MirroredScreening)
	}
	line("    dimensions: # the parts, in their order; one that is only true is pinned")
	var baseline []string
	for _, g := range d.groups {
		values := "false, true"
		if g.pinned {
			values = "true"
		}
		line("      - {id: %s, values: [%s]}", scalar(g.plugin.ID), values)
		baseline = append(baseline, scalar(g.plugin.ID)+": true")
	}
	line("    baseline: {%s}", strings.Join(baseline, ", "))
}
