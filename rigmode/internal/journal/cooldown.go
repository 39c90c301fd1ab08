package journal

import (
	"encoding/hex"
	"errors"
	"hash/fnv"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/rigmode/internal/rawfile"
)

const (
	// cooldownLife is how long the cooldowns of a silent conversation are kept.
	cooldownLife = 30 * 24 * time.Hour
	// Stale ones are looked for once in sweepInterval. The time of the file sweepMark tells when that last was.
	sweepInterval = 24 * time.Hour
	sweepMark     = "swept"
)

// Cooldown is what a mode has yet to sit out in one conversation.
type Cooldown struct {
	// Left counts prompts.
	Left int
	// Group is the mode's. The cooldown ends when another of the group attaches.
	Group string
	// Searched is the offset in the transcript up to which no compaction has dropped the mode.
	Searched int64
}

// Cooldowns holds those of one conversation, by mode. The attach log cannot
// tell them, since it leaves out the prompts that get no mode.
type Cooldowns map[string]Cooldown

// After returns what is running one prompt later, if that prompt started some.
func (running Cooldowns) After(started Cooldowns) Cooldowns {
	next := Cooldowns{}
	for mode, c := range running {
		c.Left--
		next[mode] = c
	}
	for _, s := range started {
		maps.DeleteFunc(next, func(_ string, c Cooldown) bool { return s.Group != "" && c.Group == s.Group })
	}
	maps.Copy(next, started)
	maps.DeleteFunc(next, func(_ string, c Cooldown) bool { return c.Left <= 0 })
	return next
}

// Cooldowns returns those of a session. There are none if they cannot be read,
// or could not be counted down: a mode sent twice does less harm than one withheld.
func (j Journal) Cooldowns(sessionID string) (running Cooldowns) {
	path := j.cooldownPath(sessionID)
	if mayWrite(path) != nil {
		return nil
	}
	_ = rawfile.Read(nil, path, maxLine, func(data []byte) error {
		running = decodeCooldowns(string(data))
		return nil
	})
	return running
}

func decodeCooldowns(text string) Cooldowns {
	if !isJSON(text) || gjson.Get(text, "version").Int() > formatVersion {
		return nil
	}
	running := Cooldowns{}
	for mode, left := range gjson.Get(text, "left").ForEach {
		running[mode.Str] = Cooldown{Left: int(left.Int())}
	}
	for mode, group := range gjson.Get(text, "groups").ForEach {
		running[mode.Str] = Cooldown{Left: running[mode.Str].Left, Group: group.Str}
	}
	for mode, offset := range gjson.Get(text, "searched").ForEach {
		c := running[mode.Str]
		running[mode.Str] = Cooldown{c.Left, c.Group, offset.Int()}
	}
	return running
}

func (running Cooldowns) encode() []byte {
	left, groups, searched := object("{"), object("{"), object("{")
	for mode, c := range running {
		left = strconv.AppendInt(left.key(mode), int64(c.Left), 10)
		groups = groups.text(mode, &c.Group)
		searched = strconv.AppendInt(searched.key(mode), c.Searched, 10)
	}
	o := strconv.AppendInt(object("{").key("version"), formatVersion, 10)
	return append(object(o).nested("left", left).nested("groups", groups).nested("searched", searched), "}\n"...)
}

// CountPrompt stores a session's cooldowns as they are [Cooldowns.After] a prompt.
// A session has a file only while it has a cooldown.
func (j Journal) CountPrompt(sessionID string, running, started Cooldowns) error {
	next := running.After(started)
	if sessionID == "" || len(running)+len(next) == 0 {
		return nil
	}
	path := j.cooldownPath(sessionID)
	if len(next) == 0 {
		return os.Remove(path)
	}
	// Written in place: a torn file only ends the cooldowns early. It is cut to length
	// afterwards, because ext4 flushes a file that was emptied first.
	file, err := create(path, os.O_WRONLY)
	if err != nil {
		return err
	}
	size, err := file.Write(next.encode())
	if end, _ := file.Seek(0, io.SeekEnd); end > int64(size) {
		err = errors.Join(err, file.Truncate(int64(size)))
	}
	if len(running) == 0 {
		removeStale(filepath.Dir(path))
	}
	return errors.Join(err, file.Close())
}

// cooldownPath hashes the id, which comes from outside and may be no file name.
func (j Journal) cooldownPath(sessionID string) string {
	hash := fnv.New128a()
	hash.Write([]byte(sessionID))
	return filepath.Join(j.Dir, "cooldowns", hex.EncodeToString(hash.Sum(nil))+".json")
}

// removeStale ignores failures, since the next sweep tries again.
func removeStale(dir string) {
	mark := filepath.Join(dir, sweepMark)
	if info, err := os.Stat(mark); err == nil && time.Since(info.ModTime()).Abs() < sweepInterval {
		return
	}
	_ = os.WriteFile(mark, nil, fileMode)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cooldownLife {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
