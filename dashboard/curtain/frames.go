package curtain

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"miao/internal/plain"
)

const maxFramesFile = 1 << 20

// picture is lines of plain text.
type picture []string

// frames are a user's pictures, by state. Those under "" are for the states that have none.
type frames map[State][]picture

func readFrames(file string) (frames, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if !info.Mode().IsRegular() || info.Size() > maxFramesFile {
		return nil, fmt.Errorf("it must be a file of at most %d KB", maxFramesFile>>10)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	return parseFrames(string(text))
}

func parseFrames(text string) (frames, error) {
	all := frames{}
	var state State
	var lines picture
	text = strings.TrimRight(ansi.Strip(strings.TrimPrefix(text, "\ufeff")), "\r\n") + "\n---"
	for n, line := range strings.Split(text, "\n") {
		line = strings.TrimRight(plain.Line(line), " ")
		next, isRule := strings.CutPrefix(line+" ", "--- ")
		// A line of a picture may start with dashes too, but then it has more than a word after them.
		if next = strings.ToLower(strings.TrimSpace(next)); !isRule || strings.Trim(next, "abcdefghijklmnopqrstuvwxyz_") != "" {
			lines = append(lines, line)
			continue
		}
		if strings.Join(lines, "") != "" {
			all[state] = append(all[state], lines)
		}
		if state, lines = State(next), nil; state != "" && !slices.Contains(states, state) {
			return nil, fmt.Errorf("line %d: %q is not a state; use one of %q", n+1, state, states)
		}
	}
	if len(all) == 0 {
		return nil, errors.New("it has no picture")
	}
	return all, nil
}

func (f frames) of(state State) []picture {
	if len(f[state]) > 0 {
		return f[state]
	}
	return f[""]
}
