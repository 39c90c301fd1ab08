package driver

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
)

// The ways to a model through a company's cloud account, as hints name them.
const (
	viaBedrock = "for Bedrock, set CLAUDE_CODE_USE_BEDROCK=1, AWS_REGION, and AWS_BEARER_TOKEN_BEDROCK or the " +
		`temporary keys from "aws configure export-credentials --format env"`
	claudeViaVertex = "for Vertex, set CLAUDE_CODE_USE_VERTEX=1, ANTHROPIC_VERTEX_PROJECT_ID, CLOUD_ML_REGION, and " +
		googleToken + ` from "gcloud auth print-access-token"`
	viaFoundry = "for Foundry, set CLAUDE_CODE_USE_FOUNDRY=1, ANTHROPIC_FOUNDRY_RESOURCE, and " +
		"ANTHROPIC_FOUNDRY_API_KEY or ANTHROPIC_FOUNDRY_AUTH_TOKEN"
	viaAzure        = "for Azure OpenAI, set AZURE_OPENAI_ENDPOINT, and AZURE_OPENAI_API_KEY or AZURE_OPENAI_AD_TOKEN"
	geminiViaVertex = "for Vertex, set GOOGLE_GENAI_USE_VERTEXAI=true, and GOOGLE_API_KEY or else GOOGLE_CLOUD_PROJECT, " +
		"GOOGLE_CLOUD_LOCATION and " + googleToken + ` from "gcloud auth print-access-token"`
)

// googleToken is gcloud's own variable for an access token. Neither client reads it: they want a credentials file.
const googleToken = "CLOUDSDK_AUTH_ACCESS_TOKEN"

// A cloud serves a vendor's models under a company's own account.
type cloud struct {
	// choice is the client's variable that turns to it.
	choice string
	hint   string
	pick   func(p *picker)
}

var (
	claudeClouds = []cloud{
		{"CLAUDE_CODE_USE_BEDROCK", viaBedrock, (*picker).bedrock},
		{"CLAUDE_CODE_USE_VERTEX", claudeViaVertex, (*picker).claudeOnVertex},
		{"CLAUDE_CODE_USE_FOUNDRY", viaFoundry, (*picker).foundry},
	}
	geminiClouds = []cloud{{"GOOGLE_GENAI_USE_VERTEXAI", geminiViaVertex, (*picker).geminiOnVertex}}
)

// ways joins the hint for a vendor's own credential with those for the clouds.
func ways(vendor string, clouds []cloud) string {
	for _, c := range clouds {
		vendor += "; " + c.hint
	}
	return vendor
}

// cloudAccess reports whether the user has chosen one of the clouds, and if so returns the way there. A cloud that
// lacks something is an error even with the vendor's key at hand: the code must not go where the user did not send it.
func cloudAccess(a *agent.Agent, getenv func(string) string, vendor string, clouds []cloud) (Access, bool, error) {
	chosen := slices.DeleteFunc(slices.Clone(clouds), func(c cloud) bool {
		return !slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(getenv(c.choice))))
	})
	if len(chosen) == 0 {
		return Access{}, false, nil
	}
	c := chosen[0]
	if len(chosen) > 1 {
		return Access{}, true, ErrNoCredential.New("both %s and %s are set", c.choice, chosen[1].choice).
			WithHint("unset one of them")
	}
	p := pick(getenv)
	p.Env[c.choice] = "true"
	if c.pick(p); len(p.lacks) > 0 {
		others := slices.DeleteFunc(slices.Clone(clouds), func(other cloud) bool { return other.choice == c.choice })
		return Access{}, true, p.incomplete(a, c.choice, c.hint+"; or unset "+c.choice+", and "+ways(vendor, others))
	}
	return p.Access, true, nil
}

func (p *picker) incomplete(a *agent.Agent, choice, hint string) error {
	return ErrNoCredential.New("%s is set, so %s also needs %s", choice, a.ID, strings.Join(p.lacks, ", and ")).
		WithHint("%s", hint)
}

// token is credential for a cloud, which must have one.
func (p *picker) token(names ...string) {
	if p.credential(names...) == "" {
		p.lacks = append(p.lacks, strings.Join(names, " or "))
	}
}

// place returns a region, project or resource: the first of the variables that is set, which it passes on under
// the first name. It becomes part of an allowed address, so it may hold nothing that leads elsewhere.
func (p *picker) place(pattern string, names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, strings.TrimSpace(p.getenv(name)))
	}
	if value == "" {
		p.lacks = append(p.lacks, names[0])
	} else if !regexp.MustCompile(pattern).MatchString(value) {
		p.lacks = append(p.lacks, "a plain name in "+names[0])
	}
	p.Env[names[0]] = value
	return value
}

const (
	hostLabel = `^[A-Za-z0-9][A-Za-z0-9-]*$`
	projectID = `^[a-z0-9][a-z0-9.:-]*$` // an old one starts with a domain
)

// claudeModels passes on which of the cloud's models stand for "sonnet" and the like, for subagents too.
func (p *picker) claudeModels() {
	for _, tier := range claudeTiers {
		p.settings("ANTHROPIC_DEFAULT_" + tier + "_MODEL")
	}
}

