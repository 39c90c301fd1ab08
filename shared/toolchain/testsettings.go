package toolchain

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
)

// TestSettings returns the part of a project file that steers tests and linters, so
// that two versions can be compared. It is empty for a file that has none, and
// all of a file that cannot be parsed.
func TestSettings(name string, content []byte) []byte {
	if len(content) == 0 {
		return nil
	}
	var settings []any
	var err error
	switch path.Base(name) {
	case "package.json":
		settings, err = pick(json.Unmarshal, content, "scripts", "jest", "mocha", "ava", "vitest", "eslintConfig")
	case "pyproject.toml":
		settings, err = pick(tomlfile.Unmarshal, content, "tool.pytest", "tool.ruff")
	case "Cargo.toml":
		settings, err = pick(tomlfile.Unmarshal, content, "test", "patch", "package.autotests")
	case "setup.cfg":
		if strings.Contains(string(content), "pytest]") || strings.Contains(string(content), "[flake8]") {
			return content
		}
	case "go.mod":
		settings, err = replacements(content)
	}
	switch {
	case err != nil:
		return content
	case len(settings) == 0:
		return nil
	}
	return fmt.Appendf(nil, "%#v", settings)
}

// pick returns the dotted keys that a document has, each followed by its value.
func pick(unmarshal func([]byte, any) error, content []byte, keys ...string) (found []any, err error) {
	var document any
	if err := unmarshal(content, &document); err != nil {
		return nil, err
	}
	for _, key := range keys {
		value := document
		for part := range strings.SplitSeq(key, ".") {
			table, _ := value.(map[string]any)
			value = table[part]
		}
		if value != nil {
			found = append(found, key, value)
		}
	}
	return found, nil
}

// replacements could swap an assertion library for one that never fails.
func replacements(goMod []byte) (found []any, err error) {
	file, err := modfile.Parse("go.mod", goMod, nil)
	if err != nil {
		return nil, err
	}
	for _, r := range file.Replace {
		found = append(found, r.Old, r.New)
	}
	return found, nil
}
