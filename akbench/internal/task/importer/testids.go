package importer

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// testIDs is a JSON array of ids, or a string that holds one.
type testIDs []string

func (ids *testIDs) UnmarshalJSON(data []byte) error {
	var inner string
	if json.Unmarshal(data, &inner) == nil {
		data = []byte(cmp.Or(strings.TrimSpace(inner), "[]"))
	}
	return json.Unmarshal(data, (*[]string)(ids))
}

// reportedNames translates ids into the names of a JUnit report made in subdir.
// It returns nil unless it can translate them all.
func reportedNames(ids []string, subdir string) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		if names[i] = reportedName(strings.TrimPrefix(id, subdir+"/")); names[i] == "" {
			return nil
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func reportedName(id string) string {
	// pytest: tests/test_a.py::Class::test_b[case]
	if file, rest, ok := strings.Cut(id, ".py::"); ok {
		test, _, _ := strings.Cut(rest, "[")
		parts := strings.Split(test, "::")
		last := len(parts) - 1
		name := strings.Join(append([]string{strings.ReplaceAll(file, "/", ".")}, parts[:last]...), ".") + "::" +
			parts[last] + rest[len(test):]
		// Many ids were cut off at a space inside the brackets.
		if strings.Count(name, "[") > strings.Count(name, "]") {
			name += "*"
		}
		return name
	}
	// unittest: test_b (module.Class), or test_b (module.Class.test_b)
	if words := strings.Fields(id); len(words) == 2 && strings.HasPrefix(words[1], "(") &&
		strings.HasSuffix(words[1], ")") {
		return strings.TrimSuffix(strings.Trim(words[1], "()"), "."+words[0]) + "::" + words[0]
	}
	return ""
}
