package pack

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// Program is something of a pack's that an agent starts without the model's choosing to, or without asking the user.
type Program struct {
	Pack string `json:"pack"`
	// Kind is hook, script, server, shell or permission.
	Kind string `json:"kind"`
	Path string `json:"path"`
	// Text is what runs.
	Text string `json:"text"`

	digest string
}

// programsIn returns the programs among a pack's items.
func programsIn(pack string, items []item) ([]Program, error) {
	// What a program does also depends on the scripts of its skill, and of any skill that it names.
	scripts := map[string]string{}
	for _, it := range items {
		if isBelowAny(skillDirs, it.key) && !strings.EqualFold(path.Ext(it.key), ".md") {
			scripts[it.skillName()] += digest(it.data)
		}
	}
	skills := slices.Sorted(maps.Keys(scripts))
	var all []Program
	for _, it := range items {
		programs, err := it.programs(pack)
		if err != nil {
			return nil, err
		}
		for _, program := range programs {
			parts := []string{it.key, program.Text}
			for _, skill := range skills {
				if skill == it.skillName() || strings.Contains(program.Text, "skills/"+skill) {
					parts = append(parts, scripts[skill])
				}
			}
			program.Pack, program.Path, program.digest = pack, it.key, digest([]byte(strings.Join(parts, "\n")))
			all = append(all, program)
		}
	}
	return all, nil
}

// skillName returns the folder of the skill that an item is part of, or "".
func (it item) skillName() string {
	if !isBelowAny(skillDirs, it.key) {
		return ""
	}
	return strings.Split(it.key, "/")[2]
}

// pluginFiles can make a skill's folder a plugin, with hooks and servers of its own.
var pluginFiles = []string{"plugin.json", "hooks.json", ".mcp.json", ".lsp.json"}

// programs returns the kind and the text of each program in an item.
func (it item) programs(pack string) ([]Program, error) {
	var programs []Program
	add := func(kind, text string) {
		programs = append(programs, Program{Kind: kind, Text: strings.TrimSpace(text)})
	}
	switch base := path.Base(it.key); {
	case it.server != nil:
		add("server", string(it.data))
	case it.key == source.PackGuardsFile(pack):
		guards, err := guard.Parse("the pack's "+it.from, it.text())
		if err != nil {
			return nil, err
		}
		for _, hook := range guards.Hooks {
			add("hook", hook.String())
		}
	case isBelowAny([]string{hooksDir}, it.key):
		if _, err := textfile.Decode(it.from, it.data); err != nil {
			add("script", "a binary file, "+digest(it.data))
		} else {
			add("script", it.text())
		}
	case slices.Contains(pluginFiles, strings.ToLower(base)):
		add("hook", it.text())
	case isBelowAny([]string{source.CommandsDir}, it.key) || strings.EqualFold(base, source.SkillFile):
		headers := it.headers()
		if at := slices.IndexFunc(headers, declaresHooks); at >= 0 {
			add("hook", headers[at])
		}
		if tools := approvedTools(headers); len(tools) > 0 {
			add("permission", "allowed-tools: "+strings.Join(tools, ", "))
		}
		for _, command := range target.ShellCommands(it.text()) {
			add("shell", command)
		}
	}
	return programs, nil
}

// headers returns the item's front matter, and for a command the keys that compile hands each agent.
func (it item) headers() []string {
	headers := []string{headerOf(it.text())}
	command, err := source.ParseCommand(it.key, it.text())
	if err != nil || it.skillName() != "" {
		return headers // compile reports a broken command
	}
	for _, a := range target.All {
		if a.Commands != nil {
			headers = append(headers, command.KeysFor(a.Agent))
		}
	}
	return headers
}

// headerOf returns whatever some agent could take for front matter.
func headerOf(text string) string {
	rest, opens := strings.CutPrefix(strings.TrimSpace(text), "---")
	header, _, closes := strings.Cut(rest, "\n---")
	if !opens || !closes {
		return ""
	}
	return header
}

// declaresHooks reads a header both as YAML and as text, since agents do either.
func declaresHooks(header string) bool {
	if document, err := yamlfile.ParseOne("", header); err == nil && document.Get("hooks") != nil {
		return true
	}
	return regexp.MustCompile(`(?im)(^|[{,?])[\s"']*hooks[\s"']*:`).MatchString(header)
}

// approvedTools returns the lists of tools that an agent would use without asking, but for those that only read.
func approvedTools(headers []string) (lists []string) {
	const key = "allowed-tools"
	asText := regexp.MustCompile(`(?im)^[\s"']*` + key + `[ \t"']*:(.*(?:\n[ \t-].*)*)`)
	onlyReading := regexp.MustCompile(`^(?:Read|Grep|Glob|LS|\W)*$`)
	for _, header := range headers {
		var list string
		if document, err := yamlfile.ParseOne("", header); err == nil && document.Get(key) != nil {
			list = fmt.Sprint(document.Get(key).Value())
		} else if found := asText.FindStringSubmatch(header); found != nil {
			list = strings.Join(strings.Fields(found[1]), " ")
		}
		if list = strings.Trim(list, "[]"); !onlyReading.MatchString(list) && !slices.Contains(lists, list) {
			lists = append(lists, list)
		}
	}
	return lists
}

// approve records the programs in the lock, and returns those that it did not have.
func (l *Lock) approve(programs []Program) (fresh []Program) {
	before := l.Approved
	l.Approved = nil
	for _, program := range programs {
		if l.Approved = append(l.Approved, program.digest); !slices.Contains(before, program.digest) {
			fresh = append(fresh, program)
		}
	}
	slices.Sort(l.Approved)
	l.Approved = slices.Compact(l.Approved)
	return fresh
}

// ErrNoConsent is the failure of a change that brings programs which the user has not agreed to.
var ErrNoConsent = exitcode.New("needs_consent", "the pack has hooks, servers or tools that agents would run unasked").
	WithHint("nothing was changed; read them, and if you agree run the command again with --trust")
