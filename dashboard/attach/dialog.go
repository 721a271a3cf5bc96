package attach

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"miao/internal/keys"
	"miao/internal/wire"
)

const maxAnswer = 1 << 10

// dialog is a login's question, which takes the keyboard while the host is offline.
type dialog struct {
	prompt wire.Prompt
	typed  string
	answer chan wire.Answer
}

func (w *window) ask(ctx context.Context, prompt wire.Prompt) (answer wire.Answer) {
	d := &dialog{prompt: prompt, answer: make(chan wire.Answer, 1)}
	w.mu.Lock()
	w.dialog = d
	w.screen.question(d.text())
	w.mu.Unlock()
	select {
	case answer = <-d.answer:
	case <-ctx.Done():
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dialog = nil
	w.screen.endQuestion()
	return answer
}

// answerWith reports whether a dialog took the token.
func (w *window) answerWith(token keys.Token) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	d := w.dialog
	if d == nil {
		return false
	}
	// The terminal's modes have been reset, so keys come in the plain encoding.
	if text := string(pasted(token.Bytes)); token.Kind == keys.Typed && (text == "\x1b" || text[0] != '\x1b') || token.Kind == keys.Pasting || token.Kind == keys.Pasted {
		for _, key := range text {
			d.press(key)
		}
		w.screen.question(d.text())
	}
	return true
}

func (d *dialog) press(key rune) {
	finish := func(answer wire.Answer) {
		select {
		case d.answer <- answer:
		default:
		}
	}
	switch {
	case key == '\r' || key == '\n':
		finish(wire.Answer{Text: d.typed})
	case key == ctrlC || key == '\x1b':
		finish(wire.Answer{Cancel: true})
	case key == '\x7f' || key == '\b':
		_, size := utf8.DecodeLastRuneInString(d.typed)
		d.typed = d.typed[:len(d.typed)-size]
	case key == 'U'&0x1f:
		d.typed = ""
	case !unicode.IsControl(key) && len(d.typed) < maxAnswer:
		d.typed += string(key)
	}
}

func (d *dialog) text() string {
	shown := d.typed
	if d.prompt.Secret {
		shown = strings.Repeat("*", utf8.RuneCountInString(shown))
	}
	return "logging in to " + d.prompt.Host + "\n" + strings.Join(d.prompt.Lines, "\n") + " " + shown
}
