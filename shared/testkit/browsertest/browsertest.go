// Package browsertest opens the tools' pages in Chromium, for tests.
//
// With RIGKIT_SCREENSHOTS set to a folder, [Browser.Check] also saves pictures.
package browsertest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// patience ends a test that waits for an element which never comes.
const patience = 3 * time.Minute

// Browser is one tab of a headless Chromium that can resolve no host name.
type Browser struct {
	t   testing.TB
	ctx context.Context
}

// Start starts a browser for the length of the test.
func Start(t testing.TB) *Browser {
	t.Helper()
	clitest.Slow(t, "it starts a browser")
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(clitest.Require(t, "chromium")),
		chromedp.NoSandbox, // Chromium's own does not start in containers
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("hide-scrollbars", true),
	)
	ctx, stopWaiting := context.WithTimeout(context.Background(), patience)
	t.Cleanup(stopWaiting)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return &Browser{t, ctx}
}

// Open loads the file at an absolute path.
func (b *Browser) Open(path string) {
	b.t.Helper()
	run(b, chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()))
}

// Follow goes where the first link that selector matches leads.
func (b *Browser) Follow(selector string) {
	b.t.Helper()
	run(b, chromedp.Navigate(Eval[string](b, fmt.Sprintf("document.querySelector(%q).href", selector))))
}

// Click focuses and clicks the first element that selector matches, which must be visible.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	if !Eval[bool](b,
		fmt.Sprintf("(e => e.checkVisibility() && (e.focus(), e.click(), true))(document.querySelector(%q))",
			selector)) {
		b.t.Fatalf("%s cannot be seen", selector)
	}
}

// Await waits until a JavaScript expression is true, also across the loading of another page.
func (b *Browser) Await(expression string) {
	b.t.Helper()
	for {
		if done, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](expression)); err == nil && done {
			return
		}
		select {
		case <-b.ctx.Done():
			b.t.Fatalf("browser: never true: %s", expression)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// DisableScripts keeps the pages that are opened from now on from running theirs. Eval still works.
func (b *Browser) DisableScripts() {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled,
		emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		b.t.Fatal(err)
	}
}

// Resize gives the window a width.
func (b *Browser) Resize(width int64) {
	b.t.Helper()
	run(b, chromedp.EmulateViewport(width, 800))
}

// Text returns the visible text of the first element that selector matches.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return Eval[string](b, fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

// Count returns how many elements selector matches.
func (b *Browser) Count(selector string) int {
	b.t.Helper()
	return Eval[int](b, fmt.Sprintf("document.querySelectorAll(%q).length", selector))
}

// Eval returns the value of a JavaScript expression.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](expression))
}

// Check demands what every page owes its reader: it needs no other
// file, follows the light or dark setting, and fits a phone's width.
func (b *Browser) Check(name string) {
	b.t.Helper()
	if n := b.Count("body script, iframe, object, [src], link:not([href^='data:'])"); n > 0 {
		b.t.Errorf("%s: %d elements run or load something", name, n)
	}
	for _, view := range []struct {
		name, scheme string
		width        int64
	}{{"phone", "light", 390}, {"dark", "dark", 1200}, {"light", "light", 1200}} {
		b.Resize(view.width)
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
		}); err != nil {
			b.t.Fatal(err)
		}
		if width := Eval[int64](b, "document.documentElement.scrollWidth"); width > view.width {
			b.t.Errorf("%s, %s: the page is %d pixels wide in a window of %d", name, view.name, width, view.width)
		}
		if isDark := Eval[bool](b,
			`getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`); isDark != (view.scheme == "dark") {
			b.t.Errorf("%s: the background does not follow the %s setting", name, view.scheme)
		}
		b.screenshot(name + "-" + view.name + ".png")
	}
}

func (b *Browser) screenshot(file string) {
	b.t.Helper()
	dir := os.Getenv("RIGKIT_SCREENSHOTS")
	if dir == "" {
		return
	}
	if err := os.WriteFile(filepath.Join(dir, file), run(b, chromedp.FullScreenshot(100)), 0o644); err != nil {
		b.t.Fatal(err)
	}
}

func run[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.t.Fatalf("browser: %v", err)
	}
	return value
}
