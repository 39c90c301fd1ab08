package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/redact"
)

// Secrets are assembled here so that no scanner mistakes this file for a leak.
const (
	random  = "q7Zr2LmX9vKd4TbW8nHc3YfJ6sPa5GuE1oRi"
	keyLine = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	begin   = "-----BEGIN RSA " + "PRIVATE KEY-----"
	end     = "-----END RSA " + "PRIVATE KEY-----"
	pem     = begin + "\n" + keyLine + "\n" + keyLine + "\nAb==\n" + end
)

var secrets = []struct{ text, want string }{
	{"key " + "sk-proj-" + random + ".", "key [REDACTED:openai-key]."},
	{"sk-ant-" + "api03-" + random, "[REDACTED:anthropic-key]"},
	{"x\n" + "ghp_" + random, "x\n[REDACTED:github-token]"},
	{"\x1b[32m" + "github_pat_" + random, "\x1b[32m[REDACTED:github-token]"},
	{"AKIA" + "Q7ZR2LMX9VKD4TBW", "[REDACTED:aws-key]"},
	{"?key=" + "AIza" + random, "?key=[REDACTED:google-key]"},
	{"eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0." + random, "[REDACTED:jwt]"},
	{"Authorization: Basic " + random + "==", "Authorization: Basic [REDACTED:authorization-header]"},
	{"use Bearer " + random, "use Bearer [REDACTED:bearer-token]"},
	{"export DB_PASSWORD=correcthorse; ls", "export DB_PASSWORD=[REDACTED:generic-key]; ls"},
	{`apiKey := "` + random + `"`, `apiKey := "[REDACTED:generic-key]"`},
	{"x-api-key: " + random, "x-api-key: [REDACTED:generic-key]"},
	{"secret: " + strings.Repeat("3f", 32), "secret: [REDACTED:generic-key]"},
	{`{"client_secret": "two words"}`, `{"client_secret": "[REDACTED:secret-field]"}`},
	{"postgres://app:p@ss@db.internal/app", "postgres://app:[REDACTED:url-password]@db.internal/app"},
	{"a\n" + pem + "\nb", "a\n[REDACTED:pem-key]\nb"},
	{"-" + strings.ReplaceAll(pem, "\n", "\r\n-"), "-[REDACTED:pem-key]"},
	{begin + "\n" + keyLine + "\n(cut)", begin + "\n[REDACTED:pem-key]\n(cut)"},
	{`["` + begin + `","` + keyLine + `","` + end + `"]`, `["` + begin + `","[REDACTED:pem-key]","` + end + `"]`},
}

