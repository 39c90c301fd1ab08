package harbor

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
)

// Harbor sets these for a Compose file. Older tasks spell out with them what Harbor now does by itself.
var (
	// standIns are those that have a meaning here too.
	standIns = strings.NewReplacer("${CONTEXT_DIR}", ".", "${TEST_DIR}", "/tests",
		"${ENV_VERIFIER_LOGS_PATH}", "/logs/verifier", "${ENV_AGENT_LOGS_PATH}", "/logs/agent",
		"${ENV_ARTIFACTS_PATH}", "/logs/artifacts")
	// providedKeys are the keys of the service main that task.toml settles, each with the variable that shows it.
	providedKeys = map[string][]string{
		"build": {"${CONTEXT_DIR}"}, "image": {"${MAIN_IMAGE_NAME}", "${PREBUILT_IMAGE_NAME}"},
		"network_mode": {"${NETWORK_MODE"}, "deploy": {"${CPUS}", "${MEMORY}"},
	}
	logMounts = []string{"${HOST_VERIFIER_LOGS_PATH}", "${HOST_AGENT_LOGS_PATH}", "${HOST_ARTIFACTS_PATH}"}
)

// compose returns the name of the Compose file in dir, or "". Its copy is rid of Harbor's own plumbing.
func (c *conversion) compose(dir string) (string, error) {
	name := path.Join(dir, "docker-compose.yaml")
	if !c.has(name) {
		if other := path.Join(dir, "docker-compose.yml"); c.has(other) {
			c.note("Harbor reads no docker-compose.yml, so it is not used here either")
		}
		return "", nil
	}
	text, err := c.text(name)
	if err != nil {
		return "", err
	}
	own, err := withoutPlumbing(name, text)
	if err != nil {
		return "", err
	}
	if own != text {
		c.written[name] = []byte(own)
	}
	for _, variable := range task.VariablesIn(strings.ReplaceAll(own, "$$", "")) {
		c.note("the Compose file gets an empty %s, unless task_variables lists that", variable)
	}
	c.composeFiles = append(c.composeFiles, name)
	return name, nil
}

// checkCompose refuses now what a run would, such as privileges. It reads the copies in dir.
func (c *conversion) checkCompose(ctx context.Context, dir string) error {
	for _, name := range c.composeFiles {
		_, err := container.ReadCompose(ctx, filepath.Join(dir, filepath.FromSlash(name)))
		if err != nil {
			// The copy's folder is gone by the time that the user reads this.
			problem := exitcode.Describe(err)
			return errUnsupported.New("%s", strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), "")).
				WithHint("%s", problem.Hint)
		}
	}
	return nil
}

// withoutPlumbing returns text itself if it uses none of Harbor's variables. The file's form is free, and all that is
// not known here must survive, so it is read as plain values.
func withoutPlumbing(name, text string) (string, error) {
	node, err := yamlfile.ParseOne(name, text)
	if err != nil {
		return "", err
	}
	file, _ := node.Value().(map[string]any)
	before, err := json.MarshalIndent(file, "", "  ") // which is YAML too
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	services, _ := file["services"].(map[string]any)
	main, _ := services["main"].(map[string]any)
	for key, variables := range providedKeys {
		if mentions(main[key], variables) && (key != "build" || onlyContext(main[key])) {
			delete(main, key)
		}
	}
	if volumes, ok := main["volumes"].([]any); ok {
		main["volumes"] = slices.DeleteFunc(volumes, func(volume any) bool { return mentions(volume, logMounts) })
	}
	after, err := json.MarshalIndent(file, "", "  ")
	if own := standIns.Replace(string(after)); own != string(before) {
		return own + "\n", err
	}
	return text, nil
}

func onlyContext(build any) bool {
	keys, isTable := build.(map[string]any)
	return !isTable || len(keys) == 1
}

func mentions(value any, variables []string) bool {
	text := fmt.Sprint(value)
	return slices.ContainsFunc(variables, func(variable string) bool { return strings.Contains(text, variable) })
}
