package review

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"miao/dashboard/draw"
)

// comment is being written on a line, for the agent that made it.
type comment struct {
	on           subject
	label, place string
	input        textinput.Model
}

func (s *Screen) beginComment() {
	if label, place := s.pager.place(); place != "" {
		s.comment, s.draft = &comment{s.pager.subject(), label, place, draw.NewInput(s.draft)}, ""
		s.comment.input.Focus()
	}
}

func (c *comment) view(styles Styles, width int) []string {
	c.input.SetWidth(max(width-5, 1))
	return []string{" " + styles.Heading.Paint("Comment on "+c.label), " > " + c.input.View()}
}

func (s *Screen) write(msg tea.Msg) tea.Cmd {
	c, text := s.comment, strings.TrimSpace(s.comment.input.Value())
	switch key := keyOf(msg); {
	case key == "esc" || key == "enter" && text == "":
		s.comment = nil
	case key == "enter":
		s.comment, s.notice = nil, notice{text: "Sending…"}
		return func() tea.Msg { return s.send(c, text) }
	default:
		c.input, _ = c.input.Update(msg)
	}
	return nil
}

func (s *Screen) send(c *comment, text string) Result {
	row, err := s.desk.Comment(s.ctx, c.on.host, c.on.member.Session, c.on.dir, fmt.Sprintf("Review comment on %s: %s", c.place, text))
	result := Result{Err: err, owner: s}
	if err == nil {
		result.Text = "sent the comment to " + row.Label()
	}
	result.apply = func() tea.Cmd {
		if s.notice = noticeOf(result.Text, err); err != nil {
			s.draft, s.notice.text = text, s.notice.text+"\nc brings the comment back."
		}
		return nil
	}
	return result
}
