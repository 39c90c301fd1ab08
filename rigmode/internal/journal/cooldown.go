package journal

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"hash/fnv"
	"io"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/rigkit-dev/rigkit/rigmode/internal/rawfile"
)

// cooldownLife is how long the cooldowns of a silent conversation are kept.
const cooldownLife = 30 * 24 * time.Hour

// Cooldowns holds, by mode, the number of prompts that it has yet to sit out in
// one conversation. The attach log cannot tell, since it leaves out the prompts
// that get no mode.
type Cooldowns map[string]int

type cooldownFile struct {
	Version int       `json:"version"`
	Left    Cooldowns `json:"left"`
}

// Cooldowns returns those of a session. There are none if they cannot be read,
// or could not be counted down: a mode sent twice does less harm than one withheld.
func (j Journal) Cooldowns(sessionID string) Cooldowns {
	file, err := rawfile.Open(j.cooldownPath(sessionID), os.O_RDWR, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	var stored cooldownFile
	if json.NewDecoder(io.LimitReader(file, maxLine)).Decode(&stored) != nil || stored.Version > formatVersion {
		return nil
	}
	return stored.Left
}

// CountPrompt takes one prompt off a session's running cooldowns and adds those
// that the prompt started. A session has a file only while it has a cooldown.
func (j Journal) CountPrompt(sessionID string, running, started Cooldowns) error {
	if sessionID == "" || len(running)+len(started) == 0 {
		return nil
	}
	left := Cooldowns{}
	for mode, prompts := range running {
		if prompts > 1 {
			left[mode] = prompts - 1
		}
	}
	maps.Copy(left, started)
	path := j.cooldownPath(sessionID)
	if len(left) == 0 {
		return os.Remove(path)
	}
	if len(running) == 0 {
		removeStale(filepath.Dir(path))
	}
	// Written in place: a torn file only ends the cooldowns early.
	file, err := create(path, os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(cooldownFile{formatVersion, left}), file.Close())
}

// cooldownPath hashes the id, which comes from outside and may be no file name.
func (j Journal) cooldownPath(sessionID string) string {
	hash := fnv.New128a()
	hash.Write([]byte(sessionID))
	return filepath.Join(j.Dir, "cooldowns", hex.EncodeToString(hash.Sum(nil))+".json")
}

func removeStale(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cooldownLife {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // the next new cooldown tries again
		}
	}
}
