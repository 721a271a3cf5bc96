//go:build linux

package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"miao/internal/rig"
)

// tmux is the terminal here. It rewraps, and takes rows back from its scrollback when it grows.
func TestResizingShowsEachLineOnce(t *testing.T) {
	l := laptop(t)
	const format = "line %03d is long enough to wrap in a narrow window"
	want := numbered(format, 1, 200)
	rig.WriteFile(t, l.Path("lines"), strings.Join(want, "\n")+"\n")
	id := l.Script("local", `cat lines; while read -r _; do stty size; done`)
	l.AwaitScreen(id, "line 200")
	x := l.Tmux(80, 20, l.Miao, "attach", id)
	x.Await("line 200")
	for _, size := range [][2]int{{80, 35}, {80, 12}, {30, 12}, {100, 40}, {100, 41}} {
		x.Do("resize-window", "-x", strconv.Itoa(size[0]), "-y", strconv.Itoa(size[1]))
		rig.Until(t, "the resize", func() bool {
			return strings.HasPrefix(l.Do("peek", id, "--json"), fmt.Sprintf(`{"cols":%d,"rows":%d,`, size[0], size[1]))
		})
		x.Do("send-keys", "Enter")
		want = append(want, fmt.Sprint(size[1], size[0]))
		x.Await(want[len(want)-1])
		var got []string
		for line := range strings.Lines(x.Do("capture-pane", "-p", "-J", "-S", "-")) {
			got = append(got, strings.TrimSpace(line))
		}
		sameLines(t, slices.DeleteFunc(got, func(line string) bool { return line == "" }), want)
	}
}

func TestVimLooksTheSameAfterAReattach(t *testing.T) {
	l := laptop(t)
	rig.WriteFile(t, l.Path("main.c"), "#include <stdio.h>\n/* 漢字 */\n"+strings.Repeat("int answer = 42;\n", 100))
	vim := args("vim", "-u", "NONE", "-i", "NONE", "-n", "-N", "-c", "syntax on | set number mouse=a ttymouse=sgr", "main.c")
	l.Env = l.Env.With("TERM", "screen-256color")
	direct := l.Tmux(120, 40, append(args("env", "TERM=screen-256color"), vim...)...)
	id := l.Do(append(args("run", "--"), vim...)...)
	direct.Await("漢字")
	l.AwaitScreen(id, "漢字")
	const keys = ":vsplit\r60Gcwlong"
	direct.Do("send-keys", "-l", keys)
	l.Do("send", id, keys, "--no-enter")
	direct.Await("long answer")
	l.AwaitScreen(id, "long answer")

	later := l.Tmux(120, 40, l.Miao, "attach", id)
	look := func(x *rig.Tmux) string {
		return x.Do("display", "-p", "#{cursor_x} #{cursor_y} #{alternate_on} #{mouse_button_flag} #{mouse_sgr_flag} #{keypad_flag} #{keypad_cursor_flag}") +
			"\n" + x.Do("capture-pane", "-p", "-e")
	}
	rig.Await(t, func() bool { return look(later) == look(direct) }, func() string { return fmt.Sprintf("%q\nto be\n%q", look(later), look(direct)) })
}
