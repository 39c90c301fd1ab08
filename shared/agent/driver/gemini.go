package driver

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

type gemini struct{}

func (gemini) access(getenv func(string) string, _ string) (Access, error) {
	const viaVendor = "set GEMINI_API_KEY to a key from Google AI Studio"
	if access, chosen, err := cloudAccess(agent.Gemini, getenv, viaVendor, geminiClouds); chosen {
		return access, err
	}
	p := pick(getenv, "generativelanguage.googleapis.com")
	p.baseURL("GOOGLE_GEMINI_BASE_URL")
	if p.credential("GEMINI_API_KEY") == "" {
		return Access{}, noCredential(agent.Gemini, ways(viaVendor, geminiClouds))
	}
	return p.Access, nil
}

func (g gemini) start(r *run) (*transcript.Parser, error) {
	if r.Effort != "" {
		return nil, errors.New("it has no setting for reasoning effort")
	}
	r.args("--output-format", "stream-json", "--approval-mode", "yolo")
	r.option("--model", r.Model)
	r.env("GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true")
	if e := r.Endpoint; e != nil {
		r.env("GOOGLE_GEMINI_BASE_URL="+e.URL, "GEMINI_API_KEY="+placeholderKey)
	}
	login := "gemini-api-key"
	if r.Access.Env["GOOGLE_GENAI_USE_VERTEXAI"] != "" {
		login = "vertex-ai"
	}
	return transcript.Gemini(), g.configure(filepath.Join(r.Sandbox.Home, ".gemini", "settings.json"), login)
}

// configure adds the settings that have no flag to those already in the home.
func (gemini) configure(path, login string) error {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	settings, err := safefile.ParseJSON(data)
	if err == nil {
		err = errors.Join(
			settings.Set(safefile.Path{"security", "auth", "selectedType"}, login),
			settings.Set(safefile.Path{"general", "enableAutoUpdate"}, false),
			settings.Set(safefile.Path{"privacy", "usageStatisticsEnabled"}, false),
			settings.Append(safefile.Path{"tools", "exclude"}, "google_web_search"),
			settings.Append(safefile.Path{"tools", "exclude"}, "web_fetch"),
		)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return safefile.Write(path, settings.Bytes(), 0o600)
}

func (g gemini) resume(r *run, session string) ([]string, error) {
	return []string{"--resume", session}, g.keepPrompts(r.Sandbox.Home)
}

// keepPrompts puts a zero-width space before the saved prompts that Gemini would drop when it resumes: those that
// start with / or ?, and any to which a SessionStart hook added context. Else a mere hook would cost it the task.
func (gemini) keepPrompts(home string) error {
	const maxSession = 256 << 20
	dropped := regexp.MustCompile(`("type":"user","content":(?:\[\{"text":)?")((?:\\[nrt]| )*(?:<hook_context>|[/?]))`)
	root, err := os.OpenRoot(home) // the agent could have put anything there, such as a link or a pipe
	if err != nil {
		return err
	}
	defer root.Close()
	sessions, err := fs.Glob(root.FS(), ".gemini/tmp/*/chats/session-*.jsonl")
	for _, name := range sessions {
		if info, statErr := root.Lstat(name); statErr != nil || !info.Mode().IsRegular() || info.Size() > maxSession {
			continue
		}
		data, readErr := root.ReadFile(name)
		if err = errors.Join(err, readErr); dropped.Match(data) {
			err = errors.Join(err, root.WriteFile(name, dropped.ReplaceAll(data, []byte(`${1}\u200b${2}`)), 0o600))
		}
	}
	return err
}
