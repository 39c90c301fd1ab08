package transcript

import (
	"io/fs"
	"strings"
)

// Plain returns a parser for a program with no events. The end of what it prints is its final message.
func Plain() *Parser {
	return newParser(func(b *builder) format {
		b.result.ToolCalls = nil
		return &plainReader{builder: b}
	})
}

type plainReader struct {
	*builder
	output []byte
}

func (r *plainReader) read(line []byte) {
	if r.output = append(r.output, line...); len(r.output) > 2*maxStepText {
		r.output = append(r.output[:0], r.output[len(r.output)-maxStepText:]...)
	}
	if r.onStep != nil {
		r.onStep(Step{Kind: StepMessage, At: r.now, Text: string(line)})
	}
}

func (r *plainReader) finish(fs.FS) {
	defer func(onStep func(Step)) { r.onStep = onStep }(r.onStep) // for the next turn
	r.onStep = nil                                                // it has seen every line
	end := r.output[max(0, len(r.output)-maxStepText):]
	r.text(StepMessage, strings.TrimSpace(strings.ToValidUTF8(string(end), "")))
}
