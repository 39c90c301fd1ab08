package harbor

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
)

// config is task.toml. A key that has no field here is reported as unknown.
type config struct {
	Version       any `toml:"version"`
	SchemaVersion any `toml:"schema_version"`
	Source        string
	Task          struct {
		Name, Version, Description string
		Authors                    []struct{ Name, Email string }
		Keywords                   []string
	}
	// Metadata is free in form.
	Metadata    map[string]any
	Environment environment
	Agent       phase
	Verifier    verifier
	Solution    struct{ Env map[string]string }
	Artifacts   []any  // each a path or a table
	Strategy    string `toml:"multi_step_reward_strategy"`
	Steps       []step
}

type network struct {
	Mode  string   `toml:"network_mode"`
	Hosts []string `toml:"allowed_hosts"`
}

// phase is what the agent and the verifier both have.
type phase struct {
	network
	Timeout float64 `toml:"timeout_sec"`
	User    any     // a name or a number
}

type verifier struct {
	phase
	Env         map[string]string
	Placement   string `toml:"environment_mode"`
	Environment *environment
	Collect     []struct {
		Command, Service string
		Timeout          float64 `toml:"timeout_sec"`
		User             any
	}
}

type environment struct {
	network
	AllowInternet *bool   `toml:"allow_internet"`
	BuildTimeout  float64 `toml:"build_timeout_sec"`
	Image         string  `toml:"docker_image"`
	OS, Workdir   string
	Env           map[string]string
	Healthcheck   *healthcheck
	SkillsDir     string   `toml:"skills_dir"`
	Servers       []server `toml:"mcp_servers"`

	CPUs            float64
	MemoryMB        int64 `toml:"memory_mb"`
	StorageMB       int64 `toml:"storage_mb"`
	Memory, Storage string
	GPUs            int
	GPUTypes        []string `toml:"gpu_types"`
	TPU             any
}

type healthcheck struct {
	Command       string
	Interval      float64 `toml:"interval_sec"`
	Timeout       float64 `toml:"timeout_sec"`
	StartPeriod   float64 `toml:"start_period_sec"`
	StartInterval float64 `toml:"start_interval_sec"`
	Retries       int
}

type server struct {
	Name, Transport, URL, Command string
	Args                          []string
	Headers                       map[string]string
}

type step struct {
	Name        string
	Agent       phase
	Verifier    verifier
	MinReward   any `toml:"min_reward"` // a number, or numbers by name
	Healthcheck *healthcheck
	Artifacts   []any
}

// parseConfig also returns the keys that it does not know.
func parseConfig(text string) (c config, unknown []string, err error) {
	if err := tomlfile.Unmarshal([]byte(text), &c); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := at.Position()
			return c, nil, fmt.Errorf("%s:%d: %s", configFile, line, strings.TrimPrefix(at.Error(), "toml: "))
		}
		return c, nil, fmt.Errorf("%s: %w", configFile, err)
	}
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&config{})
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, missing := range strict.Errors {
			unknown = append(unknown, strings.Join(missing.Key(), "."))
		}
	}
	slices.Sort(unknown)
	return c, slices.Compact(unknown), nil
}

// meta returns a text of the metadata, or "".
func (c *config) meta(key string) string {
	for _, name := range slices.Sorted(maps.Keys(c.Metadata)) {
		if text, ok := c.Metadata[name].(string); ok && strings.EqualFold(name, key) {
			return strings.TrimSpace(text)
		}
	}
	return ""
}

// userName spells a user that is given by name or by number.
func userName(user any) string {
	if user == nil {
		return ""
	}
	return fmt.Sprint(user)
}

// megabytes reads an older file's "4G", "512M" or "2048K".
func megabytes(size string) (int64, error) {
	size = strings.ToUpper(strings.TrimSpace(size))
	for unit, factor := range map[string]float64{"G": 1024, "M": 1, "K": 1.0 / 1024} {
		if digits, ok := strings.CutSuffix(size, unit); ok {
			if n, err := strconv.ParseFloat(digits, 64); err == nil && n >= 0 && n < math.MaxInt32 {
				return int64(n * factor), nil
			}
		}
	}
	return 0, fmt.Errorf("the size %.40q is not like 4G or 512M", size)
}

// thresholds reads a min_reward.
func thresholds(value any) (map[string]float64, error) {
	if value == nil {
		return nil, nil
	}
	byName, ok := value.(map[string]any)
	if !ok {
		byName = map[string]any{"reward": value}
	}
	least := map[string]float64{}
	for name, value := range byName {
		switch n := value.(type) {
		case int64:
			least[name] = float64(n)
		case float64:
			least[name] = n
		default:
			return nil, fmt.Errorf("min_reward holds %.40q, which is not a number", fmt.Sprint(value))
		}
	}
	return least, nil
}
