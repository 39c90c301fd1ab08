package eval

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// stepLength keeps a long output from crowding the rest out of a judge's context.
const stepLength = 4000

// renderTranscript lists all that the agent said and did.
func renderTranscript(result transcript.Result, screen *redact.Screen) []byte {
	var b bytes.Buffer
	for _, step := range result.Steps {
		title, text := strings.ReplaceAll(string(step.Kind), "_", " "), step.Text
		switch {
		case step.Kind == transcript.StepPrompt:
			continue
		case step.Kind == transcript.StepToolCall:
			title, text = title+": "+step.Tool, string(step.Input)
		case step.Failed:
			title += " (failed)"
		}
		// Indenting keeps the agent's text from passing for a step of its own.
		fmt.Fprintf(&b, "## %s\n\n    %s\n\n", title,
			strings.ReplaceAll(shorten(screen.String(text, nil)), "\n", "\n    "))
	}
	if result.Error != "" {
		fmt.Fprintf(&b, "## ended early\n\n    %s\n", result.Error)
	}
	return b.Bytes()
}

func shorten(text string) string {
	if len(text) <= stepLength {
		return text
	}
	return strings.ToValidUTF8(text[:stepLength/2]+"\n[...]\n"+text[len(text)-stepLength/2:], "")
}
