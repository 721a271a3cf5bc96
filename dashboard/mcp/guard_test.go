package mcp

import (
	"strings"
	"testing"
	"unicode/utf8"

	"miao/internal/wire"
)

func TestOnlyWholePromptsPassWithoutApproval(t *testing.T) {
	claude, server := wire.Row{Agent: "claude"}, wire.Row{Command: "node server.js"}
	idle, signalled := wire.Explanation{Status: wire.StatusIdle}, wire.Explanation{Status: wire.StatusIdle, DecidedBy: "signal"}
	for _, c := range []struct {
		row           wire.Row
		now           wire.Explanation
		text, refusal string
	}{
		{claude, idle, "-fix \"$it\"!\r\n\t// now", ""},
		{server, wire.Explanation{Status: wire.StatusWorking, DecidedBy: "output"}, "rs", ""},
		{claude, wire.Explanation{Status: wire.StatusWorking, DecidedBy: "output"}, "1", "use wait"},
		{claude, signalled, "1", "you signalled"},
		{claude, idle, "\x1b[Z", "control key"},
		{claude, idle, "go\r1", "control key"},
		{claude, idle, "x\x7f!ls", "control key"},
		{claude, idle, "\tgo", "control key"},
		{claude, idle, "\ufeff\n !ls", "starts with !"},
		{claude, idle, "/permissions", "starts with /"},
		{claude, idle, " ", "whole prompt"},
		{server, idle, "go\ny", "later lines"},
		{wire.Row{Agent: wire.Shell}, idle, "ls", "a shell"},
		{wire.Row{Agent: "claude", Detected: true}, idle, "exit", "a shell"},
		{wire.Row{Command: "/bin/bash -l"}, idle, "ls", "a shell"},
		{wire.Row{Command: "ssh box"}, idle, "ls", "a shell"},
	} {
		err := checkSend(c.row, c.now, true, sendInput{Text: c.text})
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%q to %q %q: got %v, want %q", c.text, c.row.Agent, c.row.Command, err, c.refusal)
		}
	}
}

func TestPagesLoseNothing(t *testing.T) {
	text := strings.Repeat("short line\n", 9000) + strings.Repeat("語", 30_000)
	var joined string
	for p := pageOf(pieces(text), paging{}); ; p = pageOf(pieces(text), paging{uint(p.NextOffset)}) {
		for _, piece := range p.Items {
			if joined += piece; !utf8.ValidString(piece) {
				t.Fatal("a character was cut in two")
			}
		}
		if size := len(wire.JSON(p.Items)); size > pageBytes+100 {
			t.Fatalf("a page has %d bytes", size)
		}
		if p.NextOffset == 0 {
			break
		}
	}
	if joined != text {
		t.Fatalf("the pages have %d bytes of %d", len(joined), len(text))
	}
}
