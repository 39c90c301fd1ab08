package hook

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
)

//go:embed opencode.js
var pluginSource string

// pluginCommand opens the plugin's line that holds the command, as a JSON array.
const pluginCommand = "const rigmodeCommand = "

var errForeignPlugin = errors.New("rigmode did not write this plugin")

// openCodePlugin is the registry of OpenCode, which has no hooks: a generated file that is wholly ours.
type openCodePlugin struct{}

func (openCodePlugin) find(content []byte) ([]entry, error) {
	if len(content) == 0 {
		return nil, nil
	}
	_, rest, _ := bytes.Cut(content, []byte(pluginCommand))
	var words []string
	if json.NewDecoder(bytes.NewReader(rest)).Decode(&words) == nil && len(words) > 1 {
		if c, ok := parseHandler(settings.Handler{Command: words[0], Args: words[1:]}, agent.OpenCode); ok {
			return []entry{{command: c}}, nil
		}
	}
	return nil, errForeignPlugin
}

func (openCodePlugin) add(content []byte, c command) ([]byte, error) {
	words, err := json.Marshal(append([]string{c.program}, c.args()...))
	source := strings.Replace(pluginSource, pluginCommand+"[]", pluginCommand+string(words), 1)
	if source == strings.ReplaceAll(string(content), "\r\n", "\n") {
		return content, err
	}
	return []byte(source), err
}

func (openCodePlugin) remove([]byte) ([]byte, bool, error) { return []byte{}, true, nil }
