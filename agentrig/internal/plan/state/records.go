package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
)

// Git reports a conflict when two branches change one line of a file, or add lines side by side, so no single
// file can hold what every compile changes. The records are therefore kept in sheets that are never edited.
// A change adds a sheet with the records that differ, and deletes the sheets that are of no more use.
// Git merges any such additions and deletions cleanly, and a key that both branches changed then has both values.

// RecordsDir holds the sheets. Their names have no extension, which keeps formatters off them.
const RecordsDir = ".agentrig/records"

const (
	sheetTitle = "agentrig records, format "
	overrides  = "overrides"
	// dropped is the value that ends a key which an earlier sheet still has.
	dropped Fingerprint = "-"
	// gitChunk is the longest piece of a line that git compares when it looks for renamed files.
	gitChunk = 64
)

// records holds a value for each key.
type records = map[string]Fingerprint

// A sheet is one file of records, named by a digest of them.
type sheet struct {
	id      string
	records records
	// earlier names the sheets over which this one prevails, for the keys that it has.
	earlier []string
}

func (s sheet) path() string { return RecordsDir + "/" + s.id }

func loadSheets(p *plan.Plan) ([]sheet, error) {
	names, err := p.List(RecordsDir)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, name := range names {
		if len(name) == 2*digestBytes && strings.Trim(name, "0123456789abcdef") == "" {
			paths = append(paths, sheet{id: name}.path())
		}
	}
	p.Preload(paths)
	sheets := make([]sheet, len(paths))
	for i, name := range paths {
		text, _ := p.Text(name) // what is not text records nothing
		var format int
		if sheets[i], format = parseSheet(strings.TrimPrefix(name, RecordsDir+"/"), text); format > version {
			return nil, plan.NewerFormat(name, format, version)
		}
	}
	return sheets, nil
}

// parseSheet passes over the lines that it cannot read. An output without a record is known by its content alone.
func parseSheet(id, text string) (s sheet, format int) {
	s = sheet{id: id, records: records{}}
	for line := range strings.SplitSeq(text, "\n") {
		_, line, _ = strings.Cut(line, " ")
		switch value, key, _ := strings.Cut(line, " "); {
		case strings.HasPrefix(line, sheetTitle):
			format, _ = strconv.Atoi(line[len(sheetTitle):])
		case value == overrides:
			s.earlier = append(s.earlier, key)
		case value != "" && key != "":
			if unquoted, err := strconv.Unquote(key); err == nil && key[0] == '"' && unquoted != "" {
				key = unquoted
			}
			s.records[key] = Fingerprint(strings.ReplaceAll(value, ",", " "))
		}
	}
	return s, format
}

// encode names the sheet and returns its text.
//
// Git takes a deleted and an added file for a rename if they are half alike, and two renames of one file conflict.
// So each line starts with a tag from the sheet's own name, and lines of nothing else outweigh the ends of long ones.
func (s *sheet) encode() string {
	lines := []string{sheetTitle + strconv.Itoa(version)}
	for _, id := range s.earlier {
		lines = append(lines, overrides+" "+id)
	}
	for _, key := range slices.Sorted(maps.Keys(s.records)) {
		value := strings.ReplaceAll(string(s.records[key]), " ", ",")
		if quoted := strconv.Quote(key); quoted[1:len(quoted)-1] != key || key != strings.TrimSpace(key) {
			key = quoted
		}
		lines = append(lines, value+" "+key)
	}
	s.id = digest([]byte(strings.Join(lines, "\n")))
	var text strings.Builder
	untagged := 0
	for _, line := range lines {
		length, _ := fmt.Fprintf(&text, "%.6s %s\n", s.id, line)
		untagged += max(0, length-gitChunk)
	}
	for 5*untagged > 2*text.Len() {
		text.WriteString(strings.Repeat(s.id, 3) + "\n")
	}
	return text.String()
}

// inForce returns the records that no sheet overrides.
func inForce(sheets []sheet) records {
	type entry struct{ sheet, key string }
	overridden := map[entry]bool{}
	for _, s := range sheets {
		for _, id := range s.earlier {
			for key := range s.records {
				overridden[entry{id, key}] = true
			}
		}
	}
	all := records{}
	for _, s := range sheets {
		for key, value := range s.records {
			if value != dropped && !overridden[entry{s.id, key}] {
				all[key] = cmp.Or(all[key], value).Or(value)
			}
		}
	}
	return all
}

// revise returns the sheets that are still of use for the wanted records, and the one to add, which may be empty.
func revise(sheets []sheet, wanted records) (kept []sheet, added sheet) {
	mentioned := map[string]bool{}
	byID := make(map[string]sheet, len(sheets))
	for _, s := range sheets {
		byID[s.id] = s
	}
	var others []sheet
	for _, s := range sheets {
		// "git commit -a" takes a sheet's deletion and leaves out its successor, so the first to have a key stays.
		if !s.has(func(key string, value Fingerprint) bool {
			return wanted[key].includes(value) || wanted[key] != "" && value != dropped && !s.follows(byID, key)
		}) {
			others = append(others, s)
			continue
		}
		kept = append(kept, s)
		for key := range s.records {
			mentioned[key] = mentioned[key] || s.records[key] != dropped
		}
	}
	for _, s := range others {
		if s.has(func(key string, value Fingerprint) bool {
			return value == dropped && mentioned[key] && wanted[key] == ""
		}) {
			kept = append(kept, s)
		}
	}
	added.records = records{}
	present := inForce(kept)
	for key := range union(present, wanted) {
		if !present[key].includes(wanted[key]) || !wanted[key].includes(present[key]) {
			added.records[key] = cmp.Or(wanted[key], dropped)
		}
	}
	for _, s := range kept {
		if s.has(func(key string, _ Fingerprint) bool { return added.records[key] != "" }) {
			added.earlier = append(added.earlier, s.id)
		}
	}
	slices.Sort(added.earlier)
	return kept, added
}

// follows reports whether an earlier sheet has the key too.
func (s sheet) follows(byID map[string]sheet, key string) bool {
	return slices.ContainsFunc(s.earlier, func(id string) bool { return byID[id].records[key] != "" })
}

func (s sheet) has(matches func(key string, value Fingerprint) bool) bool {
	for key, value := range s.records {
		if matches(key, value) {
			return true
		}
	}
	return false
}

// saveRecords stages the sheets that hold the wanted records and no others.
func saveRecords(p *plan.Plan, wanted records, cosmetic bool) error {
	staged, err := loadSheets(p)
	if err != nil {
		return err
	}
	var sheets []sheet
	for _, s := range staged {
		// One command leaves one sheet, however many steps it has.
		if p.Unstage(s.path()); p.Exists(s.path()) {
			sheets = append(sheets, s)
		}
	}
	kept, added := revise(sheets, wanted)
	for _, s := range sheets {
		if !slices.ContainsFunc(kept, func(other sheet) bool { return other.id == s.id }) {
			if err := p.Remove(plan.Change{Path: s.path(), Phase: plan.Record, Cosmetic: cosmetic}); err != nil {
				return err
			}
		}
	}
	if len(added.records) == 0 {
		return nil
	}
	text := added.encode()
	return p.WriteText(plan.Change{Path: added.path(), Phase: plan.Record, Cosmetic: cosmetic}, text)
}
