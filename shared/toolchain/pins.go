package toolchain

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Pin is the version of a program that a project asks for.
type Pin struct {
	Program string
	// Version may leave out its later numbers. With OrLater it is the least that will do.
	Version string
	OrLater bool
	// File says so, and is a path from the top.
	File string
	// Package, if set, is the makers' npm package that holds a fitting version.
	Package string
	// Hash, if set, is what that package must have, as Corepack writes it: an algorithm, a dot and hex digits.
	Hash string
}

func (pin Pin) String() string {
	if pin.OrLater {
		return pin.Program + " " + pin.Version + " or later"
	}
	return pin.Program + " " + pin.Version
}

// Accepts reports whether a version of the program is one that the project asks for.
func (pin Pin) Accepts(version string) bool {
	if pin.OrLater {
		return version != "" && CompareVersions(version, pin.Version) >= 0
	}
	return strings.HasPrefix(version+".", pin.Version+".")
}

// CompareVersions orders versions by their numbers.
func CompareVersions(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(a, b string) int {
		x, _ := strconv.Atoi(a)
		y, _ := strconv.Atoi(b)
		return cmp.Compare(x, y)
	})
}

var versionNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(\.\d+)*`) })

// VersionIn returns the first version in a text, such as what a program says of itself.
func VersionIn(text string) string { return versionNumber().FindString(text) }

// versionFiles are where a version is written. Group 1 of a pattern finds it. Of two in one folder, the first counts.
var versionFiles = []struct {
	program, file, pattern string
	orLater                bool
}{
	{"node", ".nvmrc", `^\s*v?(\d[\d.]*)`, false},
	{"node", ".node-version", `^\s*v?(\d[\d.]*)`, false},
	{"node", ".tool-versions", `(?m)^node(?:js)?\s+(\d[\d.]*)`, false},
	{"node", "mise.toml", `(?m)^node\s*=\s*["'](\d[\d.]*)`, false},
	{"node", "package.json", `"volta"\s*:\s*\{[^}]*"node"\s*:\s*"(\d[\d.]*)`, false},
	{"python3", ".python-version", `(?m)^(\d[\d.]*)`, false},
	{"python3", ".tool-versions", `(?m)^python\s+(\d[\d.]*)`, false},
	{"python3", "mise.toml", `(?m)^python\s*=\s*["'](\d[\d.]*)`, false},
	{"cargo", "rust-toolchain.toml", `(?m)^channel\s*=\s*["'](\d[\d.]*)`, false},
	{"cargo", "rust-toolchain", `(?m)^(?:channel\s*=\s*["'])?(\d[\d.]*)`, false},
	{"java", ".java-version", `^\D*(?:1\.)?(\d+)`, false},
	{"java", ".sdkmanrc", `(?m)^java=(\d+)`, false},
	{"java", ".tool-versions", `(?m)^java\s+\D*(\d+)`, false},
	{"go", ".tool-versions", `(?m)^go(?:lang)?\s+(\d[\d.]*)`, false},
	{"go", "go.mod", `(?m)^toolchain\s+go(\d[\d.]*)`, true},

	{"node", "package.json", `"engines"\s*:\s*\{[^}]*"node"\s*:\s*">=\s*v?(\d[\d.]*)`, true},
	{"python3", "pyproject.toml", `(?m)^requires-python\s*=\s*["']>=\s*(\d[\d.]*)`, true},
	{"go", "go.work", `(?m)^go\s+(\d[\d.]*)`, true},
	{"go", "go.mod", `(?m)^go\s+(\d[\d.]*)`, true},
}

// PinOf returns the version of a program that holds in dir. An exact one, however far up, goes before a least one.
func (p Project) PinOf(program, dir string) (pin Pin, found bool) {
	if slices.Contains([]string{"pnpm", "yarn", "bun"}, program) {
		return p.managerPin(program, p.nodeRoot(dir))
	}
	for above := range upward(dir) {
		for _, f := range versionFiles {
			if f.program != program || found && f.orLater || !p.In(above).Has(f.file) {
				continue
			}
			if match := regexp.MustCompile(f.pattern).FindStringSubmatch(p.In(above).text(f.file)); match != nil {
				pin = Pin{Program: program, Version: VersionIn(match[1]), OrLater: f.orLater, File: path.Join(above, f.file)}
				if found = true; !pin.OrLater {
					return pin, true
				}
			}
		}
	}
	return pin, found
}

// managerPin goes by packageManager, then by .tool-versions, or else by the format of the lock file.
func (p Project) managerPin(manager, root string) (Pin, bool) {
	top := p.In(root)
	if top.nodeManager() != manager {
		return Pin{}, false
	}
	pin := Pin{Program: manager, File: path.Join(root, "package.json")}
	_, declared, _ := strings.Cut(top.NodePackage().PackageManager, manager+"@")
	_, pin.Hash, _ = strings.Cut(declared, "+")
	listed := regexp.MustCompile(`(?m)^` + manager + `\s+\d.*`).FindString(top.text(".tool-versions"))
	if declared == "" && listed != "" {
		declared, pin.File = listed, path.Join(root, ".tool-versions")
	}
	fetched := ""
	switch pin.Version = VersionIn(declared); {
	case pin.Version != "":
	case manager == "bun":
		pin.Version = "1"
	case manager == "yarn" && top.hasModernYarn() && !strings.Contains(top.text(".yarnrc.yml"), "yarnPath"):
		pin.Version = "4"
	case manager == "yarn": // Yarn 1 also starts the release that yarnPath names.
		pin.Version = "1"
	default:
		lock := top.text("pnpm-lock.yaml")
		_, format, _ := strings.Cut(lock, "lockfileVersion:")
		pin.Version = map[string]string{"5.3": "6", "5.4": "7", "6.0": "8", "6.1": "8"}[VersionIn(format)]
		// pnpm 11 kept the format's number, but gives a patch only its hash, which earlier ones refuse.
		if regexp.MustCompile(`(?m)^patchedDependencies:\s+\S.*: \w{32}`).MatchString(lock) {
			pin.Version, pin.OrLater, fetched = "11", true, "11"
		} else if pin.Version == "" {
			pin.Version, pin.OrLater, fetched = "9", true, "10"
		}
	}
	if pin.Package = manager; manager == "yarn" && CompareVersions(pin.Version, "2") >= 0 {
		pin.Package = "@yarnpkg/cli-dist"
	}
	pin.Package += "@" + cmp.Or(fetched, pin.Version)
	return pin, true
}
