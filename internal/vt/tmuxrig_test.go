package vt

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	tmuxCols, tmuxRows = 120, 40
	tmuxPatience       = 30 * time.Second
	behindAlt          = "(behind the alternate screen)"
)

// tmuxState names what tmux reports of a pane. Older versions leave some empty.
var tmuxState = strings.Fields(`pane_width pane_height cursor_x cursor_y cursor_flag cursor_shape cursor_colour
	insert_flag keypad_cursor_flag keypad_flag origin_flag wrap_flag pane_key_mode bracket_paste_flag
	mouse_standard_flag mouse_button_flag mouse_all_flag mouse_sgr_flag mouse_utf8_flag
	alternate_on scroll_region_upper scroll_region_lower pane_tabs pane_title`)

// A tmuxServer is a private tmux that ends with the test.
type tmuxServer struct {
	t   *testing.T
	dir string
	// hidesErased says that a capture leaves out erased cells at the end of a row.
	hidesErased bool
}

func startTmux(t *testing.T) tmuxServer {
	dir, err := os.MkdirTemp("", "vt") // t.TempDir can be too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := tmuxServer{t: t, dir: dir}
	server := s.command("-D")
	if err := server.Start(); err != nil {
		t.Fatalf("this test needs tmux 3.3 or later: %v", err)
	}
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	s.await("the server", func() bool { return s.command("-N", "set", "-g", "status", "off").Run() == nil })
	// Most terminals do not move a screen to scrollback when it is erased.
	s.run("set", "-g", "scroll-on-clear", "off", ";", "set", "-g", "history-limit", "20000", ";", "set", "-g", "extended-keys", "on")
	t.Cleanup(s.endPanes)
	s.hidesErased = s.play([]byte("x\x1b[44m\x1b[K")).rows[0] == "x"
	return s
}

// endPanes has the server reap the panes' processes, which init may be slow to do.
func (s tmuxServer) endPanes() {
	pids := strings.Fields(s.run("list-panes", "-aF#{pane_pid}", ";", "kill-session", "-a", ";", "kill-session"))
	s.await("the panes to end", func() bool {
		s.run("list-sessions")
		return !slices.ContainsFunc(pids, func(field string) bool {
			pid, err := strconv.Atoi(field)
			return err != nil || syscall.Kill(pid, 0) == nil
		})
	})
}

func (s tmuxServer) command(args ...string) *exec.Cmd {
	cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(s.dir, "socket")}, args...)...)
	cmd.Env = []string{"HOME=" + s.dir, "PATH=" + os.Getenv("PATH"), "SHELL=/bin/sh", "LANG=C.UTF-8"}
	return cmd
}

