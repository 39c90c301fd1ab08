package project

import (
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// shorthands names the settings that have a variable of their own.
var shorthands = map[string]string{
	"AKBENCH_DB_BACKEND":   "database.backend",
	"AKBENCH_PG_HOST":      "database.postgres.host",
	"AKBENCH_PG_PORT":      "database.postgres.port",
	"AKBENCH_PG_USER":      "database.postgres.user",
	"AKBENCH_PG_PASSWORD":  "database.postgres.password",
	"AKBENCH_PG_DB":        "database.postgres.database",
	"AKBENCH_PG_NAMESPACE": "database.postgres.namespace",
}

// override applies AKBENCH__SECTION__FIELD and the shorthands. Later variables win.
func override(settings *yamlfile.Node, variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if key, ok := strings.CutPrefix(name, "AKBENCH__"); ok {
			settings.Set(strings.Split(strings.ToLower(key), "__"), yamlfile.Setting(name, value))
		} else if key, ok := shorthands[name]; ok && value != "" {
			// Not read as YAML, which would take the quotes off a password.
			settings.Set(strings.Split(key, "."), yamlfile.Text(name, value))
		}
	}
}

// readDotenv returns the NAME=VALUE lines of a .env file, if there is one.
func readDotenv(path string) ([]string, error) {
	if !fspath.Occupied(path) || fspath.IsDir(path) {
		return nil, nil // it is optional, and a folder of that name is Python's
	}
	text, err := textfile.Read(path, textfile.MiB)
	return parseDotenv(text), err
}

func parseDotenv(text string) (variables []string) {
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		value = strings.TrimSpace(value)
		if quote := value[:min(len(value), 1)]; quote == `"` || quote == `'` {
			value, _, _ = strings.Cut(value[1:], quote)
		} else {
			value, _, _ = strings.Cut(value, " #")
			value = strings.TrimSpace(value)
		}
		variables = append(variables, strings.TrimSpace(name)+"="+value)
	}
	return variables
}
