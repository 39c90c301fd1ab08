package draft_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/task/draft"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

var cases = []struct {
	file, before, after, test string
	want                      []string
}{
	{
		file:   "p.go",
		before: "package p\nfunc Kept(a int) {}\nfunc Parse(s string) {}\ntype Game struct{}",
		after: `package p
func Kept(renamed int) { helper() }
func Parse(s string) (int, error) { return 0, nil }
func helper() {}
type Game struct { Score int; name string }
func (g *Game) Roll(pins ...int) {}
const ( Red Colour = iota; Green )
var ErrOver = errors.New("the secret")`,
		test: `package p
func TestX(t *testing.T) { Kept(1); Parse(""); g := Game{Score: 1}; g.Roll(); _, _ = Green, ErrOver
	for _, c := range []struct{ name string }{} { _ = c.name } } // no helper`,
		want: []string{
			"`func Parse(s string) (int, error)`", "`Score int` in `Game`", "`func (*Game) Roll(pins ...int)`",
			"`const Green Colour`", "`var ErrOver`",
		},
	},
	{
		file:   "p.py",
		before: "class Game:\n    def __init__(self):\n        pass\n",
		after: `LIMIT = 10
class Game:
    """def roll(): in a docstring"""
    def __init__(self, frames):
        def roll(local): pass
    @property
    def score(self) -> int:
        return 1
class Frame:
    def score(self, bonus):
        pass
async def play(
    game: Game,
    times=(1, 2),
):
    pass
`,
		test: "from p import LIMIT, Game, play\nGame(1).score; roll",
		want: []string{
			"`LIMIT`", "`def __init__(self, frames)` in `Game`", "`@property def score(self) -> int` in `Game`",
			"`async def play(game: Game, times=(1, 2))`",
		},
	},
	{
		file:   "p.js",
		before: "export class Game {\n  score() { throw new Error('}'); }\n}",
		after: `import { x } from './x';
export class Game {
  #rolls = [];
  constructor({ frames }) { this.frames = frames; }
  score() { if (x) { return 1; } }
  get over() { return true; } // }
}
export const double = (n) => n * 2;
export const TABLE = { secret: 1 };`,
		test: "new Game({}).score(); game.over; double(TABLE); if (x) {}",
		want: []string{
			"`constructor({ frames })` in `Game`", "`get over()` in `Game`", "`export const double = (n) => …`",
			"`export const TABLE`",
		},
	},
	{
		file:   "bare.js",
		before: "export const zero = 0\n",
		after: "import x from 'x'\nexport const zero = 0\nconst hidden = 1\nexport const one = () => hidden\nexport " +
			"function two(n) { return 2 }",
		test: "zero, hidden, one(), two(1)",
		want: []string{"`export const one = () => …`", "`export function two(n)`"},
	},
	{
		file:   "p.h",
		before: "#pragma once\nnamespace times {\n}",
		after: `#include <string>
namespace times {
enum class unit { hours, minutes };
class clock {
public:
    clock(int minutes) : total(minutes) {}
    static clock at(int hour, int minute = 0);
    int zone = 0;
    bool operator==(const clock& other) const;
private:
    void clean();
    int total;
};
}`,
		test: "times::clock::at(1); unit::hours; c.zone; clean; total",
		want: []string{
			"`enum class unit { hours, minutes }` in `times`", "`class clock` in `times`",
			"`clock(int minutes)` in `times::clock`",
			"`static clock at(int hour, int minute = 0)` in `times::clock`", "`int zone` in `times::clock`",
			"`bool operator==(const clock& other) const` in `times::clock`",
		},
	},
	{
		file:   "lib.rs",
		before: "pub struct Forth;\nimpl Forth { pub fn new() -> Forth { todo!() } }",
		after: "#[derive(Debug)]\npub struct Forth { stack: Vec<i32> }\nimpl<'a> Forth { pub fn new() -> Self { x " +
			"}\n pub fn eval(&mut self, s: &'a str) -> Result<(), Error> { y } }",
		test: "Forth::new().eval(\"1\")",
		want: []string{"`pub fn eval(&mut self, s: &'a str) -> Result<(), Error>` in `Forth`"},
	},
	{
		file:   "Game.java",
		before: "class Game { }",
		after: "class Game { private int helper(int a) { return a; }\n @Override\n public List<Integer> roll(int " +
			"pins) throws Over { return null; } }",
		test: "new Game().roll(1); helper",
		want: []string{"`public List<Integer> roll(int pins) throws Over` in `Game`"},
	},
}

func section(name, before, after, test string) string {
	file := func(text string) *workspace.File { return &workspace.File{Data: []byte(text)} }
	return draft.SignatureSection(workspace.Diff{{Path: name, Old: file(before), New: file(after)}},
		workspace.Diff{{Path: name, New: file(test)}})
}

func TestOnlyWhatIsNewAndUsedIsNamed(t *testing.T) {
	for _, c := range cases {
		var got []string
		for line := range strings.Lines(section(c.file, c.before, c.after, c.test)) {
			if item, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); ok {
				got = append(got, item)
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.file, diff)
		}
	}
}

func FuzzUnchangedCodeHasNothingNew(f *testing.F) {
	for _, c := range cases {
		f.Add(c.file, c.after)
	}
	f.Fuzz(func(t *testing.T, name, source string) {
		if got := section(name, source, source, source); got != "" {
			t.Errorf("%q gave %q", source, got)
		}
	})
}
