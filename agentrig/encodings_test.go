//go:build unix

package main

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	clean := map[string]string{
		"AGENTS.md":                 "# Café\n\nBe brief.\n",
		"CLAUDE.md":                 "Naïve is fine.\n",
		".cursor/rules/a.mdc":       "---\nglobs: *.go\n---\nGo.\n",
		".agents/rules/b.md":        "---\nglobs: [\"*.ts\"]\n---\nTypes.\n",
		".agents/skills/s/SKILL.md": "---\nname: s\ndescription: d\n---\n",
		".agentrig/config.yml":      "targets: [claude-code, cursor, codex]\n",
		".agentrig/agents/r.yml":    "model: gpt-5.5\n",
		".agentrig/agents/r.md":     "Review.\n",
		".mcp.json":                 "{\"mcpServers\": {\"s\": {\"command\": \"s\"}}}\n",
		".codex/config.toml":        "model = \"m\"\n",
	}
	result := func(save func(string) string) map[string]string {
		saved := map[string]string{}
		for name, text := range clean {
			saved[name] = save(text)
		}
		dir := newRepo(t, saved)
		mustRun(t, dir, "import")
		mustRun(t, dir, "compile", "--check")
		files := contents(t, dir)
		if files["CLAUDE.md"] != files["AGENTS.md"] {
			t.Error("CLAUDE.md is no exact copy")
		}
		for name, data := range files {
			if files[name], _ = textfile.Decode(name, []byte(data)); plan.IsBackup(name) {
				delete(files, name)
			}
		}
		return files
	}
	want := result(func(text string) string { return text })
	for name, save := range map[string]func(string) string{
		"BOM":  func(text string) string { return "\ufeff" + text },
		"CRLF": func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
	} {
		if diff := cmp.Diff(want, result(save)); diff != "" {
			t.Errorf("%s (-clean +saved so)\n%s", name, diff)
		}
	}
}

func TestAnInstallAddsUnder4KBToEveryPrompt(t *testing.T) {
	t.Parallel()
	files := map[string]string{"go.mod": "", "package.json": `{"description": "` + strings.Repeat("Many words ", 99) +
		`", "scripts": {"test": "t", "build": "b", "lint": "l"}}`}
	for i := range 99 {
		files[strings.Repeat("d", i+1)+"/file"] = ""
	}
	manyStacks := maps.Clone(files)
	for name := range strings.FieldsSeq(
		"Cargo.toml pom.xml mvnw build.gradle.kts gradlew .golangci.yml requirements.txt requirements-dev.txt " +
			"ruff.toml pytest.ini") {
		manyStacks[name] = ""
	}
	for targets, files := range map[string]map[string]string{
		"claude-code,copilot,cursor": files, "all": files, "codex,cursor,claude-code": manyStacks,
	} {
		dir := newRepo(t, files)
		mustRun(t, dir, "init", "--skip-agent", "--targets", targets)
		if instructions := contents(t, dir)["AGENTS.md"]; !strings.Contains(instructions, "go test ./...") ||
			!strings.Contains(instructions, "npm test") {
			t.Errorf("%s: a test command gave way:\n%s", targets, instructions)
		}
		var explained struct{ Agents []loading.Context }
		if err := json.Unmarshal([]byte(mustRun(t, dir, "explain", "--json")), &explained); err != nil ||
			len(explained.Agents) < 3 {
			t.Fatalf("%s: %d agents, %v", targets, len(explained.Agents), err)
		}
		for _, agent := range explained.Agents {
			if agent.AlwaysBytes == 0 || agent.AlwaysBytes >= 4000 {
				t.Errorf("%s: %s gets %d bytes", targets, agent.Agent, agent.AlwaysBytes)
			}
		}
	}
}
