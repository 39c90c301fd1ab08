package testrun

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

const (
	// maxElements limits the tags and objects of a report, each of which costs far more than its bytes.
	maxElements = 1_000_000
	// maxReport limits what is read of a test report.
	maxReport = 64 << 20
)

func readAnyReport(data []byte, files []string, into *Result) {
	switch {
	case bytes.Count(data, []byte("<"))+bytes.Count(data, []byte("{")) > maxElements:
		into.LoadErrors = append(into.LoadErrors,
			fmt.Sprintf("the report has more elements than the limit of %d", maxElements))
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")):
		readJest(data, into)
	default:
		if readJUnit(data, files, into); into.JUnit == nil {
			into.JUnit = data
		}
	}
}

// readReports reads the file at path or, as Maven and Gradle write them, a folder of files.
func readReports(path string) (reports [][]byte, fits bool) {
	paths := []string{path}
	if fspath.IsPlainDir(path) {
		paths, _ = filepath.Glob(filepath.Join(path, "*.xml"))
	}
	var size int64
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			size += info.Size()
		}
		if size > maxReport {
			return nil, false
		}
		if data := ReadReport(path); data != nil {
			reports = append(reports, data)
		}
	}
	return reports, true
}

// ReadReport returns what the code under test left at path, or nil if that is
// no plain file of a sensible size. A link could lead out of the sandbox.
func ReadReport(path string) []byte {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxReport {
		return nil
	}
	data, _ := os.ReadFile(path) // An unreadable report is none.
	return asText(data)
}

// asText undoes a BOM or UTF-16. Stray bytes, as tests print them, are left to the report's reader.
func asText(report []byte) []byte {
	if bytes.IndexAny(report, "<{") == 0 && !bytes.ContainsRune(report, '\r') {
		return report // Decoding would only copy it.
	}
	if text, err := textfile.Decode("", report); err == nil && text != "" {
		return []byte(text)
	}
	return report
}
