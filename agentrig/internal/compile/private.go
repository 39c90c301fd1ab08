package compile

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
)

// findPrivate finds the sources that git ignores. A subagent is as private as either of its role's files.
func (b *Build) findPrivate(ctx context.Context) {
	b.private = b.Sources.Config.Private(ctx, b.p, b.Sources.Files()...)
	for _, role := range b.Sources.Roles {
		if b.private[role.Path] {
			b.private[role.PromptPath] = true
		}
	}
	b.findPrivateGuardFiles(ctx)
}

// IsPrivate reports whether a source's text may go only into files that git ignores.
func (b *Build) IsPrivate(name string) bool { return b.private[name] }

// fitsInstructions reports whether AGENTS.md may quote or name a source.
func (b *Build) fitsInstructions(name string) bool {
	return !b.private[name] || b.private[source.InstructionsFile]
}

// withoutExposed drops the outputs that would take a private source to where git would stage it.
func (b *Build) withoutExposed(ctx context.Context, outputs []*Output) []*Output {
	if len(b.private) == 0 {
		return outputs
	}
	var doubtful []string
	for _, output := range outputs {
		if b.private[output.Source] {
			doubtful = append(doubtful, output.Path)
		}
	}
	private := b.Sources.Config.Private(ctx, b.p, doubtful...)
	for _, rule := range b.Sources.Rules {
		if !b.fitsInstructions(rule.Path) && rule.Activation != source.Manual && rule.Targets == nil {
			b.noteOnce(rule.Path, rule.Path, nil, "stays out of AGENTS.md, because git ignores it"+howToShare)
		}
	}
	return slices.DeleteFunc(outputs, func(output *Output) bool {
		exposed := b.private[output.Source] && !private[output.Path]
		if exposed {
			b.note(output.Source, output.Agent,
				"gets no copy, because git ignores the file here and would not in "+output.home()+howToShare)
		}
		return exposed
	})
}

const howToShare = "; include_ignored in " + source.ConfigFile + " shares it"

// home names the place of an output, widely enough for the files of one folder to share a note.
func (output *Output) home() string {
	switch output.Kind {
	case SkillFile:
		return output.Agent.OwnSkillDir()
	case RuleFile, CommandFile, RoleFile:
		return path.Dir(output.Path)
	default:
		return output.Path
	}
}

// privateKeys returns the keys of the state that tell of private sources.
func (b *Build) privateKeys() map[string]bool {
	keys := map[string]bool{}
	for key := range b.records {
		switch file, part, isPart := strings.Cut(key, "#"); {
		case !isPart:
			keys[key] = b.State.IsLocal(key)
		case file == source.InstructionsFile:
			keys[key] = b.private[source.InstructionsFile]
		case b.hasPrivateGuards() && b.isGuardKey(key):
			keys[key] = true
		case !strings.HasPrefix(part, settingMark): // a server
			keys[key] = b.private[b.serverSource(part)]
		}
	}
	for _, output := range b.Outputs {
		if b.records[output.Path] != "" {
			keys[output.Path] = b.private[output.Source] || output.Kind == Orphan && b.State.IsLocal(output.Path)
		}
	}
	for _, key := range b.State.Adopted {
		keys[key] = keys[key] || b.private[key]
	}
	maps.DeleteFunc(keys, func(_ string, private bool) bool { return !private })
	return keys
}
