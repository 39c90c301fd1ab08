package shell

// program is what is known of a program or of one of its subcommands. Its lists are words with spaces between them.
type program struct {
	// valued flags take a value. Those in leading do so before the subcommand only.
	valued, leading string
	// synonyms has SHORT=LONG, or SHORT=LONG+LONG for a flag that stands for two.
	synonyms string
	// oneDash is set if -name is one flag, and the same as --name.
	oneDash bool

	operands role
	// script lists the flags that give the pattern or script, which is otherwise the first operand.
	script string
	// reads and writes list the flags whose value is a file.
	reads, writes string

	isSubcommand bool
}

// role is what a program does to the files that its operands name.
type role int

const (
	notFiles role = iota
	shows
	changes
	removes
	copies
	moves
)

var (
	reader = program{operands: shows}
	pager  = program{operands: shows, valued: "-n -c --lines --bytes"}
	grep   = program{
		operands: shows, script: "-e -f --regexp --file", reads: "-f --file --include",
		valued: "-e -f -m -A -B -C -d --regexp --file --include --exclude --exclude-dir --max-count --context",
	}
	awk       = program{operands: shows, script: "-f", valued: "-f -F -v -i"}
	jq        = program{operands: shows, script: "-f", valued: "-f -o -p --indent", synonyms: "-i=--in-place"}
	gitViewer = program{operands: shows, valued: "-n -S -G -L --grep --author --since --until --format"}
	npm       = program{
		valued:   "-w -C -F --prefix --workspace --filter --dir --cwd --registry --tag --access --loglevel",
		synonyms: "-g=--global -f=--force -D=--save-dev -y=--yes",
	}
	docker = program{
		leading:  "-H -c -l --host --context --config --log-level",
		synonyms: "-f=--force -a=--all",
	}
	terraform = program{oneDash: true, valued: "-var -var-file -target -out -state"}
)

