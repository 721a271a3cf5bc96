package sshdial

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

func TestSplitOptions(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	t.Chdir("/")
	for line, want := range map[string]string{
		"":                                 "",
		"-p2222 -ACJ jump":                 "-p|2222|-A|-C|-J|jump",
		"-F conf -i '~/my key'":            "-F|/conf|-i|/home/me/my key",
		"-F none -tt -fNy -E log -Elog":    "-F|none",
		`-o "ProxyCommand=nc %h %p; $(x)"`: "-o|ProxyCommand=nc %h %p; $(x)",
	} {
		if got, err := SplitOptions(line); err != nil || strings.Join(got, "|") != want {
			t.Errorf("%q: got %q, %v", line, got, err)
		}
	}
	for line, want := range map[string]string{"host": "not a flag", "-p": "needs a value", "-O exit": "cannot be used", "-- x": "cannot be used", "-o 'x": "nterminated"} {
		if _, err := SplitOptions(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

// The hosts panel shows saved options as a line, and reads that line back.
func TestOptionsSurviveEditing(t *testing.T) {
	pieces := []string{"-p", "-o", "-A", "-i", " ", " ", "'a b'", `"$x"`, "22", `\'`, "-t", "~/k"}
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 2000 {
		line := ""
		for range random.IntN(7) {
			line += pieces[random.IntN(len(pieces))]
		}
		if first, err := SplitOptions(line); err == nil {
			accepted++
			if second, err := SplitOptions(shellquote.Join(first...)); err != nil || !slices.Equal(first, second) {
				t.Fatalf("%q gave %q, then %q, %v", line, first, second, err)
			}
		}
	}
	if accepted < 200 {
		t.Fatalf("only %d lines were accepted", accepted)
	}
}
