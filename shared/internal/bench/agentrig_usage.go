//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	tokens "github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

const (
	// transcriptsVariable names a folder like ~/.claude, to read in place of made-up transcripts.
	transcriptsVariable = "RIGKIT_BENCH_TRANSCRIPTS"
	usageRounds         = 5
	// These make about 350 MB.
	madeUpSessions, madeUpTurns = 250, 80
)

// benchUsage times agentrig usage beside ccusage, on Claude Code's transcripts.
func benchUsage(l *lab) error {
	binary, err := l.build("agentrig")
	dir := os.Getenv(transcriptsVariable)
	if dir == "" {
		dir, err = l.path("claude"), errors.Join(err, writeTranscripts(l))
	}
	if err != nil {
		return err
	}
	env := l.env("CLAUDE_CONFIG_DIR=" + dir)
	program := filepath.Join(agenttest.ToolsDir(), "peers", "ccusage", "node_modules", ".bin", "ccusage")
	ours := command{args: []string{binary, "usage", "--all-projects", "--json"}, dir: l.dir, env: env}
	peer := command{args: []string{program, "daily", "--offline", "--json"}, dir: l.dir, env: env}
	if err := agreeOnTokens(ours, peer); err != nil {
		return err
	}
	times, err := medians(usageRounds, ours, peer)
	if err != nil {
		return err
	}
	l.faster("usage --all-projects", duration(times[0]), duration(times[1]).of("ccusage"), 6)
	peak, err := ours.peakMemory()
	l.atMost("usage --all-projects, peak memory", memory(peak), memory(100*textfile.MiB).of("allowed"), 1)
	return err
}

// agreeOnTokens compares the totals. ccusage keeps the first record of a reply, and so counts less output.
func agreeOnTokens(ours, peer command) error {
	var report struct {
		Tokens tokens.Usage
		Totals struct{ InputTokens, CacheReadTokens, CacheCreationTokens, OutputTokens int64 }
	}
	for _, c := range []command{ours, peer} {
		printed, err := c.output()
		if err := errors.Join(err, json.Unmarshal([]byte(printed), &report)); err != nil {
			return err
		}
	}
	if a, b := report.Tokens, report.Totals; a.Total() == 0 || a.Input != b.InputTokens ||
		a.CacheRead != b.CacheReadTokens || a.CacheWrite != b.CacheCreationTokens || a.Completion() < b.OutputTokens {
		return fmt.Errorf("agentrig counts %+v, and ccusage %+v", a, b)
	}
	return nil
}

// writeTranscripts follows the make-up of real ones: a reply takes two records, and tool results hold most bytes.
func writeTranscripts(l *lab) error {
	code := strings.Repeat(`\tif err := save(\"order\", total); err != nil {\n\t\treturn err\n\t}\n`, 95)
	for session := range madeUpSessions {
		var text strings.Builder
		for turn := range madeUpTurns {
			id := fmt.Sprint(session, "-", turn)
			record := func(kind, fields string) {
				fmt.Fprintf(&text, `{"isSidechain":false,"cwd":"/shop","sessionId":"s%d","version":"2.1.0",%s,`+
					`"type":%q,"uuid":"%s-%d","timestamp":"2026-03-01T12:00:00.000Z"}`+"\n",
					session, fields, kind, id, text.Len())
			}
			reply := func(output int, block string) {
				record("assistant", fmt.Sprintf(`"message":{"model":"claude-opus-4-6","id":"m%s","content":[%s],`+
					`"usage":{"input_tokens":3,"cache_creation_input_tokens":900,"cache_read_input_tokens":40000,`+
					`"output_tokens":%d}},"requestId":"r%[1]s"`, id, block, output))
			}
			reply(1, `{"type":"text","text":"`+strings.Repeat("The order is saved here. ", 40)+`"}`)
			reply(90, `{"type":"tool_use","id":"t`+id+`","name":"mcp__code__read","input":{}}`)
			record("progress", `"data":{"type":"mcp_progress","status":"started"}`)
			record("user",
				`"message":{"content":[{"type":"tool_result","content":"`+code+`"}]},"toolUseResult":"`+code+`"`)
		}
		if err := l.write(fmt.Sprintf("claude/projects/shop/s%d.jsonl", session), text.String()); err != nil {
			return err
		}
	}
	return nil
}
