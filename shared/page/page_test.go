package page_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/page"
	"github.com/rigkit-dev/rigkit/shared/testkit/browsertest"
)

func TestPagesFitAndRunNothing(t *testing.T) {
	wide := `<div class="card scroll"><table><tr>` + strings.Repeat("<td>column</td>", 40) + `</table></div>`
	path := filepath.Join(t.TempDir(), "page.html")
	html := `<!doctype html>` + string(page.Head("")) + `<h1>kept</h1>` + wide + `<p>` + strings.Repeat("x", 300) +
		`<svg onload="document.querySelector('h1').innerText = 'changed'"></svg>`
	if err := os.WriteFile(path, []byte(html), 0o644); err != nil {
		t.Fatal(err)
	}

	browser := browsertest.Start(t)
	browser.Open(path)
	browser.Check("page")
	if got := browser.Text("h1"); got != "kept" {
		t.Errorf("a script in the page ran: the heading reads %q", got)
	}
}
