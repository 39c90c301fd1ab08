//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// callerFlag makes this program an agent that only times its model calls.
const callerFlag = "-time-model-calls"

const meterCalls = 1000

// benchMeter times a streamed call from inside the sandbox, through the bridge
// and the meter, beside the same call made straight to the server.
func benchMeter(l *lab) error {
	akbench, err := l.build("akbench")
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	server := httptest.NewServer(http.HandlerFunc(streamReply))
	defer server.Close()
	for name, content := range map[string]string{
		"descriptors/runtimes/r.yaml": fmt.Sprintf(`{id: r, version: "1", runtime: {adapter: openai, base_url: %q}}`,
			server.URL),
		"descriptors/agents/a.yaml": fmt.Sprintf(
			`{id: a, version: "1", agent: {adapter: command, command: [%q, %s, "{model}"]}}`, self, callerFlag),
		"work/prompt": "Call the model.",
	} {
		if err := l.write(name, content); err != nil {
			return err
		}
	}

	for _, kilobytes := range []int{5, 50, 500} {
		direct, err := timeCalls(server.URL+"/v1", kilobytes)
		if err != nil {
			return err
		}
		printed, err := command{env: l.env(), args: []string{
			akbench, "--project-root", l.path(), "agent", "run", "a", "-r", "r", "--model", strconv.Itoa(kilobytes),
			"-w", l.path("work"), "-t", l.path("work", "prompt"), "--json",
		}}.output()
		if err != nil {
			return err
		}
		var run struct {
			Median int64 `json:"final_message,string"`
			Seen   struct {
				Calls int `json:"model_call_count"`
			} `json:"observations"`
		}
		if err := json.Unmarshal([]byte(printed), &run); err != nil || run.Seen.Calls != meterCalls {
			return fmt.Errorf("the meter did not see every call:\n%s", printed)
		}
		metered := time.Duration(run.Median)
		work, added := fmt.Sprintf("a model call of %d kB", kilobytes), duration(metered-direct).text+" added"
		l.target(work, duration(metered), duration(direct).of("direct"), added, "under 1 ms",
			metered-direct < time.Millisecond)
	}
	return nil
}

func streamReply(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // a broken call fails in the caller
	w.Header().Set("Content-Type", "text/event-stream")
	for _, chunk := range slices.Concat(
		slices.Repeat([]string{`{"choices":[{"delta":{"content":"some words"}}]}`}, 20),
		[]string{
			`{"choices":[{"finish_reason":"stop"}]}`,
			`{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":9}}`, "[DONE]",
		},
	) {
		fmt.Fprintf(w, "data: %s\n\n", chunk)
		w.(http.Flusher).Flush()
	}
}

// timeCalls returns the median time of a call with a conversation of that size.
func timeCalls(baseURL string, kilobytes int) (time.Duration, error) {
	message := `{"role":"user","content":"` + strings.Repeat(`if x == \"y\" {\n\treturn z }\n`, 32) + `"},`
	body := []byte(`{"model":"m","stream":true,"stream_options":{"include_usage":true},"messages":[` +
		strings.Repeat(message, kilobytes) + `{}]}`)
	times := make([]time.Duration, meterCalls)
	for i := range times {
		started := time.Now()
		response, err := http.Post(baseURL+"/chat/completions", "application/json", bytes.NewReader(body))
		if err != nil {
			return 0, err
		}
		_, err = io.Copy(io.Discard, response.Body)
		if response.Body.Close(); err != nil {
			return 0, err
		}
		times[i] = time.Since(started)
	}
	return median(times), nil
}

// reportCallTime prints timeCalls, in nanoseconds, for the server that akbench gave its agent.
func reportCallTime(kilobytes string) (status int) {
	size, _ := strconv.Atoi(kilobytes) // benchMeter wrote it
	median, err := timeCalls(os.Getenv("OPENAI_BASE_URL"), size)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	fmt.Println(int64(median))
	return 0
}
