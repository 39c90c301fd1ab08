package compile

import (
	"bytes"
	"context"
	"maps"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// A formatter that runs on a commit rewrites the code blocks of a source and of its outputs
// alike, which the state cannot tell from edits. Such an output holds only what its source
// held in that commit, so replacing it loses nothing.

// repeatsLastCommit reports whether an output has the text that its source had in the last commit.
func (b *Build) repeatsLastCommit(ctx context.Context, output *Output) bool {
	return output.Source != "" && b.repeats(output, b.lastCommitted(ctx, output.Source))
}

// repeats reports whether an output has the header that is wanted, and the text of a version of its source.
func (b *Build) repeats(output *Output, version []byte) bool {
	switch {
	case output.Kind.isVerbatim():
		return version != nil && state.SameButForLayout(output.Path, version, output.Present.Data)
	case bytes.Contains(output.Data, []byte(bannerStart)):
		have, _ := textfile.Decode(output.Path, output.Present.Data) // what is not text repeats nothing
		haveHeader, body := source.SplitHeader(have)
		wantHeader, _ := source.SplitHeader(string(output.Data))
		return haveHeader != "" && markdown.Normalize(haveHeader) == markdown.Normalize(wantHeader) &&
			b.isBodyOf(version, output.Source, output.Path, WithoutBanner(body))
	default:
		return false
	}
}

// rulesRepeatLastCommit is repeatsLastCommit for the block of always-on rules.
func (b *Build) rulesRepeatLastCommit(ctx context.Context, block Block) bool {
	wanted, present := SplitRules(block.Want), SplitRules(block.Present)
	if len(present) != len(wanted) {
		return false
	}
	for name, text := range present {
		if markdown.Normalize(text) != markdown.Normalize(wanted[name]) &&
			(name == "" || !b.isBodyOf(b.lastCommitted(ctx, name), name, source.InstructionsFile, text)) {
			return false
		}
	}
	return true
}

// isBodyOf reports whether body, which stands in the file at, is that of data, a version of the source from.
func (b *Build) isBodyOf(data []byte, from, at, body string) bool {
	text, err := textfile.Decode(from, data)
	_, committed := source.SplitHeader(text)
	return data != nil && err == nil && markdown.Normalize(b.moved(committed, from, at)) == markdown.Normalize(body)
}

// lastCommitted returns a file as it is in the last commit, if it is there. The first
// question also fetches each output that differs, and its source, since starting git is slow.
func (b *Build) lastCommitted(ctx context.Context, name string) []byte {
	if _, asked := b.committed[name]; !asked {
		names := []string{name}
		if b.committed == nil {
			b.committed = map[string][]byte{}
			for _, output := range b.Outputs {
				if present, _ := b.p.Read(output.Path); present.Exists && output.Source != "" &&
					!bytes.Equal(present.Data, output.Data) {
					names = append(names, output.Source, output.Path)
				}
			}
		}
		maps.Copy(b.committed, git.Committed(ctx, b.p.Root(), names...))
	}
	return b.committed[name]
}
