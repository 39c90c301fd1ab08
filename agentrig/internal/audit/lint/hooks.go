package lint

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/shell"
)

// settings checks the files in which agents keep their hooks, and often their variables too.
func (p *prober) settings() {
	for _, t := range target.All {
		if t.Hooks == nil || t.Hooks.Plugin {
			continue
		}
		// The pattern also takes in settings.local.json, which is personal only as long as git ignores it.
		pattern := strings.TrimSuffix(t.Hooks.File(agent.Project, "*"), ".json")
		names, _ := p.plan.List(path.Dir(pattern)) // as many as can be found
		for _, name := range names {
			file := path.Dir(pattern) + "/" + name
			stem, isJSON := strings.CutSuffix(strings.Replace(file, ".local.", ".", 1), ".json")
			if matches, _ := path.Match(pattern, stem); matches && isJSON {
				p.settingsFile(t.Hooks, file)
			}
		}
	}
	if guards, err := source.ReadGuards(p.plan, source.GuardsFile); err == nil { // else compile's error is reported
		text, _ := p.plan.Text(source.GuardsFile)
		p.secrets(source.GuardsFile, text)
		for _, hook := range guards.Hooks {
			p.hookCommand(source.GuardsFile, text, hook.Run)
		}
	}
}

func (p *prober) settingsFile(form *agent.HookForm, file string) {
	var content struct {
		Env   map[string]any
		Hooks map[string]any
	}
	if p.plan.Kind(file) == plan.Missing && p.plan.IsLink(file) {
		p.danglingLink(file)
	}
	text, err := p.plan.Text(file)
	if p.isShared(file) {
		p.secrets(file, text)
	}
	var hooks *settings.HookFile
	if err == nil {
		hooks, err = settings.ParseHooks(form, []byte(text))
	}
	if err != nil {
		p.findings = append(p.findings, Unreadable(file, err))
		return
	}
	_ = safefile.DecodeJSON(text, &content) // a key of another shape holds nothing to check
	for name, value := range content.Env {
		if value, _ := value.(string); p.isShared(file) && redact.InSetting(name, value) != "" {
			p.secret(file, lineOf(text, `"`+name+`"`), "the value of "+name)
		}
	}
	for _, event := range slices.Sorted(maps.Keys(content.Hooks)) {
		for _, hook := range hooks.Hooks(event) {
			p.hookCommand(file, text, strings.TrimSpace(hook.Command+hook.Bash+" "+shellquote.Join(hook.Args...)))
		}
	}
}

var (
	projectDir = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\\?\$\\?\{?[A-Z]+_PROJECT_DIR(?::-[^}]*)?\\?\}?|\$\(git rev-parse --show-toplevel\)`)
	})
	// conditional matches a command that looks before it runs, or runs in a folder of its own.
	conditional = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`(?:^|[\s;&(])(?:(?:if|test|\[\[?)\s|cd\s+"?[^."\s]|cd\s+"?\.[^"\s]|--directory|--project)`)
	})
)

// homeFolders start the absolute paths that exist on one person's machine.
var homeFolders = []string{"/Users/", "/home/", "/mnt/c/Users/"}

// hookCommand checks the scripts that a hook starts. Hooks run at the top of the repository.
func (p *prober) hookCommand(file, text, command string) {
	if command = projectDir().ReplaceAllString(command, "."); conditional().MatchString(command) {
		return
	}
	for _, call := range shell.Calls(command) {
		if call.Wraps || call.Dir != "." {
			continue
		}
		script := scriptOf(call.Words)
		missing := func(fix string, places ...string) {
			p.suspects = append(p.suspects, suspect{newFinding(MissingHook, file, lineOf(text, path.Base(script)),
				"a hook runs "+script+", which does not exist", fix), places})
		}
		switch name := path.Clean(script); {
		case script == "" || strings.ContainsAny(script, "$`*?{~%\\"):
		case slices.ContainsFunc(homeFolders, func(home string) bool { return strings.HasPrefix(name, home) }):
			if !fspath.Taken(name) {
				missing("keep the script in the repository and name it from there, or remove the hook")
			}
		case filepath.IsLocal(name) && !p.tree.Exists(name) && !p.plan.Exists(name) && !p.tree.Opaque(name):
			missing(strings.Replace(p.pathFix(name), "remove it", "remove the hook", 1), name)
		}
	}
}

// scriptOf returns the file that a command runs, if it names one.
func scriptOf(words []string) string {
	launchers := []string{"env", "exec", "uv", "npx", "bun", "deno", "run"}
	for _, word := range words {
		switch isProgram := slices.Contains(interpreters, path.Base(word)) || slices.Contains(launchers, word); {
		case word == "-c" || word == "-e" || word == "-m" || strings.HasPrefix(word, "@"): // code, or a package
			return ""
		case isProgram || strings.HasPrefix(word, "-") || strings.Contains(word, "="):
		case strings.Contains(word, "/") || slices.Contains([]string{".sh", ".py", ".js", ".mjs"}, path.Ext(word)) &&
			word != words[0]:
			return word
		default:
			return ""
		}
	}
	return ""
}
