package curtain

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clipperhouse/displaywidth"
	"pgregory.net/rapid"

	"miao/internal/keys"
	"miao/internal/vt"
	"miao/internal/wire"
)

var start = time.Unix(1_800_000_000, 0)

func scene(status wire.Status) Scene {
	row := wire.Row{ID: "k3f9a2", Name: "fix-login", Status: status, StatusSince: start.Add(-65 * time.Second), Model: "opus", ContextTokens: 12100}
	return Scene{Row: row, Size: wire.Size{Cols: 40, Rows: 14}, Now: start}
}

func curtain(t *testing.T, change func(*Settings)) *Curtain {
	t.Helper()
	s := Settings{Enabled: true, Cover: states, Theme: Animated, FPS: 2}
	change(&s)
	c, warnings := New(s)
	if len(warnings) > 0 {
		t.Fatal(warnings)
	}
	return c
}

func plainly(*Settings) {}

// terminal shows drawings as a window would, through the filter.
func terminal(size wire.Size, drawings ...[]byte) *vt.Model {
	model := vt.New(size.Cols, size.Rows, 100)
	model.Write([]byte(strings.Repeat("x", size.Cols*size.Rows)))
	model.Write(vt.NewFilter().Append(nil, slices.Concat(drawings...)))
	return model
}

func shown(card Card) string {
	return regexp.MustCompile(`(?m) +$`).ReplaceAllString(strings.Join(terminal(card.size, card.Draw(Card{})).Lines(false), "\n"), "")
}

