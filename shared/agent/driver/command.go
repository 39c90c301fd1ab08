package driver

import "github.com/rigkit-dev/rigkit/shared/agent/transcript"

// Command returns a client for any program that takes its prompt on stdin,
// works in its current folder, and exits 0 when it is done. What it prints is
// its final message. Exit 75 reports a fault of its provider. argv must not be empty.
func Command(argv []string) *Client {
	return &Client{Name: "command", Program: argv[0], Protocols: Protocols(), driver: command{argv[1:]}}
}

type command struct{ args []string }

func (command) access(getenv func(string) string, _ string) (Access, error) {
	return pick(getenv).Access, nil
}

func (c command) start(r *run) (*transcript.Parser, error) {
	r.args(c.args...)
	if e := r.Endpoint; e != nil { // the variables that the vendors' libraries read
		r.env("OPENAI_BASE_URL="+versioned(e.URL), "OPENAI_API_BASE="+versioned(e.URL), "OPENAI_API_KEY="+placeholderKey,
			"ANTHROPIC_BASE_URL="+e.URL, "ANTHROPIC_API_KEY="+placeholderKey,
			"GOOGLE_GEMINI_BASE_URL="+e.URL, "GEMINI_API_KEY="+placeholderKey)
	}
	r.exitOnly = true
	return transcript.Plain(), nil
}

// resume adds nothing. A program keeps no session, and is told the conversation so far instead.
func (command) resume(*run, string) ([]string, error) { return nil, nil }
