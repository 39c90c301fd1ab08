package agenttest

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"
)

type object = map[string]any

// toolCall is a call in one client's own terms.
type toolCall struct {
	name string
	args object
	code string // instead of args, for Codex's free-form tool
}

func (c toolCall) arguments() string { return encode(c.args) }

// A dialect translates the neutral steps for one client.
type dialect struct {
	shell func(command string) toolCall
	read  func(path string) toolCall
	write func(path, content string) toolCall
	edit  func(path, old, replacement string) toolCall
	skill func(name string) toolCall
	mcp   func(server, tool string, args object) toolCall
}

func call(name string, pairs ...string) toolCall {
	args := object{}
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i]] = pairs[i+1]
	}
	return toolCall{name: name, args: args}
}

func mcpNamed(format string) func(string, string, object) toolCall {
	return func(server, tool string, args object) toolCall {
		return toolCall{name: fmt.Sprintf(format, server, tool), args: args}
	}
}

func dialectOf(r Request) dialect {
	describedShell := func(c string) toolCall { return call("bash", "command", c, "description", "Run a command") }
	switch {
	case r.offers("Bash"): // Claude Code
		return dialect{
			shell: func(c string) toolCall { return call("Bash", "command", c) },
			read:  func(p string) toolCall { return call("Read", "file_path", p) },
			write: func(p, s string) toolCall { return call("Write", "file_path", p, "content", s) },
			edit: func(p, old, s string) toolCall {
				return call("Edit", "file_path", p, "old_string", old, "new_string", s)
			},
			skill: func(name string) toolCall { return call("Skill", "skill", name) },
			mcp:   mcpNamed("mcp__%s__%s"),
		}
	case r.Protocol == GenerateContent:
		return dialect{
			shell: func(c string) toolCall { return call("run_shell_command", "command", c) },
			read:  func(p string) toolCall { return call("read_file", "file_path", p) },
			write: func(p, s string) toolCall { return call("write_file", "file_path", p, "content", s) },
			edit: func(p, old, s string) toolCall {
				return call("replace", "file_path", p, "old_string", old, "new_string", s, "instruction",
					"Replace the text")
			},
			skill: func(name string) toolCall { return call("activate_skill", "name", name) },
			mcp:   mcpNamed("mcp_%s_%s"),
		}
	case r.offers("view"): // Copilot
		return dialect{
			shell: describedShell,
			read:  func(p string) toolCall { return call("view", "path", p) },
			write: func(p, s string) toolCall { return call("create", "path", p, "file_text", s) },
			edit:  func(p, old, s string) toolCall { return call("edit", "path", p, "old_str", old, "new_str", s) },
			skill: func(name string) toolCall { return call("skill", "skill", name) },
			mcp:   mcpNamed("%s-%s"),
		}
	case r.offers("exec"): // Codex with a model that calls its tools from JavaScript
		viaCode := func(tool string, args object) toolCall {
			return toolCall{name: "exec", code: fmt.Sprintf("text(await tools.%s(%s))", tool, encode(args))}
		}
		return codexDialect(
			func(c string) toolCall { return viaCode("exec_command", object{"cmd": c}) },
			func(server, tool string, args object) toolCall { return viaCode("mcp__"+server+"__"+tool, args) },
		)
	case r.offers("exec_command"):
		return codexDialect(func(c string) toolCall { return call("exec_command", "cmd", c) }, mcpNamed("mcp__%s__%s"))
	default: // OpenCode
		return dialect{
			shell: describedShell,
			read:  func(p string) toolCall { return call("read", "filePath", p) },
			write: func(p, s string) toolCall { return call("write", "filePath", p, "content", s) },
			edit: func(p, old, s string) toolCall {
				return call("edit", "filePath", p, "oldString", old, "newString", s)
			},
			skill: func(name string) toolCall { return call("skill", "name", name) },
			mcp:   mcpNamed("%s_%s"),
		}
	}
}

// codexDialect does everything through the shell, the one tool that all of Codex's models have.
func codexDialect(shell func(string) toolCall, mcp func(string, string, object) toolCall) dialect {
	patch := func(body string) toolCall {
		return shell("apply_patch <<'END_OF_PATCH'\n*** Begin Patch\n" + body + "*** End Patch\nEND_OF_PATCH")
	}
	read := func(p string) toolCall { return shell("cat '" + p + "'") }
	return dialect{
		shell: shell,
		read:  read,
		write: func(p, s string) toolCall { return patch("*** Add File: " + p + "\n" + prefixLines("+", s)) },
		edit: func(p, old, s string) toolCall {
			return patch("*** Update File: " + p + "\n@@\n" + prefixLines("-", old) + prefixLines("+", s))
		},
		skill: func(name string) toolCall { return read(".agents/skills/" + name + "/SKILL.md") },
		mcp:   mcp,
	}
}

func prefixLines(prefix, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(prefix + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}

// toolCall returns the call that s stands for in r's conversation, or nil if it is none.
func (s Step) toolCall(r Request) *toolCall {
	d, args := dialectOf(r), s.Args
	if args == nil {
		args = object{}
	}
	switch {
	case s.Shell != "":
		return new(d.shell(s.Shell))
	case s.Read != "":
		return new(d.read(r.absolute(s.Read)))
	case s.Write != "":
		return new(d.write(r.absolute(s.Write), s.Content))
	case s.Edit != "":
		return new(d.edit(r.absolute(s.Edit), s.Old, s.Content))
	case s.Skill != "":
		return new(d.skill(s.Skill))
	case s.Server != "":
		return new(d.mcp(s.Server, s.Tool, args))
	case s.Tool != "":
		return &toolCall{name: s.Tool, args: args}
	}
	return nil
}

var workingDirectory = regexp.MustCompile(`(?i)working directory: (/.*)`)

// absolute resolves a path as a model would: the clients that want absolute
// paths state their directory in the prompt.
func (r Request) absolute(name string) string {
	if dir := workingDirectory.FindStringSubmatch(r.Text); dir != nil && !path.IsAbs(name) {
		return path.Join(dir[1], name)
	}
	return name
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // a script holds a value that is not JSON
	}
	return string(data)
}
