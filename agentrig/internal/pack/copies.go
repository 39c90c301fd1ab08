package pack

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

// copies reads and stages the packs' files and servers in a repository.
type copies struct {
	p *plan.Plan
	// documents holds the files of servers that have been opened.
	documents map[string]*mcp.Document
}

func newCopies(p *plan.Plan) *copies { return &copies{p, map[string]*mcp.Document{}} }

func (c *copies) document(file string) (*mcp.Document, error) {
	if c.documents[file] == nil {
		text, err := c.p.Source(file)
		if err != nil {
			return nil, err
		}
		if c.documents[file], err = mcp.Source.Parse(file, text); err != nil {
			return nil, err
		}
	}
	return c.documents[file], nil
}

// serverData returns a server with its keys in order.
func serverData(entry mcp.Entry) []byte {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(entry) // it was read from JSON
	return bytes.TrimSpace(data.Bytes())
}

// read returns what the repository has under a key.
func (c *copies) read(key string) (plan.File, error) {
	file, name, isServer := cutServer(key)
	if !isServer {
		return c.p.Read(key)
	}
	doc, err := c.document(file)
	if err != nil {
		return plan.File{}, err
	}
	entry, err := doc.Entry(name)
	return plan.File{Exists: entry != nil, Data: serverData(entry)}, err
}

// compare returns the keys of a lock whose content has changed, and those that are gone.
func (c *copies) compare(ctx context.Context, lock *Lock) (edited, missing []string, err error) {
	keys := lock.keys()
	c.p.Preload(keys)
	for _, key := range keys {
		switch file, err := c.read(key); {
		case err != nil:
			return nil, nil, err
		case !file.Exists:
			missing = append(missing, key)
		case digest(file.Data) != lock.Files[key]:
			edited = append(edited, key)
		}
	}
	if len(missing) > 0 {
		ignored := c.p.Ignored(ctx, missing) // no clone has those
		missing = slices.DeleteFunc(missing, func(key string) bool { return ignored[key] })
	}
	return edited, missing, nil
}

// remove stages the removal of a lock's files and servers, but for the units that hold one of the kept keys.
func (c *copies) remove(lock *Lock, kept []string, backedUp []string) error {
	for _, key := range lock.keys() {
		if slices.ContainsFunc(kept, func(other string) bool {
			return unitOf(lock.Name, other) == unitOf(lock.Name, key)
		}) {
			continue
		}
		change := plan.Change{Path: key, Reason: "pack " + lock.Name}
		file, name, isServer := cutServer(key)
		if slices.Contains(backedUp, key) {
			change.Keep = plan.Archived
		}
		if !isServer {
			if err := c.removeFile(change); err != nil {
				return err
			}
			continue
		}
		doc, err := c.document(file)
		if err == nil && slices.Contains(doc.Names(), name) {
			err = doc.Remove(name)
		}
		if change.Path = file; err == nil && change.Keep == plan.Archived {
			err = c.p.Copy(file, change)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// removeFile also takes away the policy that compile put beside a skill.
func (c *copies) removeFile(change plan.Change) error {
	if strings.EqualFold(path.Base(change.Path), source.SkillFile) {
		policy := (&source.Skill{Dir: path.Dir(change.Path)}).PolicyPath()
		if text, _ := c.p.Text(policy); text != "" && len(compile.WithoutPolicy([]byte(text))) == 0 {
			if err := c.p.Remove(plan.Change{Path: policy}); err != nil {
				return err
			}
		}
	}
	return c.p.Remove(change)
}

// namesake returns what the repository has of its own in an item's place, or "".
func (c *copies) namesake(pack string, it item) (string, error) {
	if _, name, isServer := cutServer(it.key); isServer {
		for _, file := range serverFiles {
			if present, err := c.read(file + "#" + name); err != nil || present.Exists {
				return file + "#" + name, err
			}
		}
		return "", nil
	}
	places := []string{it.key}
	stem := strings.TrimSuffix(it.key, path.Ext(it.key))
	switch kind, _, _ := strings.Cut(unitOf(pack, it.key), " "); kind {
	case "skill":
		for _, dir := range skillDirs {
			if folder := c.p.AsSpelled(dir + "/" + it.skillName()); c.p.IsLink(folder) {
				return folder, nil
			} else if main := c.p.AsSpelled(folder + "/" + source.SkillFile); c.p.Exists(main) {
				return folder, nil
			}
		}
	case "rule", "command":
		places = append(places, stem+".md", stem+".mdc")
	}
	for _, place := range places {
		if place = c.p.AsSpelled(place); c.p.Exists(place) || c.p.IsLink(place) {
			return place, nil
		}
	}
	return "", nil
}

// write stages an item. A file that was there before with other line endings keeps them.
func (c *copies) write(it item, before plan.File) error {
	if file, name, isServer := cutServer(it.key); isServer {
		doc, err := c.document(file)
		if err != nil {
			return err
		}
		err = doc.Put(name, it.server)
		for _, key := range slices.Sorted(maps.Keys(it.server)) {
			if _, put := it.server.Definition()[key]; !put && err == nil {
				err = doc.Set(name, key, it.server[key])
			}
		}
		return err
	}
	change := plan.Change{Path: it.key, Data: it.data, Executable: it.executable}
	if before.Exists && digest(before.Data) == digest(it.data) {
		change.Data = before.Data
	}
	return c.p.Write(change)
}

// flush stages the files of servers.
func (c *copies) flush() error {
	for _, file := range serverFiles {
		if doc := c.documents[file]; doc != nil {
			if err := target.StageServerFile(c.p, doc, plan.Change{Reason: "a pack's servers"}); err != nil {
				return err
			}
		}
	}
	clear(c.documents)
	return nil
}
