package agenttest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	// Key is the dummy credential that the clients are given.
	Key = "dummy-key-of-the-scripted-model"
	// Model is the model that the server lists, and that the clients with no
	// default of their own ask for. The server answers for any other too.
	Model = "scripted-model"
)

var errNotIsolated = errors.New("agent clients run only in a network namespace of their own: " +
	"it needs Linux with user namespaces, and agenttest.Isolate in TestMain")

// ToolsDir returns where the programs that tests need are installed:
// $RIGKIT_TOOLS, or rigkit/tools in the user's cache.
func ToolsDir() string {
	if dir := os.Getenv("RIGKIT_TOOLS"); dir != "" {
		return dir
	}
	cache, _ := os.UserCacheDir() // without one, the programs are reported missing
	return filepath.Join(cache, "rigkit", "tools")
}

func clientsDir() string { return filepath.Join(ToolsDir(), "node_modules", ".bin") }

// Environ returns a whole environment for a program that starts agent clients:
// home as HOME, a PATH with the pinned clients, and each vendor's variables
// set to this server and a dummy key. It fails outside the namespace.
func (s *Server) Environ(home string) ([]string, error) {
	if !isolated() {
		return nil, errNotIsolated
	}
	openCode := object{
		"model": "scripted/" + Model, "enabled_providers": []string{"scripted"},
		"provider": object{"scripted": object{
			"npm":     "@ai-sdk/openai-compatible",
			"options": object{"baseURL": s.URL + "/v1", "apiKey": Key},
			"models":  object{Model: object{}},
		}},
	}
	return []string{
		"HOME=" + home, "PATH=" + searchPath(), "LANG=C.UTF-8", "TERM=dumb", "SHELL=/bin/bash",
		"ANTHROPIC_BASE_URL=" + s.URL, "ANTHROPIC_API_KEY=" + Key,
		"OPENAI_BASE_URL=" + s.URL + "/v1", "OPENAI_API_KEY=" + Key,
		"GOOGLE_GEMINI_BASE_URL=" + s.URL, "GEMINI_API_KEY=" + Key,
		"COPILOT_PROVIDER_BASE_URL=" + s.URL + "/v1", "COPILOT_PROVIDER_API_KEY=" + Key, "COPILOT_MODEL=" + Model,
		"COPILOT_PKG_CACHE_HOME=" + copilotCache(),
		"OPENCODE_CONFIG_CONTENT=" + encode(openCode),
	}, nil
}

// UseClients lets code in this process find the pinned clients. Call it in
// TestMain, after Isolate; outside the namespace it does nothing.
func UseClients() {
	if isolated() {
		_ = os.Setenv("PATH", clientsDir()+string(os.PathListSeparator)+os.Getenv("PATH")) // the names are valid
		_ = os.Setenv("COPILOT_PKG_CACHE_HOME", copilotCache())
	}
}

// copilotCache saves Copilot from unpacking 235 MB of itself into every new HOME.
func copilotCache() string { return filepath.Join(ToolsDir(), "copilot-cache") }

// searchPath has the pinned clients, the system's programs, and the toolchains
// that the clients and the tasks need from elsewhere.
func searchPath() string {
	dirs := []string{clientsDir()}
	for _, program := range []string{"node", "go", "rg"} {
		if path, err := exec.LookPath(program); err == nil {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	return strings.Join(append(dirs, "/usr/bin", "/bin"), string(os.PathListSeparator))
}
