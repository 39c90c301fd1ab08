package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// codexEvent is the event's name in Codex's record of trust.
const codexEvent = "user_prompt_submit"

// mainCheckout returns the repository's first work tree, whose hooks and trust
// Codex uses in all the others.
func mainCheckout(at config.Place) string {
	pointer, _ := textfile.Read(filepath.Join(at.Root, ".git"), settings.MaxSize)
	gitDir := strings.TrimSpace(strings.TrimPrefix(pointer, "gitdir:"))
	main, _, isLinked := strings.Cut(gitDir, "/.git/worktrees/")
	switch {
	case !isLinked:
		return at.Root
	case filepath.IsAbs(main):
		return filepath.Clean(main)
	}
	return filepath.Join(at.Root, main)
}

// codexConfig is the part of config.toml that decides whether hooks run.
type codexConfig struct {
	Features struct {
		Hooks *bool `toml:"hooks"`
	} `toml:"features"`
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	} `toml:"projects"`
	Hooks struct {
		State map[string]codexHookState `toml:"state"`
	} `toml:"hooks"`
}

type codexHookState struct {
	Enabled     *bool  `toml:"enabled"`
	TrustedHash string `toml:"trusted_hash"`
}

func codexObstacles(at config.Place, h Status) (obstacles []finding.Finding) {
	path := filepath.Join(settings.UserDir(agent.Codex, at.Home), "config.toml")
	var config codexConfig
	text, err := textfile.Read(path, tomlfile.MaxSize)
	if err == nil {
		err = tomlfile.Unmarshal([]byte(text), &config)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // without it, nothing is trusted
		return []finding.Finding{finding.Unreadable(path, err)}
	}
	if isOff(config.Features.Hooks) {
		obstacles = append(obstacles, switchedOff(path, "features.hooks"))
	}
	if h.Scope == agent.Project && !config.trusts(at) {
		obstacles = append(obstacles, untrustedFolder("Codex", at))
	}
	switch state := config.stateOf(h); {
	case isOff(state.Enabled):
		obstacles = append(obstacles, finding.Warning("hook_disabled", "the hook is switched off in Codex").
			At(h.Path, 0).WithHint("start Codex, and switch it on under /hooks"))
	case state.TrustedHash == "":
		obstacles = append(obstacles, finding.Warning("untrusted_hook", "Codex skips the hook until you trust it").
			At(h.Path, 0).WithHint("start Codex, and trust it under /hooks"))
	case state.TrustedHash != codexHash(h.entry.hook.Handler):
		obstacles = append(obstacles,
			finding.Warning("untrusted_hook", "Codex skips the hook, which has changed since you trusted it").
				At(h.Path, 0).WithHint("start Codex, and trust it again under /hooks"))
	}
	return obstacles
}

func isOff(setting *bool) bool { return setting != nil && !*setting }

func (c codexConfig) trusts(at config.Place) bool {
	for dir, project := range c.Projects {
		if project.TrustLevel == "trusted" && fspath.Resolve(dir) == fspath.Resolve(at.Root) {
			return true
		}
	}
	return false
}

// stateOf finds the hook's record, whose key is its file, event and position.
func (c codexConfig) stateOf(h Status) codexHookState {
	position := fmt.Sprintf(":%s:%d:%d", codexEvent, h.entry.hook.Group, h.entry.hook.Index)
	if state, ok := c.Hooks.State[h.Path+position]; ok {
		return state
	}
	return c.Hooks.State[filepath.Join(fspath.Resolve(filepath.Dir(h.Path)), filepath.Base(h.Path))+position]
}

// codexHash returns the digest under which Codex remembers its trust in a
// handler: that of the handler with its defaults filled in, alone in a group.
func codexHash(h settings.Handler) string {
	const defaultTimeout = 600
	type normalHandler struct {
		settings.Handler
		Async bool `json:"async"`
	}
	if runtime.GOOS == "windows" {
		h.Command = cmp.Or(h.CommandWindows, h.Command)
	}
	normal := settings.Handler{
		Type: h.Type, Command: h.Command, Timeout: cmp.Or(h.Timeout, defaultTimeout),
		StatusMessage: h.StatusMessage, ContextLimit: h.ContextLimit,
	}
	digest, _ := manifest.Document(struct { // these types always encode
		Event string          `json:"event_name"`
		Hooks []normalHandler `json:"hooks"`
	}{codexEvent, []normalHandler{{normal, h.Async}}})
	return digest
}
