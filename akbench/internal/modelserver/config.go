package modelserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver/meter"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// maxConfigFile bounds a file of effective settings.
const maxConfigFile = 4 << 20

// Config reads the triad. A server that is down, or a file that cannot be
// read, is noted in it; only a cancelled ctx is an error.
func (l *Lease) Config(ctx context.Context) (*record.RuntimeConfig, error) {
	c := &record.RuntimeConfig{Requested: l.request.requested(), Effective: settings{}}
	fileErr := l.readConfigFile(c)
	if fileErr != nil {
		c.Notes = append(c.Notes, fileErr.Error())
	}
	unlisted, serverErr := l.readServer(ctx, c)
	if serverErr != nil {
		c.Notes = append(c.Notes, serverErr.Error())
	}
	if unlisted {
		c.Observed.Mismatches = []string{modelSetting}
	}
	compare(c)

	status := descriptor.Verified
	switch {
	case len(c.Observed.Mismatches) > 0:
		status = descriptor.Mismatch
	case serverErr != nil:
		status = descriptor.RuntimeError
	case fileErr != nil:
		status = descriptor.Unverified
	case len(c.Effective) == 0:
		status, c.Notes = descriptor.Unsupported, append(c.Notes, "the server does not say how it is configured")
	case len(c.Observed.Unconfirmed) > 0:
		status = descriptor.Unverified
	case len(c.Requested) == 0:
		status, c.Notes = descriptor.NotConfigured, append(c.Notes,
			"nothing was requested, so there is nothing to verify")
	}
	if c.Status = string(status); len(c.Effective) == 0 {
		c.Effective = nil
	}
	return c, ctx.Err()
}

func (l *Lease) readConfigFile(c *record.RuntimeConfig) error {
	path := l.request.ConfigFile
	if managed := l.Descriptor.Managed; path == "" && managed != nil && managed.ConfigFile != "" {
		path = descriptor.ResolvePath(l.pool.root, managed.ConfigFile)
	}
	if c.Observed.ConfigFile = path; path == "" {
		return nil
	}
	text, err := textfile.Read(path, maxConfigFile)
	if err != nil {
		return err
	}
	// Such a file also holds the keys of the providers behind a router.
	var read settings
	if err := json.Unmarshal(redact.New(Secrets(l.Descriptor)).Bytes([]byte(text), nil), &read); err != nil {
		return fmt.Errorf("%s is not a JSON object: %w", path, err)
	}
	maps.Copy(c.Effective, read)
	return nil
}

// readServer fills in what the server says, and reports a model that it should list but does not.
func (l *Lease) readServer(ctx context.Context, c *record.RuntimeConfig) (unlisted bool, err error) {
	if health := l.Health(ctx); !health.Healthy {
		return false, l.Unhealthy(health)
	}
	listed, listErr := l.inventory(ctx)
	if listErr != nil {
		c.Notes = append(c.Notes, listErr.Error())
	}
	c.Observed.ServedModels = listed.names()

	wanted, served := l.request.model(), ""
	if wanted != "" {
		served = listed.find(wanted)
		declared := l.request.Declared
		if declared != nil {
			for _, alias := range declared.Aliases {
				served = cmp.Or(served, listed.find(alias))
			}
		}
		mayBeAlias := l.adapter.hasAliases || declared != nil && declared.Selection != "explicit"
		unlisted = served == "" && listErr == nil && !mayBeAlias
	}
	if served != "" {
		c.Effective[modelSetting] = served
		readListing(listed[served], c.Effective)
		c.Observed.CanonicalModel = listed[served].Get("canonical_slug").Str
	}
	if l.adapter.read != nil {
		err = l.adapter.read(ctx, l.Server, served, c.Effective)
	}
	var protocolErr error
	c.Observed.Protocols, protocolErr = l.protocols(ctx)
	return unlisted, errors.Join(err, protocolErr)
}

