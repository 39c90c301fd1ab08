package saved

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// A log is all that one transcript tells, repeats included. It keeps copies of
// the strings that it is given, since each is a slice of a record that may be large.
type log struct {
	agent   *agent.Agent
	id, dir string
	events  []event
	listed  []Kind

	savesCommands bool

	damaged, unknown int
	err              error
}

// An event is one of a prompt, a request, a use and a loading.
type event struct {
	// key is the same in each copy of the event, in any transcript. It is empty if the record has no id.
	key string
	at  time.Time

	prompt  *Prompt
	request *transcript.Usage
	use     *Use
	carried *Carried
}

// place sets the session's id and folder, from the first record that has a folder.
func (l *log) place(id, dir string) {
	if l.dir != "" || dir == "" {
		return
	}
	if l.dir = strings.Clone(dir); id != "" {
		l.id = strings.Clone(id)
	}
}

// prompt adds what a person typed. command is the slash command that it starts with, if any.
func (l *log) prompt(key string, at time.Time, text, command string) {
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	p := &Prompt{At: at, Text: strings.Clone(text), Command: strings.Clone(command)}
	l.events = append(l.events, event{key: keyOf("prompt", key), at: at, prompt: p})
	if command != "" {
		l.use(key, at, Use{Kind: Command, Name: command})
	}
}

// interrupt marks the latest prompt.
func (l *log) interrupt() {
	for _, e := range slices.Backward(l.events) {
		if e.prompt != nil {
			e.prompt.Interrupted = true
			return
		}
	}
}

func (l *log) request(key string, at time.Time, tokens transcript.Usage) {
	if tokens.Total() > 0 { // else the client made the message up, or the call failed
		l.events = append(l.events, event{key: keyOf("request", key), at: at, request: &tokens})
	}
}

func (l *log) use(key string, at time.Time, u Use) {
	if u.Name != "" {
		u.Name, u.Tool = strings.Clone(u.Name), strings.Clone(u.Tool)
		l.events = append(l.events, event{key: keyOf(string(u.Kind), key), at: at, use: &u})
	}
}

func (l *log) carry(c Carried) {
	if c.Name != "" {
		c.Name = strings.Clone(c.Name)
		l.events = append(l.events, event{carried: &c})
	}
}

// lists notes that the transcript names all that it carried of a kind.
func (l *log) lists(kind Kind) {
	if !slices.Contains(l.listed, kind) {
		l.listed = append(l.listed, kind)
	}
}

// carryList adds the entries of a list whose lines read "- NAME: description".
func (l *log) carryList(kind Kind, list string) {
	l.lists(kind)
	for _, entry := range strings.Split("\n"+list, "\n- ")[1:] {
		line, _, _ := strings.Cut(entry, "\n")
		if name, _, _ := strings.Cut(line, ": "); !strings.Contains(name, " ") {
			l.carry(Carried{Kind: kind, Name: name, Bytes: len("\n- ") + len(entry)})
		}
	}
}

func keyOf(kind, id string) string {
	if id == "" {
		return ""
	}
	return kind + " " + id
}

// timeOf returns a record's time, which is zero if it has none.
func timeOf(record gjson.Result) time.Time {
	at, _ := time.Parse(time.RFC3339, record.Get("timestamp").Str)
	return at
}

// texts returns a message's content, which is a string or a list of blocks, as its pieces of text.
func texts(content gjson.Result) []string {
	if content.Type == gjson.String {
		return []string{content.Str}
	}
	var pieces []string
	for _, text := range content.Get("#.text").Array() {
		pieces = append(pieces, text.Str)
	}
	return pieces
}

// between returns the text from the first start to the next end, or "".
func between(text, start, end string) string {
	_, rest, _ := strings.Cut(text, start)
	if inner, _, closed := strings.Cut(rest, end); closed {
		return inner
	}
	return ""
}

// without removes each element of the given names from text.
func without(text string, tags ...string) string {
	for _, tag := range tags {
		var kept strings.Builder
		for {
			before, rest, _ := strings.Cut(text, "<"+tag+">")
			_, after, closed := strings.Cut(rest, "</"+tag+">")
			if !closed {
				break
			}
			kept.WriteString(before)
			text = after
		}
		text = kept.String() + text
	}
	return text
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
