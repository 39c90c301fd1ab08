package redact_test

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/shared/redact"
)

func TestShortValues(t *testing.T) {
	// Each text has «» around what must be replaced.
	for pair, texts := range map[string][]string{
		"MYSQL_PWD=hunter2": {
			"it is «hunter2».", `"a\n«hunter2»\n"`, "mysql -p«hunter2»", "hunter22 xhunter2 hunter2_b", "«aHVudGVyM»g==",
		},
		"ANYTHING=p@ss":              {"«p@ss» «p%40ss»"},
		"DB=mysql://app:hunter2@db/": {"«hunter2» app"},
		"PGPASSWORD=test": {
			"PGPASSWORD=«test»", `{"PGPASSWORD": "«test»"}`, "--password=«test»", "pg://app:«test»@db", "«test»\n",
			`{"output":"«test»\n"}`, "@@\n+«test»\n", "go test ./test/a_test.go\n", `{"test":"test"}`,
			"«test»", `{"content": "«test»", "a": "b\n«test»"}`,
		},
		"DB_PASS=tiger": {
			"The password is «tiger».", "I set DB_PASS to `«tiger»`", "psql --password «tiger»", "$DB_PASS was **«tiger»**",
			`{"text":"the password for the database is \"«tiger»\""}`, "Use '«tiger»' as the admin password.",
			"Password for app: «tiger», I think", "A tiger is a cat.", "It has no password. Its name is tiger, you see",
			`{"password": "none", "animal": "tiger"}`, "the password check runs on tiger too",
		},
		"DOOR_PIN=4821":         {"the PIN is «4821».", `{"a":"the pin is ","b": 4821}`},
		"DB_PIN=4821":           {"DB_PIN=«4821»", `{"tokens":4821,"DB_PIN": 4821}`, "line 4821"},
		"DB_PW=ab":              {"DB_PW='«ab»'", "ab\n"},
		"OPENAI_API_KEY=ollama": {`{"adapter":"ollama"}`},
		"DEBUG=1":               {"DEBUG=1\n1\n"},
		"USE_AUTH=true":         {"USE_AUTH=true\ntrue\n"},
		"AUTH_PORT=8080":        {"AUTH_PORT=8080\n8080\n"},
		"WORKERS=1024":          {"WORKERS=1024\n1024\n"},
		"STAGE=Prod":            {"STAGE=Prod"},
		"NODE=v18.2":            {"NODE=v18.2"},
		"HEAP=512Mi":            {"HEAP=512Mi"},
		"GOARCH=amd64":          {"GOARCH=amd64"},
	} {
		name, _, _ := strings.Cut(pair, "=")
		screen := redact.New(redact.Inherited([]string{pair})).ValuesOnly()
		for _, marked := range texts {
			want := regexp.MustCompile("«.*?»").ReplaceAllString(marked, redact.Marker+strings.ToLower(name)+"-env]")
			if got := screen.String(strings.NewReplacer("«", "", "»", "").Replace(marked), nil); got != want {
				t.Errorf("with %s: got %q, want %q", pair, got, want)
			}
		}
	}
}

func TestShortValuesKeepJSONValidAndMarkersWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[nuenv0-9.@-]{1,7}|pin|env|db_pin`).Draw(t, "value")
		parts := rapid.SliceOf(rapid.SampledFrom([]string{value, value[1:], "\n", `\`, `"`, " ", "DB_PIN=", ":", "@",
			"the pin is ", " is the pin"}))
		number, _ := strconv.ParseFloat(value, 64)
		data, err := json.Marshal(map[string]any{"DB_PIN": number, "text": strings.Join(parts.Draw(t, "text"), "")})
		if err != nil {
			t.Skip(err)
		}
		screen := redact.New(map[string]string{"DB_PIN": value}).ValuesOnly()
		once := screen.Bytes(data, nil)
		if !json.Valid(once) || strings.Contains(string(screen.Bytes(once, nil)), redact.Marker+redact.Marker) {
			t.Fatalf("%s became %s", data, once)
		}
	})
}

// A file with a certain match is not sent to workers, nor kept in the history.
func TestShortCredentialsOfTheEnvironmentAreCertain(t *testing.T) {
	for _, test := range []struct {
		name, value, text string
		certain           bool
	}{
		{"DEPLOY_TOKEN", "hunter2", "login hunter2", true},
		{"MYSQL_PWD", "hunter2", "mysql -phunter2", true},
		{"DATABASE_URL", "mysql://app:hunter2@db/", "it is hunter2", true},
		{"PGPASSWORD", "tiger", "PGPASSWORD=tiger psql", true},
		{"DB_PIN", "4821", "db_pin: 4821", true},
		{"PGPASSWORD", "test", "build\ntest\n", false},
		{"OPENAI_API_KEY", "ollama", "OPENAI_API_KEY=ollama", false},
	} {
		t.Run(test.text, func(t *testing.T) {
			t.Setenv(test.name, test.value)
			found := redact.ForEnvironment().ValuesOnly().Find([]byte(test.text))
			if len(found) != 1 || found[0].Certain != test.certain {
				t.Errorf("with %s=%s it finds %v", test.name, test.value, found)
			}
		})
	}
}

func TestStatedPasswords(t *testing.T) {
	for _, marked := range []string{
		"wrong, the password is «tiger» as I said", "no, set the PIN to «4821»", "Password: «tiger»", "DB_PASS=«a» psql",
		"use --password «tiger»", "the password for it is now «tiger»", "the password form breaks. It is slow",
		"make the tests pass to finish", "a=b is c",
	} {
		want := regexp.MustCompile("«.*»").ReplaceAllString(marked, "[REDACTED:password]")
		if got := redact.WithoutStatedPasswords(strings.NewReplacer("«", "", "»", "").Replace(marked)); got != want {
			t.Errorf("%s became %s", marked, got)
		}
	}
}
