package words

import (
	"fmt"
	"strings"

	"miao/internal/wire"
)

// Tally counts sessions by what they are doing.
type Tally struct {
	NeedsYou int `json:"needs_you"`
	Working  int `json:"working"`
	Total    int `json:"total"`
}

// Count tallies the rows. A wait lasts while its host is offline, but work may have ended.
func Count(rows []wire.Row) Tally {
	tally := Tally{Total: len(rows)}
	for _, row := range rows {
		if row.NeedsYou() {
			tally.NeedsYou++
		} else if row.Status.Busy() && !row.Offline {
			tally.Working++
		}
	}
	return tally
}

// Waiting says how many sessions need the user, or is "".
func (t Tally) Waiting() string {
	switch t.NeedsYou {
	case 0:
		return ""
	case 1:
		return "◆ 1 needs you"
	}
	return fmt.Sprintf("◆ %d need you", t.NeedsYou)
}

// Busy says how many are at work, or is "".
func (t Tally) Busy() string {
	if t.Working == 0 {
		return ""
	}
	return fmt.Sprintf("● %d working", t.Working)
}

func (t Tally) String() string { return strings.TrimSpace(t.Waiting() + "  " + t.Busy()) }
