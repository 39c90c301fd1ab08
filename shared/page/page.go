// Package page gives the tools' HTML pages one look, in light and dark, and one
// policy: a page loads nothing, and runs no script but the one that its tool gave it.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
)

//go:embed page.css
var style string

// Head returns what every page's <head> holds besides its title. The page's own
// rules, which must be trusted text, follow the common ones.
func Head(ownStyle string) template.HTML { return head(ownStyle, "") }

// HeadWithScript is Head with a trusted script, which the policy allows by its hash.
// The page must read without it.
func HeadWithScript(ownStyle, script string) template.HTML {
	hash := sha256.Sum256([]byte(script))
	return head(ownStyle, "; script-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"'") +
		template.HTML("\n<script>"+script+"</script>")
}

func head(ownStyle, allowed string) template.HTML {
	return template.HTML(`<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:` +
		allowed + `">
<link rel="icon" href="data:,">
<style>
` + style + ownStyle + `</style>`)
}