// programs is keyed by a program's name, or by that and a subcommand.
var programs = map[string]program{
	"git": {leading: "-C -c --git-dir --work-tree --namespace --config-env"},
	"git push": {
		valued:   "-o --push-option --repo --receive-pack",
		synonyms: "-f=--force -d=--delete -n=--dry-run -u=--set-upstream",
	},
	"git commit": {
		valued:   "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer --template",
		synonyms: "-n=--no-verify -a=--all -m=--message -F=--file", reads: "--file",
	},
	"git merge":    {valued: "-m -F -s -X --message --strategy"},
	"git rebase":   {valued: "-x -s -X --exec --onto", synonyms: "-i=--interactive"},
	"git tag":      {valued: "-m -F -u --message", synonyms: "-d=--delete -f=--force"},
	"git stash":    {valued: "-m --message", synonyms: "-u=--include-untracked"},
	"git add":      {synonyms: "-A=--all -f=--force -u=--update"},
	"git branch":   {synonyms: "-D=--delete+--force -M=--move+--force -d=--delete -m=--move -f=--force"},
	"git clean":    {valued: "-e --exclude", synonyms: "-f=--force -n=--dry-run"},
	"git checkout": {valued: "-b -B --orphan", synonyms: "-f=--force"},
	"git switch":   {valued: "-c -C --create", synonyms: "-f=--force --discard-changes=--force"},
	"git worktree": {valued: "-b -B", synonyms: "-f=--force"},
	"git config":   {valued: "-f --file"},
	"git restore":  {operands: changes, valued: "-s --source", synonyms: "-S=--staged -W=--worktree"},
	"git rm":       {operands: removes, synonyms: "-f=--force"},
	"git mv":       {operands: moves, synonyms: "-f=--force"},
	"git log":      {valued: gitViewer.valued},
	"git show":     gitViewer, "git diff": gitViewer, "git blame": gitViewer, "git cat-file": gitViewer,
	"git grep": grep,

	"gh": {
		valued: "-R -X -H -f -F -b -t -q -B --repo --method --header --field --raw-field --body --body-file " +
			"--title --jq --json --search --base",
		synonyms: "-R=--repo -X=--method -y=--yes", reads: "--body-file",
	},
	"npm": npm, "pnpm": npm, "yarn": npm, "bun": npm,
	"docker": docker, "podman": docker,
	"docker compose": {valued: "-f -p --file --project-name --profile --env-file", synonyms: "-v=--volumes -d=--detach"},
	"docker-compose": {valued: "-f -p --file --project-name --profile --env-file", synonyms: "-v=--volumes -d=--detach"},
	"kubectl": {
		valued: "-n -f -l -o -c -s --namespace --context --cluster --kubeconfig --server --user --as --token " +
			"--filename --selector --output --container --request-timeout",
		synonyms: "-n=--namespace -A=--all-namespaces -f=--filename -l=--selector",
	},
	"terraform": terraform, "tofu": terraform,
	"go":   {oneDash: true, valued: "-C -run -o -tags -ldflags"},
	"find": {oneDash: true, valued: "-name -iname -path -type -regex"},
	"make": {valued: "-C -f -I --directory --file"},
	"curl": {
		valued: "-X -H -d -F -T -o -u -A -w -m --request --header --data --data-binary --data-raw --form " +
			"--upload-file --output",
		synonyms: "-X=--request -k=--insecure -d=--data", reads: "-T --upload-file", writes: "-o --output",
	},
	"wget":  {valued: "-O --output-document", writes: "-O --output-document"},
	"chmod": {synonyms: "-R=--recursive"}, "chown": {synonyms: "-R=--recursive"},

	"rm":    {operands: removes, synonyms: "-r=--recursive -R=--recursive -f=--force"},
	"rmdir": {operands: removes}, "unlink": {operands: removes}, "shred": {operands: removes, valued: "-n -s"},
	"tee": {operands: changes}, "touch": {operands: changes, valued: "-d -r -t"},
	"mkdir":    {operands: changes, valued: "-m"},
	"ln":       {operands: copies, valued: "-t --target-directory"},
	"truncate": {operands: changes, valued: "-s -r"},
	"cp": {
		operands: copies, valued: "-t --target-directory", synonyms: "-r=--recursive -R=--recursive -f=--force",
	},
	"mv":      {operands: moves, valued: "-t --target-directory", synonyms: "-f=--force"},
	"scp":     {operands: copies, valued: "-i -P -o -F"},
	"rsync":   {operands: copies, valued: "-e --exclude --include --filter --exclude-from"},
	"install": {operands: copies, valued: "-m -o -g -t"},

	"cat": reader, "tac": reader, "nl": reader, "less": reader, "more": reader, "bat": reader, "rev": reader,
	"strings": reader, "xxd": reader, "od": reader, "hexdump": reader, "base64": reader, "uniq": reader,
	"paste": reader, "comm": reader, "column": reader, "fold": reader, "source": reader, ".": reader,
	"head": pager, "tail": pager,
	"diff": {operands: shows, valued: "-x -I --exclude"},
	"cut":  {operands: shows, valued: "-d -f -c -b"},
	"sort": {operands: shows, valued: "-k -t -o", writes: "-o"},
	"tar":  {operands: shows, valued: "-f -C --file --exclude"},
	"grep": grep, "egrep": grep, "fgrep": grep,
	"rg": {
		operands: shows, script: "-e -f --regexp --file", reads: "-f --file -g --glob",
		valued: "-e -f -g -t -T -m -r -A -B -C --regexp --file --glob --type --replace --max-count --context",
	},
	"awk": awk, "gawk": awk, "jq": jq, "yq": jq,
	"sed": {
		operands: shows, script: "-e -f --expression --file", valued: "-e -f --expression --file",
		synonyms: "-i=--in-place",
	},
	"perl": {operands: shows, script: "-e -E", valued: "-e -E -I -M", synonyms: "-i=--in-place"},
}
