package agents

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// maxServiceReply bounds one reply of a service.
const maxServiceReply = 16 << 20

// A service is an agent behind an HTTP API, which shares this machine's disk.
type service struct {
	baseURL       string
	keyName, key  string
	poll, timeout time.Duration
}

func (a *Instance) service() service {
	seconds := func(name string, otherwise float64) time.Duration {
		if value, ok := convert(a.Parameters[name], "float"); ok && value.(float64) > 0 {
			otherwise = value.(float64)
		}
		return descriptor.Seconds(otherwise)
	}
	keyName := a.Parameters.text("api_key_env")
	return service{
		baseURL: strings.TrimSuffix(a.Parameters.text("base_url"), "/"),
		keyName: keyName, key: os.Getenv(keyName),
		poll: seconds("poll_interval", 0.05), timeout: seconds("request_timeout", 30),
	}
}

// check returns the service's version, which it need not have.
func (s service) check(ctx context.Context) (string, error) {
	if u, err := url.Parse(s.baseURL); err != nil || u.Host == "" {
		return "", ErrParameterValue.New(
			"the http adapter needs the parameter base_url to be a URL, not %q", s.baseURL).
			WithHint("set it with --param base_url=http://HOST:PORT")
	}
	if s.keyName != "" && s.key == "" {
		return "", driver.ErrNoCredential.New("%s is not set", s.keyName).
			WithHint("set it to the service's key")
	}
	var reply struct{ Version string }
	_ = s.call(ctx, http.MethodGet, "/version", nil, &reply) // a service that is down fails the run, which is retried
	return reply.Version, nil
}

func (s service) run(ctx context.Context, job Job, parameters Parameters) transcript.Result {
	var session struct {
		ID string `json:"session_id"`
	}
	submission := struct {
		Task       string     `json:"task"`
		Workspace  string     `json:"workspace"`
		Parameters Parameters `json:"parameters"`
	}{job.Prompt, job.Sandbox.Dir, parameters}
	err := s.call(ctx, http.MethodPost, "/tasks", submission, &session)
	if err == nil && session.ID == "" {
		err = errors.New("POST /tasks: the reply has no session_id")
	}
	var result transcript.Result
	if err == nil {
		path := "/sessions/" + url.PathEscape(session.ID)
		if result, err = s.await(ctx, path); err != nil {
			// A service need not support it.
			_ = s.call(context.WithoutCancel(ctx), http.MethodPost, path+"/cancel", nil, nil)
		}
	}
	if err != nil {
		result = transcript.Result{Status: transcript.InfrastructureError, Error: err.Error()}
		if refused, ok := errors.AsType[*statusError](err); ok && refused.rejectsTask() && session.ID == "" {
			result.Status = transcript.Failed
		}
	}
	result.SessionID = session.ID
	return result
}

func (s service) await(ctx context.Context, session string) (transcript.Result, error) {
	for {
		var status struct{ State, Detail string }
		if err := s.call(ctx, http.MethodGet, session, nil, &status); err != nil {
			return transcript.Result{}, err
		}
		if status.State != "pending" && status.State != "running" {
			return s.result(ctx, session, status.Detail)
		}
		if err := concurrent.Sleep(ctx, s.poll); err != nil {
			return transcript.Result{}, err
		}
	}
}

func (s service) result(ctx context.Context, session, detail string) (transcript.Result, error) {
	var reply struct {
		Status       transcript.Status
		FinalMessage string            `json:"final_message"`
		ExitCode     *int              `json:"exit_code"`
		Tokens       *transcript.Usage `json:"token_usage"`
		Observations struct {
			Model     string          `json:"observed_model"`
			ToolNames json.RawMessage `json:"tool_names"`
		}
	}
	if err := s.call(ctx, http.MethodGet, session+"/result", nil, &reply); err != nil {
		return transcript.Result{}, err
	}
	if !slices.Contains([]transcript.Status{
		transcript.Completed, transcript.Failed, transcript.Timeout, transcript.Cancelled, transcript.InfrastructureError,
	}, reply.Status) {
		return transcript.Result{}, fmt.Errorf("GET %s/result: unknown status %q", session, reply.Status)
	}
	result := transcript.Result{
		Status: reply.Status, FinalMessage: reply.FinalMessage, ExitCode: reply.ExitCode, Model: reply.Observations.Model,
	}
	if reply.Status != transcript.Completed {
		result.Error = cmp.Or(detail, "the service reported "+string(reply.Status))
	}
	if u := reply.Tokens; u != nil { // its input includes the cached tokens, and its output the reasoning
		result.Usage = new(transcript.Disjoint(u.Input, u.CacheRead, u.CacheWrite, u.Output, u.Reasoning))
	}
	if json.Unmarshal(reply.Observations.ToolNames, &result.ToolCalls) != nil {
		result.ToolCalls = nil // observations are free-form; only counts by name are understood
	}
	return result, nil
}

type statusError struct {
	request string
	code    int
}

func (e *statusError) Error() string { return fmt.Sprintf("%s: HTTP %d", e.request, e.code) }

// rejectsTask reports a refusal of what was sent, rather than a fault on the way to the agent.
func (e *statusError) rejectsTask() bool {
	return e.code == http.StatusBadRequest || e.code == http.StatusUnprocessableEntity
}

func (s service) call(ctx context.Context, method, path string, body, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, s.baseURL+path, &payload)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if s.key != "" {
		request.Header.Set("Authorization", "Bearer "+s.key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return &statusError{method + " " + path, response.StatusCode}
	}
	if reply == nil {
		return nil
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxServiceReply)).Decode(reply); err != nil {
		return fmt.Errorf("%s %s: malformed reply: %w", method, path, err)
	}
	return nil
}
