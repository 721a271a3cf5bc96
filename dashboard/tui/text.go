package tui

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

var emojiTrimming = regexp.MustCompile(`\x{200d}\p{So}|\x{fe0f}|[\x{1f3fb}-\x{1f3ff}]`)

// steady cuts each emoji down to its first code point. Terminals disagree on the width of the rest, which would shift a line.
func steady(text string) string {
	if strings.Contains(text, "\u200d") || strings.Contains(text, "\ufe0f") || strings.Contains(text, "\U0001f3fb"[:3]) {
		return emojiTrimming.ReplaceAllString(text, "")
	}
	return text
}

// fit cuts or pads text, which may be styled, to a width.
func fit(text string, width int) string {
	text = steady(text)
	has := ansi.StringWidth(text)
	if has > width {
		text = ansi.Truncate(text, max(width, 0), "…")
		has = ansi.StringWidth(text)
	}
	return text + strings.Repeat(" ", max(width-has, 0))
}

// tail cuts a path from the left, since its end tells most.
func tail(text string, width int) string {
	for cut := ansi.StringWidth(text) - width + 1; cut > 1 && width > 0; cut++ {
		if rest := ansi.TruncateLeft(text, cut, "…"); ansi.StringWidth(rest) <= width {
			return rest
		}
	}
	return text
}

// box draws lines in a titled frame of exactly this size.
func box(title string, lines []string, width, height int) string {
	title = ansi.Truncate(" "+steady(title)+" ", width-4, "… ")
	out := []string{faint.paint("╭─") + title + faint.paint(strings.Repeat("─", width-3-ansi.StringWidth(title))+"╮")}
	side := faint.paint("│")
	for y := range height - 2 {
		line := ""
		if y < len(lines) {
			line = lines[y]
		}
		out = append(out, side+fit(line, width-2)+side)
	}
	return strings.Join(append(out, faint.paint("╰"+strings.Repeat("─", width-2)+"╯")), "\n")
}

// wrap breaks plain text into styled lines that start one column in. It breaks only at
// spaces and inside a word that is too long, where ansi.Wrap would split a command's --flag.
func wrap(text string, style style, width int) (lines []string) {
	width = max(width-2, 2)
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(text, "\t", "  "), "\n") {
		line, used := "", 0
		flush := func() { lines, line, used = append(lines, " "+style.paint(strings.TrimRight(line, " "))), "", 0 }
		for word := range strings.SplitAfterSeq(paragraph, " ") {
			for piece := range strings.SplitSeq(ansi.Hardwrap(strings.TrimSuffix(word, " "), width, true), "\n") {
				size := ansi.StringWidth(piece)
				if used > 0 && used+size > width {
					flush()
				}
				line, used = line+piece, used+size
			}
			line, used = line+" ", used+1
		}
		flush()
	}
	return lines
}

// page returns the lines from first on, which it keeps in range, and a note for a title if some are out of sight.
func page(lines []string, first *int, height int) (shown []string, note string) {
	*first = max(min(*first, len(lines)-height), 0)
	if len(lines) > height {
		note = faint.paint(fmt.Sprintf(" %d-%d of %d", *first+1, *first+height, len(lines)))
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
		if width -= ansi.StringWidth(part); width <= 0 && i > 0 {
			return i
		}
		width -= len(separator)
	}
	return len(parts)
}

func joinWhileFits(parts []string, width int) string {
	return ansi.Truncate(" "+strings.Join(parts[:fitting(parts, width)], separator), width, "…")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
