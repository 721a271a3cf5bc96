package tui

import (
	"context"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"miao/dashboard/draw"
	"miao/internal/wire"
)

// question is a prompt that lies over everything else until it is answered or withdrawn.
type question struct {
	prompt wire.Prompt
	answer chan wire.Answer
	input  textinput.Model
}

// ask is the dashboard's client.Ask. It runs outside the event loop.
func (m *model) ask(ctx context.Context, prompt wire.Prompt) wire.Answer {
	q := &question{prompt, make(chan wire.Answer, 1), draw.NewInput("")}
	if q.input.Focus(); prompt.Secret {
		q.input.EchoMode = textinput.EchoPassword
	}
	m.post(does(func(m *model) { m.questions = append(m.questions, q) }))
	select {
	case answer := <-q.answer:
		return answer
	case <-ctx.Done():
		m.post(does(func(m *model) { m.dropQuestion(q) }))
		return wire.Answer{Cancel: true}
	}
}

func (m *model) dropQuestion(q *question) {
	m.questions = slices.DeleteFunc(m.questions, func(other *question) bool { return other == q })
}

func (q *question) update(m *model, msg tea.Msg) tea.Cmd {
	if key := keyOf(msg); key == "enter" || key == "esc" {
		q.answer <- wire.Answer{Text: q.input.Value(), Cancel: key == "esc"}
		m.dropQuestion(q)
	} else {
		q.input, _ = q.input.Update(msg)
	}
	return nil
}

func (q *question) view(m *model, width, height int) string {
	t := m.theme
	lines := append([]string{""}, draw.Wrap(strings.Join(q.prompt.Lines, "\n"), draw.Plain, width-2)...)
	lines = append(lines, "", inputLine(t, &q.input, width-2))
	return box((draw.Bold + t.attention).Paint(q.prompt.Host+" asks"), lines[max(len(lines)-height+2, 0):], width, height)
}

func (*question) hints(*model) []hint { return []hint{{"enter", "answer"}, {"esc", "cancel"}} }
