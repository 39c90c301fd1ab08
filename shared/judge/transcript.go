package judge

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// StepLength keeps a long output from crowding the rest out of a judge's context.
const StepLength = 4000

// Transcript lists all that the agent said and did after the opening prompt, in at most stepLength bytes a step.
func Transcript(result transcript.Result, screen *redact.Screen, stepLength int) []byte {
	var b bytes.Buffer
	for i, step := range result.Steps {
		title, text := strings.ReplaceAll(string(step.Kind), "_", " "), step.Text
		switch {
		case step.Kind == transcript.StepPrompt && i == 0:
			continue
		case step.Kind == transcript.StepPrompt:
			title = "the user's next prompt"
		case step.Kind == transcript.StepToolCall:
			title, text = title+": "+step.Tool, string(step.Input)
		case step.Failed:
			title += " (failed)"
		}
		// Indenting keeps the agent's text from passing for a step of its own.
		fmt.Fprintf(&b, "## %s\n\n    %s\n\n", title,
			strings.ReplaceAll(shorten(screen.String(text, nil), stepLength), "\n", "\n    "))
	}
	if result.Error != "" {
		fmt.Fprintf(&b, "## ended early\n\n    %s\n", result.Error)
	}
	return b.Bytes()
}

func shorten(text string, stepLength int) string {
	if len(text) <= stepLength {
		return text
	}
	return strings.ToValidUTF8(text[:stepLength/2]+"\n[...]\n"+text[len(text)-stepLength/2:], "")
}
