package plugin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// A Watch looks for a layout's plugins in one run's model requests. It is safe
// for concurrent use.
type Watch struct {
	layout *Layout

	mu       sync.Mutex
	requests int
	seen     map[*placed]string // what of the plugin was in a request
	listed   map[*placed]string // a server of the plugin whose tools the agent fetched
	differed map[differenceKey]bool
	offered  map[*placed]int // the tokens of the plugin's tools, in the first request that showed it
	attached []*sent         // the scoped rules in the agent's saved sessions
}

// Watch returns a Watch that has seen nothing yet.
func (l *Layout) Watch() *Watch {
	return &Watch{
		layout: l, seen: map[*placed]string{}, listed: map[*placed]string{}, differed: map[differenceKey]bool{},
		offered: map[*placed]int{},
	}
}

// Request takes the body of one model request.
func (w *Watch) Request(body []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.requests++
	text := sync.OnceValue(func() *sent { return &sent{raw: RequestText(body)} })
	for _, p := range w.layout.plugins {
		if w.seen[p] == "" && len(p.signs) > 0 {
			if w.seen[p] = firstSeen(p.signs, text()); w.seen[p] != "" {
				w.offered[p] = w.layout.toolTokens(p, body)
			}
		}
		w.noteDifferences(p, text)
	}
}

func firstSeen(signs []sign, text *sent) string {
	for _, s := range signs {
		if s.in(text) {
			return s.what
		}
	}
	return ""
}

// Home takes the home of an agent that has ended.
func (w *Watch) Home(dir string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range w.layout.plugins {
		w.listed[p] = cmp.Or(w.listed[p], listedServer(p, dir))
	}
	if w.layout.client.Agent == agent.ClaudeCode && len(w.layout.plugins) > 0 {
		w.attached = append(w.attached, attachedRules(dir)...)
	}
}

// Evidence says what all that and the agent's events show of each plugin. The
// requests may be those of a dry run.
func (w *Watch) Evidence(result transcript.Result, fromDryRun bool) []record.PluginEvidence {
	w.mu.Lock()
	defer w.mu.Unlock()
	request := "a model request"
	if fromDryRun {
		request = "a request of a free run against the recording endpoint"
	}
	var results []*sent
	for _, step := range result.Steps {
		if step.Kind == transcript.StepToolResult {
			results = append(results, &sent{raw: step.Text})
		}
	}
	var all []record.PluginEvidence
	for _, p := range w.layout.plugins {
		d := p.Descriptor
		e := record.PluginEvidence{ID: d.ID, Version: d.Version, Type: d.Type, Enabled: p.Enabled, Installed: p.installed}
		e.Used, e.ToolTokens = w.layout.used(p, result), w.offered[p]
		switch {
		case w.seen[p] != "":
			e.Loaded = yes("%s was in %s", w.seen[p], request)
		case e.Used.Answer == record.Yes:
			e.Loaded = e.Used
		case w.listed[p] != "":
			e.Loaded = yes("the agent fetched the tools of the server %s", w.listed[p])
		default:
			e.Loaded = w.loadedOtherwise(p, results, request)
		}
		for _, text := range slices.Concat(results, w.attached) {
			w.noteDifferences(p, func() *sent { return text })
		}
		e.Differences = w.differences(p, e.Used)
		all = append(all, e)
	}
	return all
}

func (w *Watch) loadedOtherwise(p *placed, results []*sent, request string) record.Evidence {
	for _, text := range results {
		if what := firstSeen(p.signs, text); what != "" {
			return yes("%s was in the result of a tool call", what)
		}
	}
	for _, text := range w.attached {
		if what := firstSeen(p.signs, text); what != "" {
			return yes("%s was in the agent's saved session", what)
		}
	}
	switch {
	case w.requests == 0:
		return unknown("this agent's model requests cannot be seen")
	case p.Enabled && w.layout.client.Agent == agent.Codex &&
		slices.ContainsFunc(slices.Collect(maps.Values(p.servers)), isRemote):
		return unknown("Codex shows a remote server only by calling it")
	case p.installed.Answer == record.Yes &&
		!slices.ContainsFunc(p.signs, func(s sign) bool { return len(s.phrases) > 0 }):
		return unknown("the plugin has no text by which to recognise it")
	default:
		return no("nothing of its own was in " + request)
	}
}

func isRemote(server descriptor.MCPServer) bool { return server.URL != "" }

// used finds a call of one of the plugin's skills or tools.
func (l *Layout) used(p *placed, result transcript.Result) record.Evidence {
	if len(p.skills) == 0 && len(p.servers) == 0 {
		return unknown("it has no skill or tool to call")
	}
	if result.Status == "" {
		return unknown("only a run with a model can show that")
	}
	if result.ToolCalls == nil {
		return unknown("this agent's tool calls cannot be seen")
	}
	for _, call := range succeeded(result.Steps) {
		for server := range p.servers {
			if strings.HasPrefix(call.Tool, l.toolPrefix(server)) {
				return yes("the agent called %s", call.Tool)
			}
		}
		if i := slices.IndexFunc(p.skills, func(skill string) bool { return opensSkill(call, skill) }); i >= 0 {
			return yes("the agent opened the skill %s", p.skills[i])
		}
	}
	return no("the agent called none of its skills or tools")
}

// succeeded returns the tool calls that did not fail.
func succeeded(steps []transcript.Step) (calls []transcript.Step) {
	failed := map[string]bool{}
	for _, step := range steps {
		if step.Failed {
			failed[step.CallID] = true
		}
	}
	for _, step := range steps {
		if step.Kind == transcript.StepToolCall && !failed[step.CallID] {
			calls = append(calls, step)
		}
	}
	return calls
}

func opensSkill(call transcript.Step, skill string) bool {
	if bytes.Contains(call.Input, []byte("/"+skill+"/"+skillFile)) {
		return true
	}
	var input struct{ Skill, Name string }
	return strings.HasSuffix(strings.ToLower(call.Tool), "skill") && json.Unmarshal(call.Input, &input) == nil &&
		(input.Skill == skill || input.Name == skill)
}

// listedServer returns a server whose copied output holds its list of tools.
func listedServer(p *placed, home string) string {
	for _, server := range slices.Sorted(maps.Keys(p.servers)) {
		if replies := readInside(home, repliesFile(server)); bytes.Contains(replies, []byte(`"inputSchema"`)) {
			return server
		}
	}
	return ""
}

func readInside(dir, name string) []byte {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	file, err := openRegular(root, name)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, textfile.MiB)) // the list comes early
	return data
}

// openRegular opens a file in a home that was the agent's, so no link may be followed, and no pipe be opened.
func openRegular(root *os.Root, name string) (*os.File, error) {
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, os.ErrInvalid)
	}
	return root.Open(name)
}
