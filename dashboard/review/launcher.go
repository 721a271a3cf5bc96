package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textarea"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"miao/dashboard/draw"
	"miao/dashboard/sessions"
	"miao/dashboard/words"
	"miao/internal/wire"
)

// fleetDesk is the part of a sessions.Desk that the launcher needs.
type fleetDesk interface {
	Crew(ctx context.Context, host string) ([]string, error)
	LaunchFleet(ctx context.Context, r sessions.FleetRequest, progress func(wire.Progress)) (wire.Fleet, error)
}

// The launcher's fields, in the order of tab.
const (
	taskField = iota
	crewField
	dirField
	fields
)

// Launcher asks for a task and a crew, and launches a fleet.
type Launcher struct {
	ctx    context.Context
	desk   fleetDesk
	host   string
	styles Styles

	field int
	task  textarea.Model
	dir   textinput.Model
	// agents is nil until the host has answered, and picked counts the members of each.
	agents []string
	picked map[string]int
	crew   window

	notice    notice
	launching bool
	fleet     wire.Fleet
}

// NewLauncher returns a launcher for the repository around dir on a host.
func NewLauncher(ctx context.Context, desk fleetDesk, host, dir string, styles Styles) *Launcher {
	l := &Launcher{ctx: ctx, desk: desk, host: host, styles: styles, task: textarea.New(), dir: draw.NewInput(dir), picked: map[string]int{}}
	l.task.Prompt, l.task.ShowLineNumbers, l.task.MaxHeight = " │ ", false, 0
	l.task.SetStyles(textarea.Styles{}) // the terminal's own colours, and a cursor that needs no timer
	l.focus(taskField)
	return l
}

// Init asks the host for its agents.
func (l *Launcher) Init() tea.Cmd {
	return func() tea.Msg {
		agents, err := l.desk.Crew(l.ctx, l.host)
		return Result{owner: l, apply: func() tea.Cmd {
			l.agents, l.notice = append([]string{}, agents...), noticeOf("", err)
			return nil
		}}
	}
}

// Fleet is the one that was launched. Its ID is empty if the launcher closed without one.
func (l *Launcher) Fleet() wire.Fleet { return l.fleet }

// Title names the screen.
func (l *Launcher) Title() string { return "Launch a fleet on " + l.host }

// Update takes any message.
func (l *Launcher) Update(msg tea.Msg) (cmd tea.Cmd, closed bool) {
	if result, ok := msg.(Result); ok && result.owner == l {
		cmd = result.apply()
		return cmd, l.fleet.ID != ""
	}
	switch key := keyOf(msg); {
	case key == "esc":
		return nil, true
	case l.launching:
	case key == "tab", key == "enter" && l.field == taskField:
		l.focus(l.field + 1)
	case key == "shift+tab":
		l.focus(l.field + fields - 1)
	case key == "enter":
		return l.launch(), false
	case l.field == crewField:
		l.pick(key)
	case l.field == dirField:
		l.dir, _ = l.dir.Update(msg)
	case key == "ctrl+j" || key == "shift+enter" || key == "alt+enter":
		l.task.InsertRune('\n')
	default:
		if paste, ok := msg.(tea.PasteMsg); ok { // the textarea would take CRLF for two lines
			msg = tea.PasteMsg{Content: strings.ReplaceAll(paste.Content, "\r\n", "\n")}
		}
		l.task, _ = l.task.Update(msg)
	}
	return nil, false
}

func (l *Launcher) focus(field int) {
	l.task.Blur()
	l.dir.Blur()
	switch l.field = field % fields; l.field {
	case taskField:
		l.task.Focus()
	case dirField:
		l.dir.Focus()
	}
}

func (l *Launcher) pick(key string) {
	if len(l.agents) == 0 {
		return
	}
	switch agent := l.agents[l.crew.cursor]; key {
	case "space":
		l.picked[agent] = 1 - min(l.picked[agent], 1)
	case "+", "=", "l", "right":
		l.picked[agent] = min(l.picked[agent]+1, wire.MaxMembers)
	case "-", "h", "left":
		l.picked[agent] = max(l.picked[agent]-1, 0)
	default:
		l.crew.move(key, len(l.agents))
	}
}

func (l *Launcher) launch() tea.Cmd {
	request := sessions.FleetRequest{Host: l.host, Dir: strings.TrimSpace(l.dir.Value()), Task: l.task.Value()}
	for _, agent := range l.agents {
		request.Agents = append(request.Agents, slices.Repeat([]string{agent}, l.picked[agent])...)
	}
	if strings.TrimSpace(request.Task) == "" {
		l.notice = notice{"Type the task first.", true}
		l.focus(taskField)
		return nil
	} else if len(request.Agents) == 0 {
		l.notice = notice{"Pick at least one agent, with space.", true}
		l.focus(crewField)
		return nil
	}
	l.launching, l.notice = true, notice{text: "Launching…"}
	return func() tea.Msg {
		fleet, err := l.desk.LaunchFleet(l.ctx, request, nil)
		result := Result{Err: err, owner: l, apply: func() tea.Cmd {
			l.launching, l.fleet, l.notice = false, fleet, noticeOf("", err)
			return nil
		}}
		if err == nil {
			result.Text = fmt.Sprintf("launched fleet %s with %s", fleet.ID, words.Plural(len(fleet.Members), "member"))
		}
		return result
	}
}

// View draws exactly this size, with no border.
func (l *Launcher) View(width, height int) string {
	const labels, tallestTask = 4, 8 // the three labels, and the repository's line
	label := func(field int, text string) string {
		if field == l.field {
			return l.styles.Title.Paint(cursorMark + text)
		}
		return " " + l.styles.Heading.Paint(text)
	}
	return frame(func(height int) []string {
		l.task.SetWidth(max(width-1, 4))
		l.task.SetHeight(max(min((height-labels)/2, tallestTask), 1))
		l.dir.SetWidth(max(width-5, 1))
		return slices.Concat(
			[]string{label(taskField, "Task")}, strings.Split(l.task.View(), "\n"),
			[]string{label(crewField, "Crew")}, l.viewCrew(width, height-labels-l.task.Height()),
			[]string{label(dirField, "Repository"), "   " + l.dir.View()})
	}, l.styles.notice(l.notice, width), width, height)
}

func (l *Launcher) viewCrew(width, height int) (lines []string) {
	if l.agents == nil {
		return []string{draw.Faint.Paint("   looking for agents…")}
	} else if len(l.agents) == 0 {
		return wrap("  No agent was found on "+l.host+"; see `miao doctor`.", draw.Faint, width)
	}
	for i, end := l.crew.show(len(l.agents), height); i < end; i++ {
		box := "[ ] "
		if n := l.picked[l.agents[i]]; n > 0 {
			box = fmt.Sprintf("[%d] ", n)
		}
		lines = append(lines, " "+l.styles.row(box+l.agents[i], "", i == l.crew.cursor && l.field == crewField, width-1))
	}
	return lines
}

// Hints are the keys that apply now, most useful first.
func (l *Launcher) Hints() [][2]string {
	switch {
	case l.launching:
		return [][2]string{{"esc", "leave it launching"}}
	case l.field == taskField:
		return [][2]string{{"enter", "pick the crew"}, {"esc", "cancel"}, {"ctrl+j", "new line"}}
	case l.field == crewField:
		return [][2]string{{"space", "pick"}, {"enter", "launch"}, {"esc", "cancel"}, {"+ -", "how many"}, {"tab", "next field"}}
	}
	return [][2]string{{"enter", "launch"}, {"esc", "cancel"}, {"tab", "next field"}}
}