func (p *picker) bedrock() {
	region := p.place(hostLabel, "AWS_REGION", "AWS_DEFAULT_REGION")
	// At the second, the client looks up the account's inference profiles.
	p.Hosts = []string{"bedrock-runtime." + region + ".amazonaws.com", "bedrock." + region + ".amazonaws.com"}
	p.baseURL("ANTHROPIC_BEDROCK_BASE_URL")
	p.claudeModels()
	p.Env["AWS_EC2_METADATA_DISABLED"] = "true" // or it might take the machine's own role
	// Keys without a session never expire, and are rarely meant for Bedrock alone.
	if p.getenv("AWS_BEARER_TOKEN_BEDROCK") == "" && p.getenv("AWS_SESSION_TOKEN") != "" {
		p.token("AWS_ACCESS_KEY_ID")
		p.token("AWS_SECRET_ACCESS_KEY")
	}
	p.token("AWS_BEARER_TOKEN_BEDROCK", "AWS_SESSION_TOKEN")
}

func vertexHost(location string) string {
	switch location {
	case "global":
		return "aiplatform.googleapis.com"
	case "us", "eu":
		return "aiplatform." + location + ".rep.googleapis.com"
	default:
		return location + "-aiplatform.googleapis.com"
	}
}

// noGoogleMetadata keeps Google's library from asking for the machine's own service account.
func (p *picker) noGoogleMetadata() { p.Env["METADATA_SERVER_DETECTION"] = "none" }

func (p *picker) claudeOnVertex() {
	p.place(projectID, "ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT")
	p.Hosts = []string{vertexHost(p.place(hostLabel, "CLOUD_ML_REGION"))}
	p.baseURL("ANTHROPIC_VERTEX_BASE_URL")
	p.claudeModels()
	p.noGoogleMetadata()
	p.token(googleToken)
	p.rename(googleToken, "ANTHROPIC_AUTH_TOKEN")
	p.Env["CLAUDE_CODE_SKIP_VERTEX_AUTH"] = "1"
}

func (p *picker) foundry() {
	if !p.baseURL("ANTHROPIC_FOUNDRY_BASE_URL") {
		p.Hosts = []string{p.place(hostLabel, "ANTHROPIC_FOUNDRY_RESOURCE") + ".services.ai.azure.com"}
	}
	p.claudeModels()
	p.token("ANTHROPIC_FOUNDRY_AUTH_TOKEN", "ANTHROPIC_FOUNDRY_API_KEY")
	p.deployments = true
}

func (p *picker) geminiOnVertex() {
	p.baseURL("GOOGLE_VERTEX_BASE_URL")
	p.noGoogleMetadata()
	p.token("GOOGLE_API_KEY", googleToken)
	if p.Env[googleToken] == "" {
		// A key belongs to one project, and the client heeds no location with it but these two.
		location := "global"
		if named := p.getenv("GOOGLE_CLOUD_LOCATION"); named == "us" || named == "eu" {
			location, p.Env["GOOGLE_CLOUD_LOCATION"] = named, named
		}
		p.Hosts = []string{vertexHost(location)}
		return
	}
	project := p.place(projectID, "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID")
	location := p.place(hostLabel, "GOOGLE_CLOUD_LOCATION")
	p.Hosts = []string{vertexHost(location)}
	// The client takes a token only in the place of a key. It then leaves the project out of the address, and
	// repeats the token in the header for keys, unless it is given both.
	p.rename(googleToken, "GOOGLE_API_KEY")
	p.Env["GEMINI_API_KEY_AUTH_MECHANISM"], p.Env["GEMINI_CLI_CUSTOM_HEADERS"] = "bearer", "x-goog-api-key:"
	p.Env["GOOGLE_VERTEX_BASE_URL"] = cmp.Or(p.Env["GOOGLE_VERTEX_BASE_URL"], "https://"+p.Hosts[0])
	p.Env["GOOGLE_GENAI_API_VERSION"] = "v1beta1/projects/" + project + "/locations/" + location
}

const azureEndpoint = "AZURE_OPENAI_ENDPOINT"

// azure picks the way to an Azure OpenAI resource, whose v1 API takes a key and an Entra ID token alike.
func (p *picker) azure() {
	// The portal also shows addresses that go on to a deployment and a version.
	endpoint, err := url.Parse(strings.TrimSpace(p.getenv(azureEndpoint)))
	if err != nil || endpoint.Host == "" || !strings.HasPrefix(endpoint.Scheme, "http") {
		p.lacks = append(p.lacks, "an address in it, such as https://NAME.openai.azure.com")
	} else {
		root, _, _ := strings.Cut(strings.TrimSuffix(endpoint.Path, "/")+"/", "/openai/")
		base := endpoint.Scheme + "://" + endpoint.Host + strings.TrimSuffix(root, "/") + "/openai/v1"
		p.Env[azureEndpoint], p.BaseURLs = base, []string{base}
	}
	p.token("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN")
	p.rename("AZURE_OPENAI_AD_TOKEN", "AZURE_OPENAI_API_KEY")
	p.deployments = true
}

// IsDeployment reports whether name is one that a company gave to a model in its cloud account, and so says
// nothing of which model that is.
func (a Access) IsDeployment(name string) bool {
	if strings.Contains(name, ":application-inference-profile/") {
		return true
	}
	bare := bareName(name)
	return a.deployments && !slices.Contains(claudeAliases, bare) &&
		!regexp.MustCompile(`^(claude-[a-z]+(-\d+)+|gpt-\d[\d.]*(-[a-z]+)?)$`).MatchString(bare)
}
