//go:build unix

package main

import "errors"

// guardHook times the check that every tool call of an agent waits for.
func (b compileBench) guardHook() error {
	const guards = "deny:\n  - command: git push --force\n  - read: [.env]\n"
	const payload = `{"tool_name":"Bash","tool_input":{"command":"cd src && git -C . push -f | tail"}}`
	empty, err := b.empty()
	if err = errors.Join(err, b.write("guarded/.agentrig/guards.yml", guards), b.write("payload.json", payload)); err != nil {
		return err
	}
	hook := b.call("guarded", "guard", "hook", "claude-code", "before_tool")
	hook.stdin = b.path("payload.json")
	if err := errors.Join(prints(b.call("guarded", "compile"), "changed"), prints(hook, "deny")); err != nil {
		return err
	}
	times, err := medians(hookRounds, hook, empty)
	if err != nil {
		return err
	}
	b.atMost("guard hook, a denied command", duration(times[0]), duration(times[1]).of("empty Go program"), 6)
	return nil
}
