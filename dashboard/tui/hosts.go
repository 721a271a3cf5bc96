package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"miao/dashboard/sessions"
	"miao/dashboard/words"
	"miao/internal/wire"
)

// hostsPanel keeps its cursor by name, since hosts come and go under it.
type hostsPanel struct {
	name  string
	first int
	loads map[string]wire.Load
	// asked has the hosts whose load is on its way.
	asked map[string]bool
}

func openHosts(m *model) tea.Cmd {
	p := &hostsPanel{loads: map[string]wire.Load{}, asked: map[string]bool{}}
	m.panel = p
	return p.poll(m)
}

// poll costs the links nothing while the panel is closed.
func (p *hostsPanel) poll(m *model) tea.Cmd {
	var requests []tea.Cmd
	for _, host := range m.state.Hosts {
		if host.State != wire.HostConnected || p.asked[host.Name] {
			continue
		}
		p.asked[host.Name] = true
		requests = append(requests, func() tea.Msg {
			load, err := m.desk.Client.Load(m.ctx, host.Name)
			return outcome(func(*model) tea.Cmd {
				if p.asked[host.Name] = false; err == nil {
					p.loads[host.Name] = load
				}
				return nil
			})
		})
	}
	return tea.Batch(requests...)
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
		return m.start(sessions.Request{Host: host.Name}, m.desk.Config.DefaultAgent)
	case key == "w":
		return m.start(sessions.Request{Host: host.Name}, "shell")
	case key == "a":
		return p.settingsForm("Add a host", wire.HostSettings{Clipboard: wire.ClipboardOff}, m.desk.Client.AddHost), nil
	case key == "e" && isSaved:
		return p.settingsForm("Edit "+host.Name, host.HostSettings, m.desk.Client.SetHost), nil
	case key == "l":
		log := &logPanel{back: p, host: host.Name}
		return log, log.poll(m)
	case key == "c" && isSaved:
		host.Suspended = !host.Suspended
		return p, m.connect(host.HostSettings, m.desk.Client.SetHost)
	case key == "u" && !host.Suspended:
		return p, m.connect(host.HostSettings, m.desk.Client.UpgradeHost)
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

func (p *hostsPanel) view(m *model, width, height int) string {
	t, cursor := m.theme, p.cursor(m)
	trouble := hostDetails(t, p.hostAt(m, 0), width-2)
	shown := max(height-3-len(trouble), 1)
	p.first = scroll(p.first, cursor, len(m.state.Hosts), shown)
	var rows [][]cell
	for _, h := range m.state.Hosts[p.first:min(p.first+shown, len(m.state.Hosts))] {
		mark, style := t.hostState(h.State)
		var cpu, memory, pastes string
		if load, ok := p.loads[h.Name]; ok && h.State == wire.HostConnected {
			cpu, memory = fmt.Sprintf("%d%%", load.CPUPercent), fmt.Sprintf("%d%%", load.MemoryPercent)
		}
		if h.Clipboard != wire.ClipboardOff {
			pastes = "📋 " + string(h.Clipboard)
		}
		rows = append(rows, []cell{
			{h.Name, t.bold},
			{fmt.Sprintf("%s %s", mark, h.State), style},
			{cmp.Or(h.Target, "this machine"), t.plain},
			{strconv.Itoa(h.Sessions), t.plain},
			{words.Latency(h), t.plain},
			{cpu, t.plain},
			{memory, t.plain},
			{h.ServerVersion, t.plain},
			{pastes, t.plain},
			{words.Forwards(h), t.plain},
		})
	}
	columns := []column{
		{"HOST", 10, 24, 0}, {"STATE", 12, 12, 1}, {"TARGET", 12, 40, 8}, {"SESSIONS", 4, 4, 2}, {"LATENCY", 8, 8, 3},
		{"CPU", 4, 4, 4}, {"MEM", 4, 4, 5}, {"SERVER", 8, 20, 7}, {"PASTE", 5, 9, 6}, {"FORWARDS", 8, 60, 9},
	}
	return t.box(t.title.Render("Hosts"), append(t.grid(columns, rows, cursor-p.first, width-2), trouble...), width, height)
}

func hostDetails(t theme, host wire.Host, width int) []string {
	lines := []string{""}
	if host.Progress.Step != "" {
		lines = append(lines, wrap(host.Progress.String(), t.plain, width)...)
	}
	if host.Error != "" {
		lines = append(lines, wrap(words.Trouble(host), t.failure, width)...)
	}
	for _, warning := range words.Warnings(host) {
		lines = append(lines, wrap(warning, t.attention, width)...)
	}
	for _, f := range host.Forwards {
		if f.Error == "" {
			lines = append(lines, wrap("forward "+f.String(), t.faint, width)...)
		}
	}
	return lines
}

func (p *hostsPanel) hints(m *model) []hint {
	hints, host := []hint{{"a", "add"}, {"esc", "back"}}, p.hostAt(m, 0)
	if host.Suspended {
		return append(hints, hint{"c", "resume"}, hint{"e", "edit"}, hint{"d", "remove"}, hint{"l", "log"})
	}
	if hints = append(hints, hint{"o", m.desk.Config.DefaultAgent}, hint{"w", "shell"}); host.Target != "" {
		hints = append(hints, hint{"e", "edit"}, hint{"d", "remove"}, hint{"c", "suspend"})
	}
	if host.State != wire.HostConnected {
		return append(hints, hint{"u", "retry"}, hint{"l", "log"})
	}
	return append(hints, hint{"u", "upgrade"}, hint{"l", "log"})
}
