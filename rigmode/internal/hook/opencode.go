package hook

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

var openCode = Agent{
	Name:        "opencode",
	Title:       "OpenCode",
	Limit:       Limit{triedSize, Bytes},
	Activation:  "restart OpenCode",
	program:     "opencode",
	reply:       `{"additionalContext":TEXT}`,
	userDir:     openCodeDir,
	userFile:    "plugins/rigmode.js",
	projectFile: ".opencode/plugins/rigmode-project.js",
	registry:    plugin{},
	obstacles:   noObstacles,
}

func openCodeDir(at config.Place) string { return filepath.Join(at.ConfigHome(), "opencode") }

func noObstacles(config.Place, Hook) []finding.Finding { return nil }

//go:embed opencode.js
var pluginSource string

// pluginCommand opens the plugin's line that holds the command, as a JSON array.
const pluginCommand = "const rigmodeCommand = "

var errForeignPlugin = errors.New("rigmode did not write this plugin")

// plugin is the registry of OpenCode, which has no hooks: a generated file that is wholly ours.
type plugin struct{}

func (plugin) find(content []byte, a *Agent) ([]entry, error) {
	if len(content) == 0 {
		return nil, nil
	}
	_, rest, _ := bytes.Cut(content, []byte(pluginCommand))
	var words []string
	if json.NewDecoder(bytes.NewReader(rest)).Decode(&words) == nil && len(words) > 1 {
		if c, ok := (handler{Command: words[0], Args: words[1:]}).parse(a); ok {
			return []entry{{command: c}}, nil
		}
	}
	return nil, errForeignPlugin
}

func (plugin) add(content []byte, c command) ([]byte, error) {
	words, err := json.Marshal(append([]string{c.program}, c.args()...))
	source := strings.Replace(pluginSource, pluginCommand+"[]", pluginCommand+string(words), 1)
	if source == strings.ReplaceAll(string(content), "\r\n", "\n") {
		return content, err
	}
	return []byte(source), err
}

func (plugin) remove([]byte, *Agent) ([]byte, bool, error) { return []byte{}, true, nil }
