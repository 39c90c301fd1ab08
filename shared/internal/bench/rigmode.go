//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"
)

const hookRounds = 300

// hookBench times rigmode. Each set-up is a user of its own, named by a folder.
type hookBench struct {
	*lab
	binary string
	errs   []error // of the set-up
}

func benchRigmode(l *lab) error {
	empty, emptyErr := l.empty()
	plain, plainErr := l.build("rigmode")
	release, releaseErr := l.build("rigmode", "-tags=urfave_cli_no_docs")
	b := &hookBench{lab: l, binary: plain, errs: []error{
		emptyErr, plainErr, releaseErr,
		l.write("repo/.git/HEAD", "ref: refs/heads/main\n"), l.write("repo/.git/objects/info/packs", ""),
		l.write("repo/.git/refs/heads/.keep", ""),
	}}

	const prompt = "Please implement the retry logic in the uploader, then open a pull request."
	const pushback = "That's wrong, the retry must back off."
	b.user("usual", 12, 0)
	b.user("many", 200, 0)
	b.user("logged", 12, 100_000)
	b.errs = append(b.errs, prints(b.call("starter", "init"), "implement.md"),
		prints(b.attach("starter", sessionID(10), prompt), "Mode: implement"))
	starter := b.attach("starter", sessionID(0), prompt)
	starterReleased := starter
	starterReleased.args = append([]string{release}, starter.args[1:]...)
	usual := b.attach("usual", sessionID(0), prompt)
	usualReleased := usual
	usualReleased.args = append([]string{release}, usual.args[1:]...)
	rows := []struct {
		work    string
		run     command
		target  float64
		printed string // proves that the work was done
	}{
		{"attach, 12 modes", usual, 2.2, "Mode: mode-000"},
		{"attach, 12 modes, release build", usualReleased, 1.8, "Mode: mode-000"},
		{"attach, starter modes", starter, 2.2, ""},
		{"attach, starter modes, release build", starterReleased, 1.8, ""},
		{"attach, 200 modes", b.attach("many", sessionID(0), prompt), 3.5, "Mode: mode-000"},
		{"gate, 100,000 records, recent session", b.attach("logged", sessionID(99_990), pushback), 2.5, ""},
		{"gate, 100,000 records, unknown session", b.attach("logged", sessionID(1<<30), pushback), 10, ""},
		{"log --limit 20, 100,000 records", b.call("logged", "log", "--limit", "20"), 2.2, sessionID(99_999)},
	}
	if err := errors.Join(b.errs...); err != nil {
		return err
	}
	for _, row := range rows {
		times, err := medians(hookRounds, row.run, empty)
		if err = errors.Join(err, prints(row.run, row.printed)); err != nil {
			return err
		}
		l.atMost(row.work, duration(times[0]), duration(times[1]).of("empty Go program"), row.target)
	}
	return errors.Join(prints(b.call("logged", "gate"), pushback), b.growth())
}

// growth compares large inputs with a tenth of them.
func (b *hookBench) growth() error {
	const sentence = "The worker logged a timeout while it drained the upload queue again. "
	prompt := func(size int) command {
		return b.attach("usual", sessionID(size), strings.Repeat(sentence, size/len(sentence))+"Implement a fix.")
	}
	b.user("huge", 12, 1_000_000)
	small, large := prompt(100_000), prompt(1_000_000)
	if err := errors.Join(b.errs...); err != nil {
		return err
	}
	times, err := medians(growthRounds, large, small, b.call("huge", "stats"), b.call("logged", "stats"))
	if err != nil {
		return err
	}
	b.atMost("attach, 1 MB prompt", duration(times[0]), duration(times[1]).of("at 100 kB"), linearGrowth)
	b.atMost("stats, 1,000,000 records", duration(times[2]), duration(times[3]).of("at 100,000"), linearGrowth)

	most, mostErr := b.call("huge", "log", "--limit", "20").peakMemory()
	less, lessErr := b.call("logged", "log", "--limit", "20").peakMemory()
	b.atMost("log --limit 20, 1,000,000 records", memory(most), memory(less).of("at 100,000"), 1.2)
	return errors.Join(mostErr, lessErr)
}

func (b *hookBench) call(user string, args ...string) command {
	env := b.env("XDG_CONFIG_HOME="+b.path(user, "config"), "XDG_DATA_HOME="+b.path(user, "data"))
	return command{args: append([]string{b.binary}, args...), env: env}
}

// attach returns a call with a payload like Claude Code's.
func (b *hookBench) attach(user, session, prompt string) command {
	payload, err := json.Marshal(map[string]string{
		"session_id": session, "transcript_path": transcript(session), "cwd": b.path("repo"),
		"permission_mode": "default", "hook_event_name": "UserPromptSubmit", "prompt": prompt,
	})
	name := user + "/" + session + ".json"
	b.errs = append(b.errs, err, b.write(name, string(payload)))
	c := b.call(user, "attach", "claude-code")
	c.stdin = b.path(name)
	return c
}

// user sets up markers, a log, and modes of five triggers and 1 kB each, of which two match.
func (b *hookBench) user(name string, modes, records int) {
	b.errs = append(b.errs,
		b.write(name+"/config/rigmode/config.toml", "[gate]\nmarkers = [\"wrong\", \"redo\", \"that's not it\"]\n"))
	body := strings.Repeat("- Run the tests before you finish, and say which ones you ran.\n", 16)
	for i := range modes {
		first := map[int]string{0: "implement", 7: "pull request"}[i]
		if first == "" {
			first = fmt.Sprint("topic", i)
		}
		text := fmt.Sprintf(
			"---\nname: mode-%03[1]d\ntriggers: %[2]s, area %[1]d, review%[1]d, ship %[1]d now, 作業%[1]d\n---\n%[3]s", i,
			first, body)
		b.errs = append(b.errs, b.write(fmt.Sprintf("%s/config/rigmode/modes/mode-%03d.md", name, i), text))
	}
	log := name + "/data/rigmode/attach.jsonl"
	b.errs = append(b.errs, b.write(log, ""), fillLog(b.path(log), records))
}

func fillLog(path string, records int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	lines, start := bufio.NewWriter(file), time.Date(2026, 1, 1, 0, 0, 0, 123456789, time.UTC)
	for i := range records {
		fmt.Fprintf(lines,
			`{"ts":%q,"agent":"claude-code","session_id":%q,"transcript_path":%q,"cwd":"/home/dev/shop","modes":["mode-%03d"]}`+"\n",
			start.Add(time.Duration(i)*time.Second).Format(time.RFC3339Nano), sessionID(i),
			transcript(sessionID(i)), i%12)
	}
	return errors.Join(lines.Flush(), file.Sync(), file.Close())
}

// sessionID returns the UUID of the session that a record is in. Ten records share one.
func sessionID(record int) string {
	random := rand.NewPCG(1, uint64(record/10))
	hex := fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
	return strings.Join([]string{hex[:8], hex[8:12], hex[12:16], hex[16:20], hex[20:]}, "-")
}

func transcript(session string) string {
	return "/home/dev/.claude/projects/-home-dev-shop/" + session + ".jsonl"
}
