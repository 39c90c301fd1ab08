package testrun

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	Failure []junitNote `xml:"failure"`
	Error   []junitNote `xml:"error"`
	Skipped []junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// readJUnit reads the test cases of a report up to its first flaw. It takes what
// runners really write: cases outside any suite, and terminal colours in messages.
func readJUnit(report []byte, files []string, into *Result) {
	decoder := xml.NewDecoder(transform.NewReader(bytes.NewReader(report), runes.Remove(runes.Predicate(isNotXML))))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var suites []string
	for !into.isFull() {
		token, err := decoder.Token()
		if err != nil {
			return
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "testsuite" {
			suites = suites[:len(suites)-1]
		}
		start, _ := token.(xml.StartElement)
		var c junitCase
		switch {
		case start.Name.Local == "testsuite" && len(suites) == maxSuiteDepth:
			return
		case start.Name.Local == "testsuite":
			suites = append(suites, attribute(start, "name"))
		case start.Name.Local == "testcase" && decoder.DecodeElement(&c, &start) == nil:
			c.addTo(into, suites, files)
		}
	}
}

const maxSuiteDepth = 32

func isNotXML(r rune) bool { return r < ' ' && r != '\n' && r != '\t' || r == 0xFFFE || r == 0xFFFF }

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return Excerpt(a.Value)
		}
	}
	return ""
}

func (c junitCase) addTo(run *Result, suites, files []string) {
	// Node gives every case the class "test", and tells them apart by their suites.
	scope := []string{c.Class}
	if c.Class == "" || c.Class == "test" {
		scope = suites
	}
	test := record.TestOutcome{
		Name: strings.Join(slices.Concat(scope, []string{c.Name}), "::"), Status: record.TestPassed,
	}
	_, isFile := slices.BinarySearch(files, c.Name)
	switch faults := slices.Concat(c.Failure, c.Error); {
	case len(faults) > 0 && faults[0].Message == "collection failure":
		run.LoadErrors = append(run.LoadErrors, c.Name+": "+LastLines([]byte(faults[0].Text)))
		return
	case len(faults) > 0 && isFile:
		run.LoadErrors = append(run.LoadErrors, c.Name+": "+Excerpt(faults[0].Message))
		return
	case len(faults) > 0:
		test.Status, test.Message = record.TestFailed, Excerpt(cmp.Or(faults[0].Message, faults[0].Text))
	case len(c.Skipped) > 0:
		test.Status, test.Message = record.TestSkipped, Excerpt(c.Skipped[0].Message)
	}
	run.add(test)
}
