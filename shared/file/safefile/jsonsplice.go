package safefile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A splice replaces text[start:end].
type splice struct {
	start, end int
	text       string
}

// apply makes the splices, given in document order, and parses the result.
func (d *JSON) apply(splices ...splice) error {
	text := slices.Clone(d.text)
	for _, s := range slices.Backward(splices) {
		text = slices.Replace(text, s.start, s.end, []byte(s.text)...)
	}
	return d.load(text)
}

// An item is an object member or an array element.
type item struct {
	before     string // the comments and space that precede it
	start, end int
	comma      int // the offset of the comma that follows it, or -1
}

func (d *JSON) items(container *hujson.Value) []item {
	var items []item
	add := func(first, last hujson.Value) {
		it := item{string(first.BeforeExtra), first.StartOffset, last.EndOffset, last.EndOffset + len(last.AfterExtra)}
		if d.text[it.comma] != ',' {
			it.comma = -1
		}
		items = append(items, it)
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		for _, member := range c.Members {
			add(member.Name, member.Value)
		}
	case *hujson.Array:
		for _, element := range c.Elements {
			add(element, element)
		}
	}
	return items
}

func (d *JSON) replace(old *hujson.Value, value any) error {
	lead := ""
	if !d.isOneLine() {
		lead = d.newline() + d.indentAt(old.StartOffset)
	}
	text, err := d.render(value, lead)
	if err != nil {
		return err
	}
	return d.apply(splice{old.StartOffset, old.EndOffset, text})
}

// insert adds a last item to container, after any comments that end it.
// The name is nil for an array.
func (d *JSON) insert(container *hujson.Value, name hujson.Literal, value any) error {
	items := d.items(container)
	tailStart, closer := container.StartOffset+1, container.EndOffset-1
	if len(items) > 0 {
		last := items[len(items)-1]
		tailStart = max(last.end, last.comma+1)
	}
	tail := string(d.text[tailStart:closer])
	space := trailingSpace(tail)
	lead := d.leadFor(container, items, tail)
	text, err := d.render(value, lead)
	if err != nil {
		return err
	}
	switch {
	case name != nil && lead == "":
		text = string(name) + ":" + text
	case name != nil:
		text = string(name) + ": " + text
	}

	at := closer - len(space)
	added := splice{at, at, lead + text}
	switch {
	case len(items) > 0 && items[len(items)-1].comma < 0:
		return d.apply(splice{tailStart, tailStart, ","}, added)
	case len(items) > 0:
		added.text += ","
	case tail == "" && lead != "":
		added.text += d.newline() + d.indentAt(container.StartOffset)
	case d.isClosingLine(container, tail):
		// The blank line tells remove that the brackets were on separate lines before.
		added.text += d.newline()
	}
	return d.apply(added)
}

// leadFor returns the space to put before a new item of container.
func (d *JSON) leadFor(container *hujson.Value, items []item, tail string) string {
	if len(items) > 0 {
		last := items[len(items)-1]
		lead := trailingSpace(last.before)
		if strings.Contains(lead, "\n") {
			return d.newline() + d.indentAt(last.start)
		}
		if !endsInLineComment(tail) {
			return strings.Repeat(" ", min(len(lead), 1))
		}
	} else if !strings.Contains(tail, "\n") && (tail != "" || d.isOneLine()) {
		return strings.Repeat(" ", min(len(tail), 1))
	}
	return d.newline() + d.indentAt(container.StartOffset) + d.indentUnit()
}

// remove takes an item out of container, with one comma and the space that
// set it apart.
func (d *JSON) remove(container *hujson.Value, index int) error {
	items := d.items(container)
	it, closer := items[index], container.EndOffset-1
	lead := trailingSpace(it.before)
	after := string(d.text[max(it.end, it.comma+1):closer])
	next := strings.TrimLeft(after, " \t")
	endsLine := strings.HasPrefix(next, "\n") || strings.HasPrefix(next, "\r\n")

	cut, gap := splice{start: it.start - len(lead), end: it.end}, 0
	if next != "" && next[0] != '\r' && !endsLine || endsInLineComment(it.before) && (!endsLine || it.comma > it.end) {
		// What shares the item's line moves into its place.
		cut.start, gap = it.start, len(after)-len(next)
	}
	switch {
	case it.comma >= 0:
		return d.apply(cut, splice{start: it.comma, end: it.comma + 1 + gap})
	case index > 0:
		cut.end += gap
		return d.apply(splice{start: items[index-1].comma, end: items[index-1].comma + 1}, cut)
	case it.before == lead && after == d.newline()+d.indentAt(container.StartOffset):
		cut.end = closer
	case it.before == lead && d.isClosingLine(container, after):
		cut.end += len(d.newline())
	default:
		cut.end += gap
	}
	return d.apply(cut)
}

// isClosingLine reports whether space is just line breaks and the indentation
// of container's closing bracket.
func (d *JSON) isClosingLine(container *hujson.Value, space string) bool {
	return strings.HasPrefix(space, d.newline()) && strings.TrimLeft(space, "\r\n") == d.indentAt(container.StartOffset)
}

// render encodes value to follow lead: indented if that starts a line, and
// compact otherwise.
func (d *JSON) render(value any, lead string) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if _, indent, ok := strings.Cut(lead, "\n"); ok {
		encoder.SetIndent(indent, d.indentUnit())
	}
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	return strings.ReplaceAll(strings.TrimSuffix(out.String(), "\n"), "\n", d.newline()), nil
}

// isOneLine reports whether the author wrote the whole document on one line.
func (d *JSON) isOneLine() bool {
	return !d.IsEmpty(nil) && !bytes.Contains(d.text[d.root.StartOffset:d.root.EndOffset], []byte("\n"))
}

func (d *JSON) newline() string {
	if line, _, ok := bytes.Cut(d.text, []byte("\n")); ok && bytes.HasSuffix(line, []byte("\r")) {
		return "\r\n"
	}
	return "\n"
}

// indentAt returns the indentation of the line that holds offset.
func (d *JSON) indentAt(offset int) string {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (d *JSON) indentUnit() string {
	if items := d.items(&d.root); len(items) > 0 && d.indentAt(items[0].start) != "" {
		return d.indentAt(items[0].start)
	}
	return "  "
}

// trailingSpace returns the space that follows the last comment in extra.
// Blanks that end a line count as part of that line.
func trailingSpace(extra string) string {
	space := extra[len(strings.TrimRight(extra, " \t\r\n")):]
	if line, _, ok := strings.Cut(space, "\n"); ok {
		return space[len(strings.TrimSuffix(line, "\r")):]
	}
	return space
}

func endsInLineComment(extra string) bool {
	return !hujson.Extra(strings.TrimSuffix(extra, trailingSpace(extra))).IsValid()
}