func (s tmuxServer) run(args ...string) string {
	s.t.Helper()
	out, err := s.command(append([]string{"-N"}, args...)...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return string(out)
}

// await needs no pause, since each try is a round trip to tmux.
func (s tmuxServer) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(tmuxPatience); !done(); {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// A tmuxPane is what tmux made of some output.
type tmuxPane struct {
	id          string
	state, rows []string
}

var blanks = regexp.MustCompile("[ \t]+")

func equalPanes(t *testing.T, what string, got, want tmuxPane) {
	t.Helper()
	want.rows = slices.Clone(want.rows)
	for y := range min(len(got.rows), len(want.rows)) {
		// Later versions capture a tab as one, and do not tell its width.
		if strings.Contains(got.rows[y]+want.rows[y], "\t") {
			for _, row := range []*string{&got.rows[y], &want.rows[y]} {
				*row = strings.TrimRight(blanks.ReplaceAllString(*row, " "), " ")
			}
		}
	}
	equalLines(t, what, got.rows, want.rows)
	equalLines(t, what, got.state, want.state)
}

// play writes output to a new pane.
func (s tmuxServer) play(output []byte) tmuxPane {
	s.t.Helper()
	// The title starts as the host's name. OSC 7 marks the end, and draws nothing.
	file := filepath.Join(s.dir, "output")
	if err := os.WriteFile(file, bytes.Join([][]byte{[]byte("\x1b]2;\a"), output, []byte("\x1b]7;played\a")}, nil), 0o600); err != nil {
		s.t.Fatal(err)
	}
	id := strings.TrimSpace(s.run("new-session", "-dPF#{pane_id}", fmt.Sprint("-x", tmuxCols), fmt.Sprint("-y", tmuxRows),
		"sh", "-c", `stty raw -echo; cat "$0"; exec cat >/dev/null`, file))
	format := "#{pane_path}"
	for _, name := range tmuxState {
		format += fmt.Sprintf("|%[1]s=#{%[1]s}", name)
	}
	var state, captured string
	s.await("the pane", func() bool {
		state, captured, _ = strings.Cut(s.run("display", "-pt", id, format,
			";", "capture-pane", "-peNS-", "-t", id, ";", "display", "-p", behindAlt, ";", "capture-pane", "-peNaqt", id), "\n")
		return strings.HasPrefix(state, "played|")
	})
	state = strings.Replace(state, "pane_tabs=0,", "pane_tabs=", 1) // a stop there does nothing
	showing, behind, _ := strings.Cut(captured, behindAlt)
	return tmuxPane{id, strings.Split(state, "|"), append(s.styledRows(showing), s.styledRows(behind)...)}
}

var capturedItem = regexp.MustCompile("\x1b\\[([0-9;:]*)m|\x1b]8;[^;]*;([^\x1b]*)\x1b\\\\|[\x0e\x0f\n]|[^\x1b\x0e\x0f\n]+")

// styledRows spells out the style of each run of text in a capture, where a
// style carries over between rows and blanks may or may not be shown.
func (s tmuxServer) styledRows(captured string) (rows []string) {
	style, set := map[string]string{}, charset(0)
	row, shown := "", ""
	for _, item := range capturedItem.FindAllStringSubmatch(captured, -1) {
		switch text := item[0]; {
		case text == "\n":
			rows = append(rows, s.trimRow(row))
			row, shown = "", ""
		case text == "\x0e":
			set = lineDrawing
		case text == "\x0f":
			set = 0
		case strings.HasPrefix(text, "\x1b]"):
			style["link"] = item[2]
		case text[0] == esc:
			applyCapturedSGR(style, item[1])
		default:
			if now := strings.Join(strings.Fields(strings.Join(slices.Sorted(maps.Values(style)), " ")), " "); now != shown {
				row, shown = row+"«"+now+"»", now
			}
			row += strings.Map(func(r rune) rune {
				if r < del {
					return set.translate(byte(r))
				}
				return r
			}, text)
		}
	}
	return rows
}

var (
	plainEnd  = regexp.MustCompile(`(?:«»|(^[^«]*?|«»[^«]*?))[ \t]*$`)
	erasedEnd = regexp.MustCompile(`(?:«(?:(?:4[0-8]|10[0-7])[0-9;]*)?» *)+$`)
)

func (s tmuxServer) trimRow(row string) string {
	if s.hidesErased {
		row = erasedEnd.ReplaceAllString(row, "")
	}
	return plainEnd.ReplaceAllString(row, "$1")
}

var capturedColor = regexp.MustCompile(`^(?:(3|9)[0-9]|(4|10)[0-9]|(5)[89])(?:[;:]|$)`)

// applyCapturedSGR relies on tmux giving each colour a sequence of its own.
func applyCapturedSGR(style map[string]string, params string) {
	if match := capturedColor.FindStringSubmatch(params); match != nil {
		layer := fmt.Sprint(match[1] != "", match[2] != "")
		if style[layer] = params; params == "39" || params == "49" || params == "59" {
			delete(style, layer)
		}
		return
	}
	for attribute := range strings.SplitSeq(params, ";") {
		if style[attribute] = attribute; attribute == "0" {
			maps.DeleteFunc(style, func(key, _ string) bool { return key != "link" })
		}
	}
}
