package target

import (
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

const (
	agentsMD      = source.InstructionsFile
	claudeMD      = "CLAUDE.md"
	geminiMD      = "GEMINI.md"
	copilotMD     = ".github/copilot-instructions.md"
	sharedSkills  = source.SkillsDir
	claudeSkills  = ".claude/skills"
	codexMaxBytes = 32768
)

// CopilotWorkflow prepares the machine of Copilot's cloud agent.
const CopilotWorkflow = ".github/workflows/copilot-setup-steps.yml"

var (
	sse   = []mcp.Transport{mcp.SSE}
	byKey = ManualSkills{ByKey: true}
)

// All is the table. The first five rows were observed with the real clients; Cline's follows
// the source of its SDK, and the others their documentation.
var All = []*Agent{
	{
		ID: "claude-code", Name: "Claude Code", Aliases: []string{"claude", "claudecode"}, Default: true,
		Signs: []string{".claude"},
		Copy:  claudeMD, NestedRule: ".claude/rules/agents-md.md",
		Instructions: Instructions{
			Root:      [][]string{{claudeMD, ".claude/CLAUDE.md", "CLAUDE.local.md"}, {agentsMD}},
			Nested:    [][]string{{claudeMD, ".claude/CLAUDE.md", "CLAUDE.local.md"}, {agentsMD}},
			SameGroup: true, ImportsIn: []string{claudeMD, "CLAUDE.local.md", agentsMD}, DropsComments: true,
			MaxBytes: 4 << 20,
		},
		Rules:     claudeRules,
		SkillDirs: []string{claudeSkills}, SkillCopy: claudeSkills, ManualSkills: byKey,
		Roles: claudeRoles, ReadsServers: true,
	},
	{
		ID: "codex", Name: "Codex", Aliases: []string{"codexcli"}, Signs: []string{".codex"},
		Instructions: Instructions{
			Root:          [][]string{{"AGENTS.override.md"}, {agentsMD}},
			Nested:        [][]string{{"AGENTS.override.md"}, {agentsMD}},
			NestedAtStart: true, MaxBytes: codexMaxBytes,
		},
		SkillDirs: []string{sharedSkills, ".codex/skills"}, RepeatsSkills: true,
		ManualSkills: ManualSkills{ByPolicy: true},
		Roles:        codexRoles,
		Servers:      mcp.Codex,
	},
	{
		ID: "copilot", Name: "GitHub Copilot", Aliases: []string{"github-copilot", "vscode"}, Default: true,
		Signs: []string{".github"},
		Copy:  copilotMD,
		Instructions: Instructions{
			Root:      [][]string{{agentsMD, copilotMD, claudeMD, geminiMD}},
			Nested:    [][]string{{agentsMD, claudeMD, ".claude/CLAUDE.md", geminiMD}},
			ImportsIn: []string{agentsMD, claudeMD}, DropsIdentical: true,
		},
		Rules: copilotRules, AlsoReads: []*RuleForm{claudeRules},
		SkillDirs: []string{".github/skills", sharedSkills, claudeSkills}, ManualSkills: byKey,
		Roles: copilotRoles, AlsoRoles: claudeRoles, ReadsServers: true,
		Servers: &mcp.Dialect{
			Files: []string{".vscode/mcp.json"}, Top: "servers", LocalType: "stdio", TransportKey: "type",
			Transports: sse, Cwd: true,
			Variable: "${env:", Expands: mcp.Everywhere,
			Builtins: []string{"input:", "workspaceFolder", "userHome", "pathSeparator"},
		},
		HiddenServers: mcp.Copilot,
		Workflow:      CopilotWorkflow,
		Caveat: "This is the Copilot CLI. VS Code is documented to combine AGENTS.md, CLAUDE.md and " +
			"copilot-instructions.md, " +
			"both rule folders and both MCP files, so it may load each more than once.",
	},
	{
		ID: "gemini", Name: "Gemini CLI", Aliases: []string{"gemini-cli", "geminicli"}, Signs: []string{".gemini"},
		Copy: geminiMD, NestedPointer: geminiMD,
		Instructions: Instructions{
			Root: [][]string{{geminiMD}}, Nested: [][]string{{geminiMD}},
			ImportsIn: []string{geminiMD, agentsMD}, Setting: []string{"context", "fileName"}, SettingNests: true,
		},
		SkillDirs:    []string{sharedSkills, ".gemini/skills"},
		ManualSkills: ManualSkills{BySetting: &Setting{Keys: []string{"skills", "disabled"}}, AlsoFromUser: true},
		Roles:        geminiRoles,
		Servers:      mcp.Gemini,
	},
	{
		ID: "opencode", Name: "OpenCode", Signs: []string{".opencode", "opencode.json", "opencode.jsonc"},
		Instructions: Instructions{
			Root: [][]string{{agentsMD}, {claudeMD}}, Nested: [][]string{{agentsMD}, {claudeMD}},
			Setting: []string{"instructions"}, ImportsBy: &Setting{Keys: []string{"instructions"}},
		},
		SkillDirs:    []string{".opencode/skills", sharedSkills, claudeSkills},
		ManualSkills: ManualSkills{BySetting: &Setting{Keys: []string{"permission", "skill"}, Value: "deny"}},
		Roles:        openCodeRoles,
		Servers:      mcp.OpenCode,
	},
	{
		ID: "cursor", Name: "Cursor", Default: true, Signs: []string{".cursor"},
		Instructions: Instructions{
			Root: [][]string{{agentsMD, claudeMD, ".cursorrules"}}, Nested: [][]string{{agentsMD}},
		},
		Rules:     cursorRules,
		SkillDirs: []string{sharedSkills, ".cursor/skills", claudeSkills, ".codex/skills"}, RepeatsSkills: true,
		ManualSkills: byKey,
		Roles:        cursorRoles, AlsoRoles: claudeRoles,
		Servers: &mcp.Dialect{
			Files: []string{".cursor/mcp.json"}, Top: "mcpServers", LocalType: "stdio", Transports: sse,
			Variable: "${env:", Expands: mcp.Everywhere,
			Builtins: []string{"workspaceFolder", "userHome", "pathSeparator"},
		},
	},
	{
		ID: "windsurf", Name: "Windsurf", Aliases: []string{"devin"},
		Signs:        []string{".devin", ".windsurf", ".windsurfrules"},
		Instructions: Instructions{Root: [][]string{{agentsMD, ".windsurfrules"}}, Nested: [][]string{{agentsMD}}},
		Rules:        windsurfRules,
		SkillDirs:    []string{sharedSkills, ".devin/skills", ".windsurf/skills"},
		Roles:        windsurfRoles,
		Servers: &mcp.Dialect{
			Files: []string{".devin/mcp_config.json"}, Top: "mcpServers", TransportKey: "transport", Transports: sse,
			Variable: "${env:", Expands: []mcp.Place{mcp.InArgs, mcp.InEnv, mcp.InURL, mcp.InHeaders},
		},
		Caveat: "The Devin CLI reads CLAUDE.md as well as AGENTS.md, so it may load the instructions twice.",
	},
	{
		ID: "cline", Name: "Cline", Signs: []string{".cline", ".clinerules"},
		Instructions: Instructions{Root: [][]string{{agentsMD, ".clinerules"}}},
		AlsoReads:    []*RuleForm{clineRules}, FormerRules: ".clinerules",
		SkillDirs: []string{sharedSkills, ".cline/skills", ".clinerules/skills"},
		Roles:     clineRoles,
		Caveat: "This is Cline's SDK, which loads every enabled rule whatever its paths say. " +
			"Its documentation has it heed paths, and read .cursorrules, .windsurfrules and .claude/skills too.",
	},
	{
		ID: "kiro", Name: "Kiro", Signs: []string{".kiro"},
		Instructions: Instructions{Root: [][]string{{agentsMD}}, Nested: [][]string{{agentsMD}}},
		Rules:        kiroRules,
		SkillDirs:    []string{".kiro/skills"}, SkillCopy: ".kiro/skills",
		Roles: kiroRoles,
		Servers: &mcp.Dialect{
			Files: []string{".kiro/settings/mcp.json"}, Top: "mcpServers", Transports: sse,
			Variable: "${", Expands: []mcp.Place{mcp.InEnv, mcp.InHeaders},
		},
	},
	{
		ID: "zed", Name: "Zed", Signs: []string{".zed"},
		Instructions: Instructions{Root: [][]string{
			{".rules"}, {".cursorrules"}, {".windsurfrules"}, {".clinerules"}, {copilotMD}, {"AGENT.md"}, {agentsMD},
			{claudeMD}, {geminiMD},
		}},
		SkillDirs: []string{sharedSkills}, ManualSkills: byKey,
		Servers: &mcp.Dialect{Files: []string{".zed/settings.json"}, Top: "context_servers"},
	},
	{
		ID: "amp", Name: "Amp", Signs: []string{".amp"},
		Instructions: Instructions{Root: [][]string{{agentsMD}, {claudeMD}}, Nested: [][]string{
			{agentsMD}, {claudeMD},
		}, ImportsIn: []string{agentsMD, claudeMD}},
		SkillDirs: []string{sharedSkills},
		Servers: &mcp.Dialect{
			Files: []string{".amp/settings.json", ".amp/settings.jsonc"}, Top: "amp.mcpServers", Transports: sse,
			Variable: "${", Expands: []mcp.Place{mcp.InEnv, mcp.InURL, mcp.InHeaders},
		},
	},
	{
		ID: "junie", Name: "Junie", Signs: []string{".junie"},
		Instructions: Instructions{
			Root: [][]string{{".junie/AGENTS.md"}, {agentsMD, ".junie/playbook.md"}, {".junie/guidelines.md"}},
		},
		AlsoReads: []*RuleForm{junieRules},
		SkillDirs: []string{sharedSkills, ".junie/skills"},
		Roles:     junieRoles, AlsoRoles: junieSharedRoles,
		Servers: &mcp.Dialect{Files: []string{".junie/mcp/mcp.json"}, Top: "mcpServers"},
		Caveat: "Junie also takes Markdown files in .agents for subagents. " +
			"If that includes subfolders, which its documentation leaves open, it lists each rule and skill as one.",
	},
}
