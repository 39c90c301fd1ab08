// Package replay runs today's modes over the prompts in the agents' saved transcripts. It writes nothing.
package replay

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/rigmode/internal/attach"
	"github.com/rigkit-dev/rigkit/rigmode/internal/hook"
	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
	"github.com/rigkit-dev/rigkit/rigmode/internal/match"
	"github.com/rigkit-dev/rigkit/rigmode/internal/mode"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript/saved"
)

// openingWords is how many words of a request make its opening.
const openingWords = 2

// Options say what to replay.
type Options struct {
	Query   saved.Query
	Modes   []*mode.Mode
	Markers match.Terms
	// Against is a second set of modes, if Compare is set.
	Against []*mode.Mode
	Compare bool
	// Limit bounds each list of openings and of prompts.
	Limit int
}

// Run reads the transcripts once, and keeps no more prompts than it lists.
func Run(ctx context.Context, options Options) (Report, error) {
	r := newReplay(options)
	summary, err := saved.Read(ctx, options.Query, r.session)
	r.report.Summary = summary
	return r.finish(), err
}

type replay struct {
	Options
	report   Report
	counts   map[*mode.Mode]*ModeCount
	fired    map[firing]int
	openings map[string]int
}

type firing struct {
	mode *mode.Mode
	key  match.Key
	term string
}

func newReplay(options Options) *replay {
	r := &replay{
		Options: options, counts: map[*mode.Mode]*ModeCount{}, fired: map[firing]int{}, openings: map[string]int{},
	}
	pushbacks := func() *int {
		if options.Markers.CanMatch() {
			return new(0)
		}
		return nil
	}
	r.report.Pushbacks = pushbacks()
	for _, m := range options.Modes {
		r.counts[m] = &ModeCount{Name: m.Name, Pushbacks: pushbacks()}
	}
	if since := options.Query.Since; !since.IsZero() {
		r.report.Since = &since
	}
	if options.Compare {
		r.report.Against = &Comparison{}
	}
	return r
}

func (r *replay) session(s saved.Session) {
	var prompts []saved.Prompt
	for _, p := range s.Prompts {
		if p.Text = hook.Typed(p.Text); p.Text != "" {
			prompts = append(prompts, p)
		}
	}
	var cooling journal.Cooldowns
	for i, p := range prompts {
		text := match.NewPrompt(p.Text)
		plan := attach.NewPlan(attach.Match(text, r.Modes, cooling), s.Agent.Hooks.Prompt.Limit)
		cooling = cooling.After(plan.Cooldowns())
		applying := applicable(plan.Choices)
		r.count(text, applying)

		quote := Quote{Time: p.At, Agent: s.Agent.ID, SessionID: s.ID, Prompt: p.Text, Modes: names(applying)}
		setback := Setback{Quote: quote, Interrupted: p.Interrupted}
		if i+1 < len(prompts) {
			if marker, ok := attach.FindMarker(match.NewPrompt(prompts[i+1].Text), &r.Markers); ok {
				setback.Marker, setback.Pushback = &marker, new(prompts[i+1].Text)
			}
		}
		r.countSetback(setback, applying)
		if r.Compare {
			r.compare(text, quote)
		}
	}
}

func applicable(choices []attach.Choice) []attach.Choice {
	return slices.DeleteFunc(choices, func(c attach.Choice) bool { return !c.Applies() })
}

// names sorts them, so that the order of two folders' files is no difference.
func names(choices []attach.Choice) []string {
	list := make([]string, len(choices))
	for i, c := range choices {
		list[i] = c.Name
	}
	slices.Sort(list)
	return list
}

func (r *replay) count(text *match.Prompt, applying []attach.Choice) {
	r.report.Prompts++
	if len(applying) > 0 {
		r.report.Matched++
	} else if opening := match.NewPrompt(attach.Excerpt(text.Text())).Opening(openingWords); opening != "" {
		r.openings[opening]++ // screened first, since a key in lower case is no longer recognised
	}
	for _, c := range applying {
		r.counts[c.Mode].Prompts++
		r.fired[firing{c.Mode, c.Key, c.Term}]++
		if c.IsSent() {
			r.counts[c.Mode].Sent++
		}
	}
}

func (r *replay) countSetback(s Setback, applying []attach.Choice) {
	if s.Interrupted {
		r.report.Interrupts++
		for _, c := range applying {
			r.counts[c.Mode].Interrupts++
		}
	}
	if s.Marker != nil {
		*r.report.Pushbacks++
		for _, c := range applying {
			*r.counts[c.Mode].Pushbacks++
		}
	}
	if s.Interrupted || s.Marker != nil {
		r.report.Setbacks = keepNewest(r.report.Setbacks, s, r.Limit)
	}
}

func (r *replay) compare(text *match.Prompt, quote Quote) {
	c, others := r.report.Against, names(applicable(attach.Match(text, r.Against, nil)))
	if len(others) > 0 {
		c.Matched++
	}
	if !slices.Equal(quote.Modes, others) {
		c.Differing++
		c.Differences = keepNewest(c.Differences, Difference{quote, others}, r.Limit)
	}
}

func (q Quote) quote() Quote { return q }

// keepNewest adds item to a list that has the newest first, and cuts the list to limit.
func keepNewest[T interface{ quote() Quote }](list []T, item T, limit int) []T {
	i, _ := slices.BinarySearchFunc(list, item, func(a, b T) int { return b.quote().Time.Compare(a.quote().Time) })
	list = slices.Insert(list, i, item)
	return list[:min(len(list), limit)]
}

func (r *replay) finish() Report {
	for _, m := range r.Modes {
		count := r.counts[m]
		for key, term := range m.Each {
			count.Terms = append(count.Terms, TermCount{term, key, r.fired[firing{m, key, term}]})
			delete(r.fired, firing{m, key, term}) // a term may be listed twice
		}
		slices.SortStableFunc(count.Terms, func(a, b TermCount) int { return b.Prompts - a.Prompts })
		r.report.Modes = append(r.report.Modes, count)
	}
	slices.SortStableFunc(r.report.Modes, func(a, b *ModeCount) int { return b.Prompts - a.Prompts })

	commonest := slices.SortedFunc(maps.Keys(r.openings), func(a, b string) int {
		return cmp.Or(r.openings[b]-r.openings[a], strings.Compare(a, b))
	})
	for _, words := range commonest[:min(len(commonest), r.Limit)] {
		r.report.Openings = append(r.report.Openings, Opening{words, r.openings[words]})
	}

	for i := range r.report.Setbacks {
		s := &r.report.Setbacks[i]
		if s.Prompt = excerpt(s.Prompt); s.Pushback != nil {
			*s.Pushback = excerpt(*s.Pushback)
		}
	}
	if c := r.report.Against; c != nil {
		for i := range c.Differences {
			c.Differences[i].Prompt = excerpt(c.Differences[i].Prompt)
		}
	}
	return r.report
}

func excerpt(prompt string) string { return strings.Join(strings.Fields(attach.Excerpt(prompt)), " ") }
