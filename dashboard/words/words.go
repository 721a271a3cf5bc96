// Package words puts rows and hosts into text, the same way in every view.
package words

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/clipperhouse/displaywidth"

	"miao/internal/wire"
)

// Age is a duration in at most four columns.
func Age(since, now time.Time) string {
	switch age := max(now.Sub(since), 0); {
	case since.IsZero():
		return ""
	case age < time.Minute:
		return fmt.Sprintf("%ds", age/time.Second)
	case age < time.Hour:
		return fmt.Sprintf("%dm", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%dh", age/time.Hour)
	default:
		return fmt.Sprintf("%dd", min(age/(24*time.Hour), 999))
	}
}

// Tokens is a count in thousands or millions, or "" for none.
func Tokens(n int) string {
	switch {
	case n <= 0:
		return ""
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999_500:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1fM", float64(n)/1e6)
}

// Plural counts things whose plural ends in s.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Status is a row's status with what qualifies it.
func Status(row wire.Row) string {
	status := string(row.Status)
	if row.ExitCode != nil && *row.ExitCode != 0 {
		status += fmt.Sprintf(" %d", *row.ExitCode)
	}
	if row.Offline {
		status += " (offline)"
	}
	return status
}

// Build is the version of a session's holder if the host has a newer one, and else "".
func Build(row wire.Row) string {
	if !row.Outdated {
		return ""
	}
	return row.Holder.Version + " (older)"
}

// Short cuts a title or a prompt to what a table has room for.
func Short(text string) string { return displaywidth.TruncateString(text, 50, "…") }

// Title is the best name that a session has.
func Title(row wire.Row) string { return cmp.Or(row.Name, row.Title, row.Command, row.Agent, row.ID) }

// Trouble says what is wrong with a host that is not connected.
func Trouble(host wire.Host) string {
	state := strings.Replace(host.Name+" is "+string(host.State), " is failed", " has failed", 1)
	if host.Error == "" {
		return state
	}
	return state + ": " + host.Error
}

// Warnings lists what is amiss with a host that works all the same.
func Warnings(host wire.Host) (warnings []string) {
	if host.Warning != "" {
		warnings = append(warnings, host.Warning)
	}
	for _, f := range host.Forwards {
		if f.Error != "" {
			warnings = append(warnings, fmt.Sprintf("forward %v: %s", f, f.Error))
		}
	}
	return warnings
}

// Forwards lists a host's forwards briefly, by ssh's letter and where they listen.
func Forwards(host wire.Host) string {
	letters := map[wire.ForwardKind]string{wire.ForwardLocal: "L", wire.ForwardRemote: "R", wire.ForwardDynamic: "D", wire.ForwardAgent: "A"}
	var brief []string
	for _, f := range host.Forwards {
		brief = append(brief, letters[f.Kind]+strings.TrimPrefix(f.Listen, "localhost"))
	}
	return strings.Join(brief, " ")
}

// Latency is a host's round trip, or "".
func Latency(host wire.Host) string {
	switch {
	case host.State != wire.HostConnected:
		return ""
	case host.LatencyMS < 1:
		return "<1 ms"
	}
	return fmt.Sprintf("%.0f ms", host.LatencyMS)
}

// Clipboard is a host's clipboard setting, where it has one.
func Clipboard(host wire.Host) string {
	if host.Can(wire.SharesClipboard) {
		return ""
	}
	return string(host.Clipboard)
}

// Sessions is the table that `ls` prints.
func Sessions(rows []wire.Row, now time.Time) string {
	table := [][]string{{"ID", "NAME", "HOST", "AGENT", "STATUS", "FOR", "DIR", "BRANCH", "BUILD", "TITLE"}}
	for _, r := range rows {
		table = append(table, []string{
			r.ID, r.Name, r.Host, r.Agent, Status(r), Age(r.StatusSince, now), r.Dir, r.Branch, Build(r),
			Short(cmp.Or(r.Title, r.LastPrompt, r.Command)),
		})
	}
	return Table(table)
}

// Table lines cells up, with a dash for an empty one. It leaves out a column
// that has nothing under its heading.
func Table(table [][]string) string {
	lines := make([]string, len(table))
	for column := range table[0] {
		width, used := 0, len(table) == 1
		for i, cells := range table {
			width, used = max(width, displaywidth.String(cells[column])), used || i > 0 && cells[column] != ""
		}
		for i, cells := range table {
			if cell := cmp.Or(cells[column], "-"); used {
				lines[i] += cell + strings.Repeat(" ", width+2-displaywidth.String(cell))
			}
		}
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n")
}
