package tui

import (
	"fmt"
	"strings"

	"miao/dashboard/draw"
)

// box draws lines in a titled frame of exactly this size.
func box(title string, lines []string, width, height int) string {
	title = draw.Cut(" "+title+" ", width-4, "… ")
	out := []string{draw.Faint.Paint("╭─") + title + draw.Faint.Paint(strings.Repeat("─", width-3-draw.Width(title))+"╮")}
	side := draw.Faint.Paint("│")
	for y := range height - 2 {
		line := ""
		if y < len(lines) {
			line = lines[y]
		}
		out = append(out, side+draw.Fit(line, width-2)+side)
	}
	return strings.Join(append(out, draw.Faint.Paint("╰"+strings.Repeat("─", width-2)+"╯")), "\n")
}

// page returns the lines from first on, which it keeps in range, and a note for a title if some are out of sight.
func page(lines []string, first *int, height int) (shown []string, note string) {
	*first = max(min(*first, len(lines)-height), 0)
	if len(lines) > height {
		note = draw.Faint.Paint(fmt.Sprintf(" %d-%d of %d", *first+1, *first+height, len(lines)))
	}
	return lines[*first:], note
}

// scrollBy is how many lines a key moves a page, or 0.
func scrollBy(key string) int {
	const leap = 10
	return map[string]int{
		"j": 1, "down": 1, "ctrl+n": 1, "k": -1, "up": -1, "ctrl+p": -1, "ctrl+d": leap, "pgdown": leap, "ctrl+u": -leap, "pgup": -leap,
	}[key]
}

const separator = "   "

// fitting is how many of the parts go on one line. The first always does.
func fitting(parts []string, width int) int {
	for i, part := range parts {
		if width -= draw.Width(part); width <= 0 && i > 0 {
			return i
		}
		width -= len(separator)
	}
	return len(parts)
}

func joinWhileFits(parts []string, width int) string {
	return draw.Cut(" "+strings.Join(parts[:fitting(parts, width)], separator), width, "…")
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
