package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestARunThroughACloudIsPricedAndKeepsNoToken(t *testing.T) {
	t.Parallel()
	const token = "plain words that no pattern finds"
	for _, test := range []struct{ model, variables, server, credential string }{
		{
			"arn:aws:bedrock:eu-west-1:111122223333:application-inference-profile/a1b2c3",
			"CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=eu-west-1", "ANTHROPIC_BEDROCK_BASE_URL", "AWS_BEARER_TOKEN_BEDROCK",
		},
		{
			"claude-haiku-4-5@20251001", "CLAUDE_CODE_USE_VERTEX=1 ANTHROPIC_VERTEX_PROJECT_ID=acme CLOUD_ML_REGION=global",
			"ANTHROPIC_VERTEX_BASE_URL", "CLOUDSDK_AUTH_ACCESS_TOKEN",
		},
		{"team-small", "CLAUDE_CODE_USE_FOUNDRY=1", "ANTHROPIC_FOUNDRY_BASE_URL", "ANTHROPIC_FOUNDRY_API_KEY"},
	} {
		t.Run(test.credential, func(t *testing.T) {
			t.Parallel()
			agenttest.Claude.Require(t)
			const served = "claude-haiku-4-5-20251001"
			b, model := meteredBench(t, agenttest.Steps(
				agenttest.Step{Shell: "echo solved >answer; env | tee variables", Model: served},
				agenttest.Step{Say: "It is " + token, Model: served}))
			b.env = append(b.env, test.server+"="+model.URL, test.credential+"="+token)
			b.env = append(b.env, strings.Fields(test.variables)...)
			var run record.Run
			b.json(&run, 0, "run", "single", "a", "-a", "claude-code", "--model", test.model, "--store")
			if seen := run.Observations; seen.ModelFallback != "" || seen.Cost.USD == nil || len(run.RefusedHosts) > 0 {
				t.Errorf("%+v, refused %v", seen, run.RefusedHosts)
			}
			if last := model.Last(t); last.Count(agenttest.Key) > 0 || last.Count(test.server) == 0 {
				t.Error("the agent's shell has the vendor's key, or lacks the cloud's variables")
			}
			must.OK(t, filepath.WalkDir(filepath.Join(b.dir, "data"), func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type().IsRegular() && strings.Contains(string(must.Value(os.ReadFile(path))), token) {
					t.Errorf("%s holds the token", path)
				}
				return err
			}))
		})
	}
}
