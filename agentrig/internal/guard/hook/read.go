package hook

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
)

// agentSpecific finds signs that a command or its script reads one agent's payload, or writes its reply.
var agentSpecific = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(?i)\bjq\b|stdin|\$\(cat\)|\bread\s+-?\w|readFileSync\(0|tool_?(input|args|name)|hook_?event|` +
			`stop_hook|transcript|hookSpecificOutput|additional_?context|"decision"|(CLAUDE|GEMINI|CURSOR|COPILOT|CODEX)_[A-Z]`)
})

// pathToProgram is the usual way to hand the edited file to a formatter.
var pathToProgram = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`^jq -r ['"]?\.tool_input\.file_path(?: // empty)?['"]? *\| *xargs (?:-r )?([\w./][\w ./=@-]*)$`)
})

// ReadOwn returns the user's hooks in a file that would do the same for any agent, and names the others.
// script returns the text of a file in the repository, and "" for any other word.
func ReadOwn(
	file *settings.HookFile, a *agent.Agent, script func(name string) string,
) (hooks []guard.Hook, rest []string) {
	for _, name := range file.Events() {
		at := slices.IndexFunc(guard.Events, func(event guard.Event) bool { return EventName(a, event) == name })
		for _, own := range file.Hooks(name) {
			if IsOurs(own.Handler) {
				continue
			}
			hook := guard.Hook{Run: cmp.Or(own.Command, own.Bash)}
			if at >= 0 {
				hook.Event = guard.Events[at]
			}
			if hook, ok := translate(hook, own.Handler, a.Hooks.Work, script); ok {
				hooks = append(hooks, hook)
			} else {
				rest = append(rest, fmt.Sprintf("the %s hook %q", name, cmp.Or(own.Command, own.Bash, own.Type)))
			}
		}
	}
	return hooks, rest
}

func translate(
	hook guard.Hook, h settings.Handler, work *agent.WorkHooks, script func(string) string,
) (guard.Hook, bool) {
	if work.RootVariable != "" { // hooks run in that folder
		v := work.RootVariable
		hook.Run = strings.NewReplacer(`"$`+v+`"`, ".", `"${`+v+`}"`, ".", "${"+v+"}", ".", "$"+v, ".").Replace(hook.Run)
	}
	isOtherTool := func(tool string) bool {
		return !slices.Contains(work.Edit, tool) && tool != "Edit" && tool != "Write"
	}
	switch {
	case hook.Event == "" || hook.Event == guard.BeforeTool, // which exists to read the payload
		hook.Run == "" || h.Async || len(h.Args) > 0 || hook.TakesPath(),
		hook.Event == guard.AfterEdit && slices.ContainsFunc(strings.Split(h.Matcher, "|"), isOtherTool),
		hook.Event != guard.AfterEdit && !slices.Contains([]string{"", "*", "startup"}, h.Matcher):
		return hook, false
	}
	if match := pathToProgram().FindStringSubmatch(hook.Run); match != nil && hook.Event == guard.AfterEdit {
		hook.Run = strings.TrimSpace(match[1]) + " {path}"
	}
	texts := []string{hook.Run}
	for i, word := range strings.Fields(hook.Run) {
		word = strings.Trim(word, `"';`)
		content := script(word)
		// A script out of sight, or a tool's own hook command, most likely reads the payload.
		if content == "" && (strings.Contains(strings.ToLower(word), "hook") || i == 0 && strings.Contains(word, "/") ||
			word == "rigmode") {
			return hook, false
		}
		texts = append(texts, content)
	}
	return hook, !agentSpecific().MatchString(strings.Join(texts, "\n")) && hook.Validate() == nil
}