func framesFile(t *testing.T, text string) string {
	file := filepath.Join(t.TempDir(), "frames.txt")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestCard(t *testing.T) {
	s := scene(wire.StatusWorking)
	s.Row.Subagents = 2
	got := shown(curtain(t, func(s *Settings) { s.ShowModel, s.ShowContext = true, true }).Render(s))
	want := `
                  \|/
              ╭─────────╮
              │  ° u °  │
              │  ~~~~~  │_/
              ╰─uu───uu─╯

              WORKING 1:05
               fix-login
              2 subagents
           opus · 12k tokens

          [p] pause   [t] pet
`
	if got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestWords(t *testing.T) {
	for want, change := range map[string]func(*wire.Row){
		"WORKING 1:05 fix-login [p]":                  func(*wire.Row) {},
		"WORKING 2:00:07 fix-login 1 subagent":        func(r *wire.Row) { r.StatusSince, r.Subagents = start.Add(-7207*time.Second), 1 },
		"WORKING 0:00 fix-login offline":              func(r *wire.Row) { r.StatusSince, r.Offline = start.Add(time.Hour), true },
		"WORKING fix-login":                           func(r *wire.Row) { r.StatusSince = time.Time{} },
		"DONE fix-login [p]":                          func(r *wire.Row) { r.Status = wire.StatusDone },
		"DONE fix-login background tasks are running": func(r *wire.Row) { r.Status = wire.StatusTask },
		"NEEDS YOU fix-login error":                   func(r *wire.Row) { r.Status = wire.StatusError },
		"NEEDS YOU 猫 �[2J Bash: a �]0;b�": func(r *wire.Row) {
			r.Status, r.Name, r.Request = wire.StatusApproval, "猫\n\x1b[2J", wire.Question{Tool: "Bash", Summary: "a\r\x1b]0;b\a"}
		},
	} {
		s := scene(wire.StatusWorking)
		change(&s.Row)
		if got := strings.Join(strings.Fields(shown(curtain(t, plainly).Render(s))), " "); !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func TestCovers(t *testing.T) {
	for want, change := range map[string]func(*Settings){
		"[approval decision review error lost done starting working compacting task]": plainly,
		"[done task]": func(s *Settings) { s.Cover = []State{Done} },
		"[]":          func(s *Settings) { s.Enabled = false },
	} {
		c := curtain(t, change)
		covered := slices.DeleteFunc(slices.Clone(wire.Statuses), func(s wire.Status) bool { return !c.Covers(wire.Row{Status: s}) })
		if got := fmt.Sprint(covered); got != want {
			t.Errorf("covered %s, want %s", got, want)
		}
	}
}

func TestThemes(t *testing.T) {
	for _, c := range []struct {
		theme            Theme
		fps              int
		noColor, painted bool
		next             time.Duration
	}{
		{theme: Solid, fps: 4, painted: true},
		{theme: Transparent, fps: 4},
		{theme: Animated, fps: 4, painted: true, next: 250 * time.Millisecond},
		{theme: Animated, painted: true},
		{theme: Solid, noColor: true},
	} {
		curtain, s := curtain(t, func(s *Settings) { s.Theme, s.FPS = c.theme, c.fps }), scene(wire.StatusApproval)
		s.NoColor = c.noColor
		first := curtain.Render(s)
		drawing := string(first.Draw(Card{}))
		s.Now = s.Now.Add(250 * time.Millisecond)
		moved := len(curtain.Render(s).Draw(first)) > 0
		colored := regexp.MustCompile(`[\[;][34]\d[\d;]*m`).MatchString(drawing)
		if first.Next != c.next || moved != (c.next > 0) || strings.Contains(drawing, "48;5;") != c.painted || colored == c.noColor {
			t.Errorf("%+v: next in %v, moved %v, drew %q", c, first.Next, moved, drawing)
		}
	}
}

func TestClockRedrawsOneRowEachSecond(t *testing.T) {
	c, s := curtain(t, func(s *Settings) { s.Theme = Solid }), scene(wire.StatusWorking)
	s.Now = s.Now.Add(300 * time.Millisecond)
	first := c.Render(s)
	s.Now = s.Now.Add(first.Next)
	if drawing := string(c.Render(s).Draw(first)); first.Next != 700*time.Millisecond || strings.Count(drawing, "2K") != 1 || !strings.Contains(drawing, "1:06") {
		t.Errorf("after %v, drew %q", first.Next, drawing)
	}
}

func TestCreatures(t *testing.T) {
	kinds := map[creature]bool{}
	for i := range 100 {
		kinds[creatureOf(fmt.Sprint("session-", i))] = true
	}
	if len(kinds) < 95 {
		t.Errorf("100 names have %d creatures", len(kinds))
	}
	c, s := curtain(t, func(s *Settings) { s.Theme = Solid }), scene(wire.StatusDone)
	s.Petted = s.Now
	petted := c.Render(s)
	s.Now = s.Now.Add(petted.Next)
	if after := c.Render(s); !strings.Contains(shown(petted), "♥") || strings.Contains(shown(after), "♥") || after.Next != 0 {
		t.Errorf("petted:\n%s\nand afterwards:\n%s", shown(petted), shown(after))
	}
}

func TestOwnFrames(t *testing.T) {
	file := framesFile(t, "\ufeff<one>\r\n--- o ---\r\n---\r\n\x1b[31m<two>\x1b]0;x\a\r\n--- Done\r\n<rest>\r\n")
	c := curtain(t, func(s *Settings) {
		s.Theme, s.Rules = Solid, []Rule{{Match: "ci-*", Theme: Transparent}, {Match: "*[0-9]", Frames: file}}
	})
	for _, test := range []struct {
		name   string
		status wire.Status
		beats  time.Duration
		want   string
	}{
		{"fix/a-1", wire.StatusWorking, 0, "<one> --- o --- WORKING"},
		{"fix/a-1", wire.StatusWorking, 1, "<two> WORKING"},
		{"fix/a-1", wire.StatusWorking, 2, "<one>"},
		{"fix/a-1", wire.StatusDone, 1, "<rest> DONE"},
		{"ci-1", wire.StatusDone, 0, "╭"},
		{"other", wire.StatusDone, 0, "╭"},
	} {
		s := scene(test.status)
		s.Row.Name, s.Now = test.name, start.Add(test.beats*time.Second/2)
		card := c.Render(s)
		if got := strings.Join(strings.Fields(shown(card)), " "); !strings.Contains(got, test.want) || (card.backdrop == "") != (test.name == "ci-1") {
			t.Errorf("%+v: got %q on %q", test, got, card.backdrop)
		}
	}
}

func TestMistakesCostOneSetting(t *testing.T) {
	c, warnings := New(Settings{Enabled: true, Cover: []State{"idle", Done}, Theme: "neon", FPS: 2, Rules: []Rule{
		{Match: "["}, {Match: "*", Theme: "pink", Frames: "/nowhere"}, {Frames: t.TempDir()}, {Frames: framesFile(t, "\n---\n")},
		{Frames: framesFile(t, "a\n--- dnoe\nb")}, {Frames: framesFile(t, strings.Repeat("a", maxFramesFile+1))},
	}})
	want := []string{`"neon"`, `"idle"`, `"[" is not a glob`, `"pink"`, `"/nowhere": no such file`, "must be a file", "no picture", `line 2: "dnoe"`, "1024 KB"}
	if !slices.EqualFunc(warnings, want, strings.Contains) {
		t.Errorf("warned:\n%s", strings.Join(warnings, "\n"))
	}
	s := scene(wire.StatusDone)
	if card := c.Render(s); !c.Covers(s.Row) || c.Covers(scene(wire.StatusIdle).Row) || !strings.Contains(shown(card), "╭") || card.Next != time.Second/2 {
		t.Errorf("next in %v, on:\n%s", card.Next, shown(card))
	}
}

func TestInput(t *testing.T) {
	card := curtain(t, plainly).Render(scene(wire.StatusWorking))
	mouse := func(button int, on string, offset int, final string) string {
		for y, text := range strings.Split(shown(card), "\n") {
			if before, _, found := strings.Cut(text, on); found {
				return fmt.Sprintf("\x1b[<%d;%d;%d%s", button, displaywidth.String(before)+1+offset, y+1, final)
			}
		}
		t.Fatalf("no %q", on)
		return ""
	}
	for input, want := range map[string]Action{
		"p": Pause, "t": Pet, "x": Reveal, "pt": Reveal, "\r": Reveal, "\x16": Reveal, "\x1b[200~p": Reveal, "\x1b[I": Reveal, "\x1b[O": Ignore,
		mouse(0, "[p]", 0, "M"): Pause, mouse(0, "[p]", 8, "M"): Pause, mouse(0, "[p]", 9, "M"): Reveal, mouse(0, "[p]", -1, "M"): Reveal,
		mouse(0, "[t]", 0, "M"): Pet, mouse(0, "╭", 3, "M"): Pet, mouse(0, "WORKING", 0, "M"): Reveal, "\x1b[<0;1;999M": Reveal,
		mouse(0, "[p]", 0, "m"): Ignore, mouse(35, "[p]", 0, "M"): Ignore, mouse(64, "[p]", 0, "M"): Reveal,
	} {
		scanner := keys.Scanner{Detach: keys.DefaultDetach}
		scanner.Feed([]byte(input))
		if token, _ := scanner.Next(); card.React(token) != want {
			t.Errorf("%q: got %d, want %d", input, card.React(token), want)
		}
	}
}

func TestAnyCardFitsAndReplacesAnyOther(t *testing.T) {
	c := curtain(t, func(s *Settings) { s.Rules = []Rule{{Match: "*a*", Theme: Transparent}} })
	rapid.Check(t, func(t *rapid.T) {
		size := wire.Size{Cols: rapid.IntRange(2, 60).Draw(t, "cols"), Rows: rapid.IntRange(1, 20).Draw(t, "rows")}
		render := func() Card {
			s := scene(rapid.SampledFrom(wire.Statuses).Draw(t, "status"))
			s.Size, s.Row.Name = size, rapid.StringOf(rapid.RuneFrom([]rune("a 猫🙈\x1b[\n\u0301"))).Draw(t, "name")
			s.Now = start.Add(time.Duration(rapid.Int64Range(0, 1e10).Draw(t, "time")))
			return c.Render(s)
		}
		first, second := render(), render()
		stepped, direct := terminal(size, first.Draw(Card{}), second.Draw(first)), terminal(size, second.Draw(Card{}))
		if !slices.Equal(stepped.Lines(true), direct.Lines(true)) || stepped.Top() != 0 || strings.Contains(shown(second), "xx") {
			t.Fatalf("scrolled by %d, and shows %q for %q", stepped.Top(), stepped.Lines(true), direct.Lines(true))
		}
		if slices.ContainsFunc(second.lines, func(l line) bool { return l.width() > size.Cols }) {
			t.Fatalf("too wide: %+v", second.lines)
		}
	})
}
