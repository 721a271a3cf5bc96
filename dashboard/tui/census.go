package tui

import (
	"slices"

	"miao/dashboard/awake"
	"miao/dashboard/words"
	"miao/internal/wire"
)

// census is what every frame asks of all the rows. It is taken when they change, so that a key costs the same with any number.
type census struct {
	words.Tally
	hasLost, worksHere bool
}

func takeCensus(rows []wire.Row) census {
	return census{words.Count(rows), slices.ContainsFunc(rows, isLost), slices.ContainsFunc(rows, awake.IsNeededBy)}
}
