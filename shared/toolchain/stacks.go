package toolchain

import (
	"path"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
)

func goStack(p Project) *Stack {
	packages, manifest := "./...", "go.mod"
	if !p.Has(manifest) {
		manifest = "go.work"
		if packages = workspacePackages(p); packages == "" {
			return nil
		}
	}
	stack := &Stack{
		Name: "Go", Install: "go mod download", Build: "go build " + packages, Test: "go test " + packages,
		Lint:  "go vet " + packages,
		Setup: []Action{{"actions/setup-go@v5", []string{"go-version-file: " + manifest}}},
	}
	if p.hasAny(".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json") {
		stack.Lint = strings.TrimSuffix("golangci-lint run "+packages, " ./...")
	}
	return stack
}

// workspacePackages returns a pattern for each module of go.work, since ./... matches none of them.
func workspacePackages(p Project) string {
	var patterns []string
	for line := range strings.Lines(p.Read("go.work")) {
		words := strings.Fields(strings.TrimPrefix(strings.TrimSpace(line), "use "))
		if len(words) > 0 && !strings.HasPrefix(words[0], "//") && p.Has(path.Join(words[0], "go.mod")) {
			patterns = append(patterns, "./"+path.Clean(words[0])+"/...")
		}
	}
	const mostToList = 6
	if len(patterns) > mostToList {
		return "work"
	}
	return strings.Join(patterns, " ")
}

func cargoStack(p Project) *Stack {
	var manifest struct {
		Package   struct{ Description any } // a string, or a table that defers to the workspace
		Workspace struct{ Members []string }
	}
	_ = tomlfile.Unmarshal([]byte(p.Read("Cargo.toml")), &manifest) // the commands hold for any manifest
	scope := ""
	if len(manifest.Workspace.Members) > 0 {
		scope = " --workspace"
	}
	description, _ := manifest.Package.Description.(string)
	return &Stack{
		Name: "Rust", Description: description, Manifest: "Cargo.toml",
		Install: "cargo fetch", Build: "cargo build" + scope, Test: "cargo test" + scope, Lint: "cargo clippy" + scope,
	}
}

var javaSetup = []Action{{"actions/setup-java@v4", []string{"distribution: temurin", `java-version: "21"`}}}

func mavenStack(p Project) *Stack {
	mvn := "mvn -B "
	if p.Has("mvnw") {
		mvn = "./mvnw -B "
	}
	stack := &Stack{Name: "Maven", Build: mvn + "package -DskipTests", Test: mvn + "test", Setup: javaSetup}
	pom := p.Read("pom.xml")
	if !strings.Contains(pom, "<modules>") { // modules cannot resolve each other before they are built
		stack.Install = mvn + "dependency:resolve"
	}
	switch {
	case strings.Contains(pom, "spotless-maven-plugin"):
		stack.Lint = mvn + "spotless:check"
	case strings.Contains(pom, "maven-checkstyle-plugin"):
		stack.Lint = mvn + "checkstyle:check"
	}
	return stack
}

func gradleStack(p Project) *Stack {
	gradle := "gradle "
	if p.Has("gradlew") {
		gradle = "./gradlew "
	}
	return &Stack{
		Name: "Gradle", Install: gradle + "dependencies", Build: gradle + "assemble", Test: gradle + "test",
		Lint:  gradle + "check -x test",
		Setup: javaSetup,
	}
}
