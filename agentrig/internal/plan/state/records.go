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
// file can hold what every compile changes. The records are therefore kept in files that are never edited.
// A change adds a file with the records that differ, and deletes the files that are of no more use.
// Git merges any such additions and deletions cleanly, and a key that both branches changed then has both values.

// RecordsDir holds the files. Their names have no extension, which keeps formatters off them.
const RecordsDir = ".agentrig/records"

const (
	sheetTitle = "agentrig records, format "
	overrides  = "overrides"
	// dropped is the value that ends a key which an earlier file still has.
	dropped Fingerprint = "-"
	// gitChunk is the longest piece of a line that git compares when it looks for renamed files.
	gitChunk = 64
)

// records holds a value for each key.
type records = map[string]Fingerprint

// A recordFile is one file of records, named by a digest of them.
type recordFile struct {
	id      string
	records records
	// earlier names the files over which this one prevails, for the keys that it has.
	earlier []string
}

func (s recordFile) path() string { return RecordsDir + "/" + s.id }

func loadRecordFiles(p *plan.Plan) ([]recordFile, error) {
	names, err := p.List(RecordsDir)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, name := range names {
		if len(name) == 2*digestBytes && strings.Trim(name, "0123456789abcdef") == "" {
			paths = append(paths, recordFile{id: name}.path())
		}
	}
	p.Preload(paths)
	files := make([]recordFile, len(paths))
	for i, name := range paths {
		text, _ := p.Text(name) // what is not text records nothing
		var format int
		if files[i], format = parseRecordFile(strings.TrimPrefix(name, RecordsDir+"/"), text); format > version {
			return nil, plan.NewerFormat(name, format, version)
		}
	}
	return files, nil
}

// parseRecordFile passes over the lines that it cannot read. An output without a record is known by its content alone.
func parseRecordFile(id, text string) (s recordFile, format int) {
	s = recordFile{id: id, records: records{}}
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

// encode names the file and returns its text.
//
// Git takes a deleted and an added file for a rename if they are half alike, and two renames of one file conflict.
// So each line starts with a tag from the file's own name, and lines of nothing else outweigh the ends of long ones.
func (s *recordFile) encode() string {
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

// inForce returns the records that no file overrides.
func inForce(files []recordFile) records {
	type entry struct{ file, key string }
	overridden := map[entry]bool{}
	for _, s := range files {
		for _, id := range s.earlier {
			for key := range s.records {
				overridden[entry{id, key}] = true
			}
		}
	}
	all := records{}
	for _, s := range files {
		for key, value := range s.records {
			if value != dropped && !overridden[entry{s.id, key}] {
				all[key] = cmp.Or(all[key], value).Or(value)
			}
		}
	}
	return all
}

// revise returns the files that are still of use for the wanted records, and the one to add, which may be empty.
func revise(files []recordFile, wanted records) (kept []recordFile, added recordFile) {
	mentioned := map[string]bool{}
	byID := make(map[string]recordFile, len(files))
	for _, s := range files {
		byID[s.id] = s
	}
	var others []recordFile
	for _, s := range files {
		// "git commit -a" takes a file's deletion and leaves out its successor, so the first to have a key stays.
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

// follows reports whether an earlier file has the key too.
func (s recordFile) follows(byID map[string]recordFile, key string) bool {
	return slices.ContainsFunc(s.earlier, func(id string) bool { return byID[id].records[key] != "" })
}

func (s recordFile) has(matches func(key string, value Fingerprint) bool) bool {
	for key, value := range s.records {
		if matches(key, value) {
			return true
		}
	}
	return false
}

// saveRecords stages the files that hold the wanted records and no others.
func saveRecords(p *plan.Plan, wanted records, cosmetic bool) error {
	staged, err := loadRecordFiles(p)
	if err != nil {
		return err
	}
	var files []recordFile
	for _, s := range staged {
		// One command leaves one file, however many steps it has.
		if p.Unstage(s.path()); p.Exists(s.path()) {
			files = append(files, s)
		}
	}
	kept, added := revise(files, wanted)
	for _, s := range files {
		if !slices.ContainsFunc(kept, func(other recordFile) bool { return other.id == s.id }) {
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