// compare walks the requested settings. The model is judged by the server's list, which knows its aliases.
func compare(c *record.RuntimeConfig) {
	effective := Flatten(c.Effective)
	for _, path := range slices.Sorted(maps.Keys(c.Requested)) {
		switch actual := effective[path]; {
		case slices.Contains(c.Observed.Mismatches, path):
		case actual == nil:
			c.Observed.Unconfirmed = append(c.Observed.Unconfirmed, path)
		case path == modelSetting && slices.Contains(c.Observed.ServedModels, Text(actual)):
		case Text(c.Requested[path]) != Text(actual):
			c.Observed.Mismatches = append(c.Observed.Mismatches, path)
		}
	}
}

// Text writes a setting as a user would. Equal numbers look alike, whatever their type.
func Text(value any) string {
	if text, isText := value.(string); isText || value == nil {
		return text
	}
	data, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(data)
}

// Flatten returns settings by their dotted paths.
func Flatten(nested map[string]any) map[string]any {
	flat := settings{}
	for name, value := range nested {
		group, isGroup := value.(settings)
		if !isGroup {
			flat[name] = value
		}
		for path, inner := range Flatten(group) {
			flat[name+"."+path] = inner
		}
	}
	return flat
}

// A Ready runtime is fit to be measured on.
type Ready struct {
	Config   *record.RuntimeConfig
	Upstream meter.Upstream
}

// Ready checks the server against the request, once for each configuration.
func (l *Lease) Ready(ctx context.Context) (*Ready, error) {
	key := Text(l.request.requested())
	l.checking.Lock()
	defer l.checking.Unlock()
	if ready := l.ready[key]; ready != nil {
		return ready, nil
	}
	c, err := l.Config(ctx)
	if err != nil {
		return nil, err
	}
	if err := l.Problem(c); err != nil {
		return nil, err
	}
	ready := &Ready{Config: c, Upstream: l.upstream}
	u := &ready.Upstream
	window, _ := c.Effective[contextSetting].(float64)
	u.Protocols, u.ContextWindow, u.NoTools = c.Observed.Protocols, int(window), c.Effective[toolsSetting] == false
	if u.ContextHint = l.adapter.contextHint; l.Lifecycle == descriptor.ManagedLifecycle || u.ContextHint == "" {
		u.ContextHint = "raise the model's context window on the server, or context_window in " + l.Descriptor.File
	}
	if served, ok := c.Effective[modelSetting].(string); ok {
		u.Aliases, u.ListsModel = []string{served}, served == l.request.model()
	}
	if canonical := c.Observed.CanonicalModel; canonical != "" {
		u.Aliases = append(u.Aliases, canonical)
	}
	u.Preferred = l.adapter.preferred
	if declared := l.request.Declared; declared != nil {
		u.Aliases, u.Routes = append(u.Aliases, declared.Aliases...), declared.Selection != "explicit"
	}
	l.ready[key] = ready
	return ready, nil
}

// Problem returns why nothing should be measured on a runtime with that triad, or nil.
func (l *Lease) Problem(c *record.RuntimeConfig) error {
	d := l.Descriptor
	switch {
	case c.Status == string(descriptor.RuntimeError):
		return exitcode.New(Down, "%s", c.Notes[len(c.Notes)-1]).AsTemporary().
			WithHint("start the server, or check base_url and the key in %s", d.File)
	case c.Status != string(descriptor.Mismatch):
		return nil
	case slices.Contains(c.Observed.Mismatches, modelSetting):
		return exitcode.New("runtime_model_unknown", "runtime %s does not serve the model %q", d.ID, l.request.model()).
			WithHint("%s", exitcode.Unknown("model", l.request.model(), c.Observed.ServedModels).Hint)
	}
	effective := Flatten(c.Effective)
	var differences []string
	for _, path := range c.Observed.Mismatches {
		differences = append(differences,
			fmt.Sprintf("%s is %s, not %s", path, Text(effective[path]), Text(c.Requested[path])))
	}
	return exitcode.New("runtime_mismatch", "runtime %s is not configured as requested: %s", d.ID,
		strings.Join(differences, "; ")).
		WithHint("change the server, or what %s or the model's descriptor asks for", d.File)
}
