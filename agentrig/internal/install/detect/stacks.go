package detect

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
)

func goStack(r repo) *Stack {
	packages, manifest := "./...", "go.mod"
	if !r.Exists(manifest) {
		manifest = "go.work"
		if packages = workspacePackages(r); packages == "" {
			return nil
		}
	}
	stack := &Stack{
		Name: "Go", Install: "go mod download", Build: "go build " + packages, Test: "go test " + packages,
		Lint:  "go vet " + packages,
		Setup: []Action{{"actions/setup-go@v5", []string{"go-version-file: " + manifest}}},
	}
	if r.hasAny(".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json") {
		stack.Lint = strings.TrimSuffix("golangci-lint run "+packages, " ./...")
	}
	return stack
}

// workspacePackages returns a pattern for each module of go.work, since ./... matches none of them.
func workspacePackages(r repo) string {
	var patterns []string
	for line := range strings.Lines(r.text("go.work")) {
		words := strings.Fields(strings.TrimPrefix(strings.TrimSpace(line), "use "))
		if len(words) > 0 && !strings.HasPrefix(words[0], "//") && r.Exists(path.Join(words[0], "go.mod")) {
			patterns = append(patterns, "./"+path.Clean(words[0])+"/...")
		}
	}
	const mostToList = 6
	if len(patterns) > mostToList {
		return "work"
	}
	return strings.Join(patterns, " ")
}

func cargoStack(r repo) *Stack {
	if !r.Exists("Cargo.toml") {
		return nil
	}
	var manifest struct {
		Package   struct{ Description any } // a string, or a table that defers to the workspace
		Workspace struct{ Members []string }
	}
	_ = tomlfile.Unmarshal([]byte(r.text("Cargo.toml")), &manifest) // the commands hold for any manifest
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

func mavenStack(r repo) *Stack {
	if !r.Exists("pom.xml") {
		return nil
	}
	mvn := "mvn -B "
	if r.Exists("mvnw") {
		mvn = "./mvnw -B "
	}
	stack := &Stack{Name: "Maven", Build: mvn + "package -DskipTests", Test: mvn + "test", Setup: javaSetup}
	pom := r.text("pom.xml")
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

func gradleStack(r repo) *Stack {
	if !r.hasAny("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts") {
		return nil
	}
	gradle := "gradle "
	if r.Exists("gradlew") {
		gradle = "./gradlew "
	}
	return &Stack{
		Name: "Gradle", Install: gradle + "dependencies", Build: gradle + "assemble", Test: gradle + "test",
		Lint:  gradle + "check -x test",
		Setup: javaSetup,
	}
}

func nodeStack(r repo) *Stack {
	if !r.Exists("package.json") {
		return nil
	}
	var manifest struct {
		Description    string
		PackageManager string
		Scripts        map[string]string
	}
	_ = json.Unmarshal([]byte(r.text("package.json")), &manifest) // what could be read is used
	declared, _, _ := strings.Cut(manifest.PackageManager, "@")
	manager := nodeManager(r, declared)
	script := func(names ...string) string {
		for _, name := range names {
			if body := manifest.Scripts[name]; body != "" && !strings.Contains(body, "no test specified") {
				// "bun test" would start Bun's own runner and not the script.
				if manager == "bun" || manager == "npm" && name != "test" {
					return manager + " run " + name
				}
				return manager + " " + name
			}
		}
		return ""
	}
	stack := &Stack{
		Name: "Node.js", Description: manifest.Description, Manifest: "package.json",
		Install: manager + " install", Build: script("build", "compile"), Test: script("test", "test:unit"),
		Lint:  script("lint", "typecheck"),
		Setup: []Action{{"actions/setup-node@v4", []string{"node-version: lts/*"}}},
	}
	if r.Exists(".nvmrc") {
		stack.Setup[0].With = []string{"node-version-file: .nvmrc"}
	}
	switch {
	case manager == "npm" && r.hasAny("package-lock.json", "npm-shrinkwrap.json"):
		stack.Install = "npm ci"
	case manager == "bun":
		stack.Name, stack.Setup = "Bun", []Action{{Uses: "oven-sh/setup-bun@v2"}}
	case manager == "pnpm" && declared == "":
		stack.Setup = append(stack.Setup, Action{"pnpm/action-setup@v4", []string{"version: 10"}})
	case manager == "pnpm":
		stack.Setup = append(stack.Setup, Action{Uses: "pnpm/action-setup@v4"})
	}
	return stack
}

func nodeManager(r repo, declared string) string {
	locked := "npm"
	switch {
	case r.hasAny("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		locked = "pnpm"
	case r.Exists("yarn.lock"):
		locked = "yarn"
	case r.hasAny("bun.lock", "bun.lockb"):
		locked = "bun"
	}
	return cmp.Or(map[string]string{"npm": "npm", "pnpm": "pnpm", "yarn": "yarn", "bun": "bun"}[declared], locked)
}
