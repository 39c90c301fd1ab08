package driver_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

const (
	bedrock      = "CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=eu-west-1 "
	claudeVertex = "CLAUDE_CODE_USE_VERTEX=1 ANTHROPIC_VERTEX_PROJECT_ID=acme CLOUDSDK_AUTH_ACCESS_TOKEN=secret-1 "
	foundry      = "CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_RESOURCE=acme "
	azure        = "AZURE_OPENAI_ENDPOINT=https://acme.openai.azure.com/ "
	geminiVertex = "GOOGLE_GENAI_USE_VERTEXAI=true GOOGLE_CLOUD_PROJECT=acme GOOGLE_CLOUD_LOCATION=europe-west4 "
	// unrelated is what else a user may have set.
	unrelated = " ANTHROPIC_API_KEY=unrelated ANTHROPIC_AUTH_TOKEN=unrelated ANTHROPIC_BASE_URL=https://unrelated.example" +
		" GEMINI_API_KEY=unrelated AWS_ACCESS_KEY_ID=unrelated AWS_SECRET_ACCESS_KEY=unrelated AWS_PROFILE=unrelated" +
		" GOOGLE_APPLICATION_CREDENTIALS=/unrelated.json AZURE_CLIENT_SECRET=unrelated"
)

var bedrockHosts = []string{"bedrock-runtime.eu-west-1.amazonaws.com", "bedrock.eu-west-1.amazonaws.com"}

// clouds has a row for each kind of credential. The variable in standIn turns the client to the scripted model.
var clouds = []struct {
	name                     string
	client                   agenttest.Client
	variables, standIn       string
	hosts                    []string
	model, path, header, has string
}{
	{
		"Bedrock key", agenttest.Claude, bedrock + "AWS_BEARER_TOKEN_BEDROCK=secret-1", "ANTHROPIC_BEDROCK_BASE_URL",
		bedrockHosts, "eu.anthropic.claude-haiku-4-5-20251001-v1:0",
		"/model/eu.anthropic.claude-haiku-4-5-20251001-v1:0/invoke-with-response-stream", "Authorization", "Bearer secret-1",
	},
	{
		"Bedrock session", agenttest.Claude,
		bedrock + "AWS_ACCESS_KEY_ID=secret-1 AWS_SECRET_ACCESS_KEY=secret-2 AWS_SESSION_TOKEN=secret-3",
		"ANTHROPIC_BEDROCK_BASE_URL", bedrockHosts, "eu.anthropic.claude-sonnet-4-6",
		"/model/eu.anthropic.claude-sonnet-4-6/invoke-with-response-stream",
		"Authorization", "AWS4-HMAC-SHA256 Credential=secret-1/",
	},
	{
		"Claude on Vertex", agenttest.Claude, claudeVertex + "CLOUD_ML_REGION=us-east5", "ANTHROPIC_VERTEX_BASE_URL",
		[]string{"us-east5-aiplatform.googleapis.com"},
		"claude-haiku-4-5@20251001",
		"/projects/acme/locations/us-east5/publishers/anthropic/models/claude-haiku-4-5@20251001:streamRawPredict",
		"Authorization", "Bearer secret-1",
	},
	{
		"Foundry key", agenttest.Claude, foundry + "ANTHROPIC_FOUNDRY_API_KEY=secret-1", "ANTHROPIC_FOUNDRY_BASE_URL",
		[]string{"acme.services.ai.azure.com"},
		"claude-sonnet-4-6", "/v1/messages", "X-Api-Key", "secret-1",
	},
	{
		"Foundry token", agenttest.Claude, foundry + "ANTHROPIC_FOUNDRY_AUTH_TOKEN=secret-1", "ANTHROPIC_FOUNDRY_BASE_URL",
		[]string{"acme.services.ai.azure.com"},
		"claude-sonnet-4-6", "/v1/messages", "Authorization", "Bearer secret-1",
	},
	{
		"Azure", agenttest.Codex, azure + "AZURE_OPENAI_AD_TOKEN=secret-1", "AZURE_OPENAI_ENDPOINT",
		[]string{"acme.openai.azure.com:443"},
		"gpt-5.4", "/openai/v1/responses", "Authorization", "Bearer secret-1",
	},
	{
		"Gemini on Vertex, key", agenttest.Gemini, geminiVertex + "GOOGLE_API_KEY=secret-1", "GOOGLE_VERTEX_BASE_URL",
		[]string{"aiplatform.googleapis.com"},
		"gemini-2.5-pro",
		"/v1beta1/publishers/google/models/gemini-2.5-pro:streamGenerateContent", "X-Goog-Api-Key", "secret-1",
	},
	{
		"Gemini on Vertex, token", agenttest.Gemini, geminiVertex + "CLOUDSDK_AUTH_ACCESS_TOKEN=secret-1",
		"GOOGLE_VERTEX_BASE_URL",
		[]string{"europe-west4-aiplatform.googleapis.com"},
		"gemini-2.5-pro",
		"/v1beta1/projects/acme/locations/europe-west4/publishers/google/models/gemini-2.5-pro:streamGenerateContent",
		"Authorization", "Bearer secret-1",
	},
}

