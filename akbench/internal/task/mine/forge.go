package mine

import (
	"context"
	"encoding/json"
	"log/slog"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"time"
)

// A forge reads a GitHub repository's issues and pull requests through the user's gh.
type forge struct {
	slug           string // owner/name
	closes, merged *regexp.Regexp
	unreachable    atomic.Bool
}

func newForge(origin string) *forge {
	f := &forge{}
	match := regexp.MustCompile(`(?:^|[/@])github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$`).FindStringSubmatch(origin)
	if _, err := exec.LookPath("gh"); err != nil || match == nil {
		return f
	}
	f.slug = match[1]
	f.closes = regexp.MustCompile(`(?i)` + closing + `:? +(?:#|https://github\.com/` + regexp.QuoteMeta(f.slug) +
		`/issues/)(\d+)`)
	f.merged = regexp.MustCompile(`^.*\(#(\d+)\)`)
	return f
}

type discussion struct{ Title, Body string }

// discussions returns the prompts that a commit's message links to, the best first.
func (f *forge) discussions(ctx context.Context, message string) (prompts []prompt) {
	if f.slug == "" {
		return nil
	}
	subject, _, _ := strings.Cut(message, "\n")
	pull := f.read(ctx, f.merged, message)
	if issue := f.read(ctx, f.closes, message+"\n"+pull.Body); issue.Body != "" {
		// An issue tells of a problem, and the subject which way it was solved.
		text := subject + "\n\n## The issue: " + issue.Title + "\n\n" + issue.Body
		prompts = append(prompts, prompt{text: text, origin: "the linked issue"})
	}
	if len(pull.Body) > len(message)-len(subject) {
		prompts = append(prompts, prompt{text: pull.Title + "\n\n" + pull.Body, origin: "the pull request"})
	}
	return prompts
}

// read returns the discussion whose number the pattern finds in text, or an empty one.
func (f *forge) read(ctx context.Context, pattern *regexp.Regexp, text string) (d discussion) {
	match := pattern.FindStringSubmatch(text)
	if match == nil || f.unreachable.Load() {
		return d
	}
	call, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	var complaint strings.Builder
	gh := exec.CommandContext(call, "gh", "api", "repos/"+f.slug+"/issues/"+match[1])
	gh.Stderr = &complaint
	out, err := gh.Output()
	if err == nil && json.Unmarshal(out, &d) == nil {
		return d
	}
	gone := strings.Contains(complaint.String(), "HTTP 404") || strings.Contains(complaint.String(), "HTTP 410")
	if !gone && ctx.Err() == nil && !f.unreachable.Swap(true) {
		slog.Warn(`gh cannot read the issues, so prompts come from commit messages; check "gh auth status"`)
	}
	return discussion{}
}