func TestSecretsAreReplaced(t *testing.T) {
	screen := redact.New(nil)
	for _, c := range secrets {
		if got := screen.String(c.text, nil); got != c.want {
			t.Errorf("screened %q\n got %q\nwant %q", c.text, got, c.want)
		}
		// Agents' logs hold the same text inside JSON strings.
		encoded, _ := json.Marshal(c.text)
		var got string
		if err := json.Unmarshal(screen.Bytes(encoded, nil), &got); err != nil || got != c.want {
			t.Errorf("screened %s\n got %q (%v)\nwant %q", encoded, got, err, c.want)
		}
		if again := screen.String(c.want, nil); again != c.want {
			t.Errorf("screening %q again gave %q", c.want, again)
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, text := range []string{
		"sha256:" + strings.Repeat("ab12", 16),
		"commit " + strings.Repeat("0f9e", 10),
		"task-management-and-risk-assessment-001", "sk-learn-model-selection-001@1.0.0",
		"token = lexer.nextToken2()", "if token == previous_token1 {", "password: string", "token = tokens2[i]",
		`{"input_tokens": 123456789, "token": 123456789, "secret": null}`,
		`{"text":"TOKEN=","the_next_field":1}`,
		`"API_KEY": "${SERVICE_API_KEY}"`, "TOKEN=$GITHUB_TOKEN", "API_KEY=<your key here>", "API_KEY=YOUR_API_KEY",
		"Authorization: Bearer $TOKEN", "authorization: required",
		"https://example.com:8080/a@b", "git@github.com:a/b.git", "postgres://app:${PASSWORD}@db/app",
		"-----BEGIN CERTIFICATE-----\n" + keyLine + "\n-----END CERTIFICATE-----",
		"A key starts with " + begin + " on a line of its own.",
	} {
		if got := redact.New(nil).String(text, nil); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestCredentialsUnderLooseNames(t *testing.T) {
	const key, vendor = "q7Zp0w9XkL2m", "ghp_0123456789abcdefghijABCDEFGHIJklmnop"
	got := redact.Credentials([]string{
		"OPENAI_KEY=" + key, "MY_PAT=" + key, "AWS_BEARER_TOKEN_BEDROCK=" + key,
		"DATABASE_URL=postgres://me:" + key + "@db/app", "FORGE=" + vendor,
		"SORT_KEY=created_at", "SSH_KEY=/home/me/id_ed25519", "TOKEN_BUDGET=10000000",
		"AUTH_SERVER=https://auth0.example",
		"CACHE_KEY=" + key, "COMMIT=" + key, "TEST_URL=postgres://postgres:postgres@db/app", "EMPTY_KEY=",
	})
	want := map[string]string{
		"OPENAI_KEY": key, "MY_PAT": key, "AWS_BEARER_TOKEN_BEDROCK": key, "DATABASE_URL": key, "FORGE": vendor,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCredentialValues(t *testing.T) {
	const value = `plain<"words">/here`
	screen := redact.New(redact.Credentials([]string{"MY_TOKEN=" + value, "SHORT_TOKEN=no", "HOME=/home/somebody"}))
	inJSON, _ := json.Marshal(value)
	texts := []string{value, string(inJSON), url.QueryEscape(value)}
	for _, prefix := range []string{"", "a", "u:"} {
		texts = append(texts, base64.StdEncoding.EncodeToString([]byte(prefix+value+"\n")))
	}
	counts := redact.Counts{}
	for _, text := range texts {
		if got := screen.String(text, counts); len(got) > len("[REDACTED:my_token-env]")+8 {
			t.Errorf("%q became %q", text, got)
		}
	}
	if diff := cmp.Diff(redact.Counts{"my_token-env": len(texts)}, counts); diff != "" {
		t.Errorf("counts (-want +got):\n%s", diff)
	}

	text := "no /home/somebody PASSWORD=fixture123 " + value
	if got, want := screen.ValuesOnly().
		String(text, nil), "no /home/somebody PASSWORD=fixture123 [REDACTED:my_token-env]"; got != want {
		t.Errorf("values only: got %q, want %q", got, want)
	}
}

func TestFindTellsExamplesFromLeaks(t *testing.T) {
	text := []byte("API_KEY=sk-your-key-goes-right-here\n\nAKIA" + "IOSFODNN7EXAMPLE\nPASSWORD=postgres\nghp_" + random)
	var certain []int
	found := redact.New(nil).Find(text)
	for _, m := range found {
		if m.Certain {
			certain = append(certain, m.Line(text))
		}
	}
	if len(found) != 4 || !cmp.Equal(certain, []int{5}) {
		t.Errorf("found %v; certain on lines %v, want four with only line 5 certain", found, certain)
	}
}

// Quadratic work on any of these would run into the test's timeout.
func TestRepetitiveInput(t *testing.T) {
	for _, unit := range []string{
		"eyJ-", "sk-", "://", ":", " ", "\\", "token=", "token=a", "authorization=", begin, "-",
	} {
		text := []byte(strings.Repeat(unit, 1<<18/len(unit)))
		for _, m := range redact.New(nil).Find(text) {
			if m.Start >= m.End || m.End > len(text) {
				t.Errorf("%q: bad match %v", unit, m)
			}
		}
	}
}

func FuzzScreenedJSONStaysValid(f *testing.F) {
	for _, c := range secrets {
		f.Add(c.text, "next")
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		document, _ := json.Marshal(map[string][]string{first: {second, first}, second: nil})
		if screened := redact.New(nil).Bytes(document, nil); !json.Valid(screened) {
			t.Errorf("%s became %s", document, screened)
		}
	})
}

func BenchmarkEventLog(b *testing.B) {
	line := `{"type":"item.completed","item":{"id":"item_3","command":"go test ./...","output":"ok  \tsearch/index\t0.012s\nthe tests pass"}}` + "\n"
	text := []byte(strings.Repeat(line, 8000))
	screen := redact.New(map[string]string{"API_KEY": random})
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		screen.Bytes(text, nil)
	}
}
