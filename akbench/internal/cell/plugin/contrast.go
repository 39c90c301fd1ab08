package plugin

import (
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
)

// A difference is what a plugin that is on says, and a like one that is off does not.
type difference struct {
	from     string // the other plugin's id
	passages []string
}

// texts returns all that the plugin may say to a model.
func (p *placed) texts() (texts []string) {
	for _, s := range p.signs {
		texts = append(texts, s.text)
	}
	for _, skill := range skillsIn(p.content) {
		doc, _ := frontmatter.Parse(textOf(skill[skillFile])) // with a broken header, no agent lists it
		texts = append(texts, doc.Body)
	}
	return texts
}

// findDifferences notes, for old against new, what each plugin that is on has
// over those that are off. It comes before installing, since what a harness is
// compiled to is known only for the one that is on.
func (l *Layout) findDifferences() {
	for _, off := range l.plugins {
		if off.Enabled {
			continue
		}
		for _, on := range l.othersOn(off) {
			known := wordingOf(append(off.texts(), l.target.Prompt)...)
			d, alike := difference{from: off.Descriptor.ID}, false
			for _, text := range on.texts() {
				own, overlap := known.contrast(text)
				d.passages, alike = append(d.passages, own...), alike || overlap
			}
			if alike && len(d.passages) > 0 {
				on.differences = append(on.differences, d)
			}
		}
	}
}

func (l *Layout) othersOn(p *placed) []*placed {
	return slices.DeleteFunc(slices.Clone(l.plugins), func(other *placed) bool { return other == p || !other.Enabled })
}

// discountShared keeps one plugin's text, skill or server from passing as evidence of another.
func (l *Layout) discountShared() {
	for _, p := range l.plugins {
		others := l.othersOn(p)
		if len(others) == 0 {
			continue
		}
		texts := []string{l.target.Prompt}
		for _, other := range others {
			texts = append(texts, other.texts()...)
		}
		known := wordingOf(texts...)
		var signs []sign
		for _, s := range p.signs {
			own, shared := known.contrast(s.text)
			shared = shared || slices.ContainsFunc(others, func(other *placed) bool { return other.showsAs(s) })
			if shared {
				s.own = own
			}
			// Of two plugins that are on, what both hold is a sign of both.
			if !shared || len(own) > 0 || p.Enabled {
				signs = append(signs, s)
			}
		}
		p.signs = signs
		if !p.Enabled {
			p.cede(others)
		}
	}
}

// showsAs reports whether one of the plugin's signs has a phrase of s.
func (p *placed) showsAs(s sign) bool {
	return slices.ContainsFunc(p.signs, func(mine sign) bool {
		return slices.ContainsFunc(mine.phrases, func(phrase string) bool { return slices.Contains(s.phrases, phrase) })
	})
}

// cede leaves the calls of a skill or a server to the plugin that installs one of that name.
func (p *placed) cede(others []*placed) {
	kept := map[string]descriptor.MCPServer{}
	for name, server := range p.servers {
		if !slices.ContainsFunc(others, func(other *placed) bool { _, has := other.servers[name]; return has }) {
			kept[name] = server
		}
	}
	p.servers = kept
	for _, other := range others {
		p.skills = slices.DeleteFunc(p.skills, func(skill string) bool { return slices.Contains(other.skills, skill) })
	}
}

// noteDifferences marks those of the plugin's differences that show in a text.
func (w *Watch) noteDifferences(p *placed, text func() *sent) {
	for _, d := range p.differences {
		if key := (differenceKey{p, d.from}); !w.differed[key] {
			w.differed[key] = slices.ContainsFunc(d.passages, text().holds)
		}
	}
}

type differenceKey struct {
	plugin *placed
	from   string
}

func (w *Watch) differences(p *placed, used record.Evidence) (all []record.Difference) {
	for _, d := range p.differences {
		// Not every client's events hold the text of a skill that it opened.
		all = append(all,
			record.Difference{From: d.from, Seen: w.differed[differenceKey{p, d.from}] || used.Answer == record.Yes})
	}
	return all
}
