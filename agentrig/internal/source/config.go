package source

import (
	"fmt"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

const configVersion = 1

// Config is .agentrig/config.yml.
type Config struct {
	Version int           `json:"version" doc:"The version of this format: 1."`
	Targets yamlfile.List `json:"targets" doc:"The agents to write for, or all. By default: Claude Code, Copilot, Cursor and those that the repository already uses."`
	Ignore  yamlfile.List `json:"ignore" doc:"Globs of folders in which no AGENTS.md or other agent file is looked for."`
	// IncludeIgnored is how the user asks for ignored text to reach committed files.
	IncludeIgnored yamlfile.List `json:"include_ignored" doc:"Globs of files that git ignores and whose text may go into committed files all the same."`
	// SetupWorkflow is nil when the key is absent, which means true.
	SetupWorkflow *bool          `json:"setup_workflow" doc:"Whether to write the setup workflow of Copilot's cloud agent. True by default."`
	Silence       []Silence      `json:"silence" doc:"Findings of eval --static that are not reported."`
	Budget        *yamlfile.Node `json:"budget" doc:"The most that an agent may load on every prompt, such as 24 KiB, or such a size for each agent."`

	budgets map[string]int
}

// Silence selects findings by their rule and path.
type Silence struct {
	Rule   string `json:"rule" check:"required" doc:"The name of a rule, such as missing-path."`
	Path   string `json:"path" default:"'**'" doc:"A glob of the files that the findings are in. By default, all."`
	Reason string `json:"reason" doc:"Why, for people."`
}

// Validate checks what the field types cannot.
func (c *Config) Validate() error {
	if err := glob.Check(c.Ignore); err != nil {
		return fmt.Errorf("ignore: %w", err)
	}
	if err := glob.Check(c.IncludeIgnored); err != nil {
		return fmt.Errorf("include_ignored: %w", err)
	}
	for _, s := range c.Silence {
		// A path that is no glob still matches itself.
		if _, err := glob.Expand([]string{s.Path}); err != nil {
			return fmt.Errorf("silence: %w", err)
		}
	}
	return nil
}

// LoadConfig reads the configuration. Without the file, all is at its default.
func LoadConfig(p *plan.Plan) (Config, error) {
	file := p.AsSpelled(ConfigFile)
	text, err := p.Source(file)
	if err != nil || text == "" {
		return Config{}, err
	}
	document, err := yamlfile.ParseOne(file, text)
	if err != nil {
		return Config{}, err
	}
	var head struct {
		Version int `json:"version"`
	}
	if document.DecodeKnown(&head) == nil && head.Version > configVersion {
		return Config{}, plan.NewerFormat(file, head.Version, configVersion)
	}
	var config Config
	if err := document.Decode(&config); err != nil {
		return config, err
	}
	config.budgets, err = readBudgets(config.Budget)
	return config, err
}

// StageSetting stages text as the configuration, with key set to a list of YAML values and the rest kept.
func StageSetting(p *plan.Plan, text, key string, values []string) error {
	setting := fmt.Sprintf("%s: [%s]\n", key, strings.Join(values, ", "))
	change := plan.Change{Path: p.AsSpelled(ConfigFile), Reason: key}
	// Front matter is YAML split into its top-level keys, as typed.
	doc, _ := frontmatter.Parse("---\n" + strings.TrimPrefix(text, "---\n") + "\n---\n")
	if field, ok := doc.Get(key); ok {
		old := strings.TrimRight(field.Source, "\n")
		if at := strings.Index(old, "\n#"); at >= 0 {
			old = strings.TrimRight(old[:at], "\n")
		}
		change.Keep = plan.Archived
		return p.WriteText(change, strings.Replace("\n"+text, "\n"+old, "\n"+strings.TrimSpace(setting), 1)[1:])
	}
	return p.WriteText(change, strings.TrimLeft(strings.TrimSuffix(text, "\n")+"\n\n", "\n")+setting)
}
