package lint

import (
	"net/url"
)

// SARIF is a log in version 2.1.0 of the format that code scanning reads.
type SARIF struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
}

type sarifResult struct {
	RuleID    string          `json:"ruleId"`
	Level     string          `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations"`
}

type sarifLocation struct {
	PhysicalLocation struct {
		ArtifactLocation struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// NewSARIF returns findings as a SARIF log from this version of agentrig.
func NewSARIF(version string, findings Findings) SARIF {
	var run sarifRun
	run.Tool.Driver.Name, run.Tool.Driver.Version = "agentrig", version
	for _, info := range Rules {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{info.Rule, sarifText{info.Summary}})
	}
	for _, f := range findings {
		var at sarifLocation
		at.PhysicalLocation.ArtifactLocation.URI = (&url.URL{Path: f.Path}).String()
		at.PhysicalLocation.Region.StartLine = f.Line
		run.Results = append(run.Results,
			sarifResult{f.Code, string(f.Severity), sarifText{f.Message + ". Fix: " + f.Hint + "."}, []sarifLocation{at}})
	}
	return SARIF{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}
