package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"
	"github.com/kballard/go-shellquote"

	"miao/dashboard/sessions"
	"miao/dashboard/words"
	"miao/internal/wire"
	"miao/transport/sshdial"
)

// hostsPanel keeps its cursor by name, since hosts come and go under it.
type hostsPanel struct {
	name  string
	first int
}

func (p *hostsPanel) cursor(m *model) int {
	return max(slices.IndexFunc(m.state.Hosts, func(h wire.Host) bool { return h.Name == p.name }), 0)
}

func (p *hostsPanel) hostAt(m *model, offset int) wire.Host {
	if len(m.state.Hosts) == 0 {
		return wire.Host{}
	}
	return m.state.Hosts[max(min(p.cursor(m)+offset, len(m.state.Hosts)-1), 0)]
}

func (p *hostsPanel) update(m *model, msg tea.Msg) (panel, tea.Cmd) {
	host := p.hostAt(m, 0)
	switch key, isSaved := keyOf(msg), host.Target != ""; {
	case key == "esc" || key == "q":
		return nil, nil
	case key == "j" || key == "down":
		p.name = p.hostAt(m, +1).Name
	case key == "k" || key == "up":
		p.name = p.hostAt(m, -1).Name
	case key == "o" || key == "enter":
		return nil, m.start(sessions.Request{Host: host.Name}, m.desk.Config.DefaultAgent)
	case key == "w":
		return nil, m.start(sessions.Request{Host: host.Name}, "shell")
	case key == "a":
		return p.settingsForm("Add a host", wire.HostSettings{Clipboard: wire.ClipboardOff}, m.desk.Client.AddHost), nil
	case key == "e" && isSaved:
		return p.settingsForm("Edit "+host.Name, host.HostSettings, m.desk.Client.SetHost), nil
	case key == "d" && isSaved:
		return &confirmPanel{
			title: "Remove " + host.Name + "?", yes: "remove it", back: p,
			text: "Its sessions keep running, and come back when you add it again.",
			run: func(m *model) tea.Cmd {
				return func() tea.Msg { return report(m.desk.Client.RemoveHost(m.ctx, host.Name), "removed "+host.Name) }
			},
		}, nil
	}
	return p, nil
}

type saveHost func(context.Context, wire.HostSettings, func(wire.Progress)) (wire.Host, error)

func (p *hostsPanel) settingsForm(title string, old wire.HostSettings, save saveHost) panel {
	fields := []field{
		newField("Target", old.Target, "Anything that ssh takes, such as me@example.com. Empty means the name."),
		newField("Options", shellquote.Join(old.Options...), "ssh's own arguments, such as -p 2222 -J jump."),
		newField("Clipboard", string(old.Clipboard), "Whether Ctrl-V sends the clipboard's image to this host.", "off", "on"),
	}
	if old.Name == "" {
		fields = slices.Insert(fields, 0, newField("Name", "", "What miao calls the host. A Host from your ssh config is all that is needed."))
	}
	return newForm(title, p, fields, func(m *model, values []string) (tea.Cmd, error) {
		if old.Name != "" {
			values = slices.Insert(values, 0, old.Name)
		}
		options, err := sshdial.SplitOptions(values[2])
		settings := wire.HostSettings{Name: values[0], Target: cmp.Or(values[1], values[0]), Options: options, Clipboard: wire.Clipboard(values[3])}
		if err = cmp.Or(err, settings.Check()); err != nil {
			return nil, err
		}
		p.name = settings.Name
		m.footer.hold("connecting to " + settings.Name + "…")
		return func() tea.Msg {
			_, err := save(m.ctx, settings, nil)
			return report(err, settings.Name+" is connected")
		}, nil
	})
}

func (p *hostsPanel) view(m *model, width, height int) string {
	t, cursor := m.theme, p.cursor(m)
	var trouble []string
	if host := p.hostAt(m, 0); host.Error != "" {
		trouble = append([]string{""}, wrap(words.Trouble(host), t.failure, width-2)...)
	}
	shown := max(height-3-len(trouble), 1)
	p.first = scroll(p.first, cursor, len(m.state.Hosts), shown)
	var rows [][]cell
	for _, h := range m.state.Hosts[p.first:min(p.first+shown, len(m.state.Hosts))] {
		mark, style := t.hostState(h.State)
		rows = append(rows, []cell{
			{h.Name, t.bold},
			{fmt.Sprintf("%s %s", mark, h.State), style},
			{cmp.Or(h.Target, "this machine"), t.plain},
			{strconv.Itoa(h.Sessions), t.plain},
			{words.Latency(h), t.plain},
			{words.Clipboard(h), t.plain},
			{h.ServerVersion, t.plain},
		})
	}
	columns := []column{
		{"HOST", 10, 24, 0}, {"STATE", 12, 12, 1}, {"TARGET", 14, 40, 5}, {"SESSIONS", 4, 4, 2},
		{"LATENCY", 8, 8, 3}, {"CLIPBOARD", 6, 6, 4}, {"SERVER", 10, 20, 6},
	}
	return t.box(t.title.Render("Hosts"), append(t.grid(columns, rows, cursor-p.first, width-2), trouble...), width, height)
}

func (p *hostsPanel) hints(m *model) []hint {
	hints := []hint{{"a", "add"}, {"esc", "back"}, {"o", "start " + m.desk.Config.DefaultAgent}, {"w", "shell"}}
	if p.hostAt(m, 0).Target != "" {
		hints = append(hints, hint{"e", "edit"}, hint{"d", "remove"})
	}
	return hints
}