func accessWith(c agenttest.Client, variables string) (driver.Access, error) {
	return clients[string(c)].Access(getenv(strings.Fields(variables)...), "")
}

func TestACloudGetsOnlyItsOwnTokenAndHosts(t *testing.T) {
	for _, test := range clouds {
		access, err := accessWith(test.client, test.variables+unrelated)
		if diff := cmp.Diff(test.hosts, attempt.Hosts(access)); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", test.name, err, diff)
		}
		screened := slices.Collect(maps.Values(access.Secrets))
		for name, value := range access.Env {
			if strings.Contains(value, "unrelated") || strings.Contains(value, "secret") != slices.Contains(screened, value) {
				t.Errorf("%s passes on %s=%s, and screens %v", test.name, name, value, screened)
			}
		}
	}
}

func TestRealClientsWorkThroughEachCloud(t *testing.T) {
	for _, test := range clouds {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, test.client, agenttest.Steps(agenttest.Say("done")))
			var err error
			if tr.Access, err = accessWith(test.client, test.standIn+"="+tr.model.URL+" "+test.variables); err != nil {
				t.Fatal(err)
			}
			tr.Model = test.model
			got, request := tr.run(t.Context(), t, transcript.Completed), tr.model.Last(t)
			if request.Path != test.path || !strings.HasPrefix(request.Header.Get(test.header), test.has) {
				t.Errorf("it asked for %s with %v", request.Path, request.Header)
			}
			if test.header == "Authorization" && request.Header.Get("X-Goog-Api-Key")+request.Header.Get("X-Api-Key") != "" {
				t.Errorf("it also offered the token as a key: %v", request.Header)
			}
			if !driver.Selects(test.model, got.Model) || got.Usage == nil ||
				test.client == agenttest.Claude && got.CostUSD == nil {
				t.Errorf("model %s, usage %v, cost %v", got.Model, got.Usage, got.CostUSD)
			}
		})
	}
}

func TestAnIncompleteCloudSaysWhatItLacks(t *testing.T) {
	for _, test := range []struct {
		client           agenttest.Client
		variables, lacks string
	}{
		{agenttest.Claude, bedrock, "needs AWS_BEARER_TOKEN_BEDROCK or AWS_SESSION_TOKEN"},
		{agenttest.Claude, "CLAUDE_CODE_USE_BEDROCK=True AWS_BEARER_TOKEN_BEDROCK=secret", "needs AWS_REGION"},
		{agenttest.Claude, claudeVertex + "CLOUD_ML_REGION=*.example/", "a plain name in CLOUD_ML_REGION"},
		{agenttest.Claude, bedrock + foundry, "both CLAUDE_CODE_USE_BEDROCK and CLAUDE_CODE_USE_FOUNDRY"},
		{agenttest.Codex, "AZURE_OPENAI_ENDPOINT=acme AZURE_OPENAI_API_KEY=secret", "needs an address"},
		{agenttest.Codex, azure, "needs AZURE_OPENAI_API_KEY or"},
		{agenttest.Gemini, geminiVertex, "needs GOOGLE_API_KEY or CLOUDSDK_AUTH_ACCESS_TOKEN"},
	} {
		if _, err := accessWith(test.client, test.variables+unrelated); err == nil ||
			!strings.Contains(err.Error(), test.lacks) {
			t.Errorf("%s: %v", test.variables, err)
		}
	}
}

func TestTheHintNamesEveryCloud(t *testing.T) {
	for _, test := range clouds {
		_, err := accessWith(test.client, "CLAUDE_CODE_USE_BEDROCK=0")
		for pair := range strings.FieldsSeq(test.variables) {
			name, _, _ := strings.Cut(pair, "=")
			if hint := exitcode.Describe(err).Hint; !strings.Contains(hint, name) && test.name != "Bedrock session" {
				t.Errorf("%s is missing from %q", name, hint)
			}
		}
	}
}

func TestAzureEndpointsAsThePortalShowsThem(t *testing.T) {
	for _, rest := range []string{"", "/", "/openai", "/openai/v1/", "/openai/responses?api-version=preview"} {
		access, err := accessWith(agenttest.Codex, "AZURE_OPENAI_API_KEY=k AZURE_OPENAI_ENDPOINT=https://a.example"+rest)
		if err != nil || !slices.Equal(access.BaseURLs, []string{"https://a.example/openai/v1"}) {
			t.Errorf("%q: %v, %v", rest, access.BaseURLs, err)
		}
	}
}
