package draw

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestWrappingKeepsFlagsAndIndents(t *testing.T) {
	got := strings.Join(Wrap("  npm install --save-dev 0123456789abcdefXYZ\n\n宽宽宽宽宽宽宽宽宽", Plain, 18), "|")
	if want := "   npm install| --save-dev| 0123456789abcdef| XYZ| | 宽宽宽宽宽宽宽宽| 宽"; got != want {
		t.Fatalf("got %q", got)
	}
}

// The renderer measures with ansi, and a line that it finds wider pushes a border off the screen.
func TestFitAgreesWithTheRenderer(t *testing.T) {
	for _, text := range []string{"", "plain", "nai\u0308ve 日本語", "👩‍💻 ❤️ 🇯🇵 1️⃣", Bold.Paint("宽a") + Ink(ansi.RGBColor{R: 1}).Paint("─é…"), "\x1b[4:3;58:5:9mcurly\x1b[m"} {
		for width := -1; width < 16; width++ {
			got := Fit(text, width)
			if ansi.StringWidth(got) != max(width, 0) || strings.LastIndex(got, "\x1b[") != strings.LastIndex(got, ansi.ResetStyle) {
				t.Errorf("%q in %d columns is %q", text, width, got)
			}
		}
	}
}
