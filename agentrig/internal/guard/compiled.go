package guard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// CompiledFile is all that the hook reads. It holds only what compile has checked, so a
// guards file that is half edited cannot switch the guards off.
const CompiledFile = ".agentrig/guards.json"

// Compiled is the content of CompiledFile.
type Compiled struct {
	Version int `json:"version"`
	// Agents have agentrig's hook in a file of their own.
	Agents []string       `json:"agents"`
	Deny   []Deny         `json:"deny,omitempty"`
	Hooks  []CompiledHook `json:"hooks,omitempty"`
}

// CompiledHook is a hook, and the agents that run it from the user's own settings already.
type CompiledHook struct {
	Hook

	Except []string `json:"except,omitempty"`
}

// Encode returns the file's content.
func (c Compiled) Encode() []byte {
	c.Version = version
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(c) // it holds only texts
	return data.Bytes()
}

// LoadCompiled reads the compiled guards below root.
func LoadCompiled(root string) (Compiled, error) {
	file := filepath.Join(root, CompiledFile)
	text, err := textfile.Read(file, 4*textfile.MiB)
	if err != nil {
		return Compiled{}, err
	}
	var c Compiled
	err = json.Unmarshal([]byte(text), &c)
	switch {
	case c.Version > version:
		return Compiled{}, plan.NewerFormat(file, c.Version, version)
	case err != nil:
		return Compiled{}, fmt.Errorf("%s: %w", file, err)
	}
	return c, nil
}
