package mux

import "time"

const (
	startBudget = 16 << 10
	leastBudget = 8 << 10
	// headroom keeps the link full, at the cost of a quarter of a round trip in its queue.
	headroom = 1.25
	slack    = 5 * time.Millisecond
	// rateMemory is how long, while the budget is in use, the best rate is believed.
	rateMemory = 500 * time.Millisecond
	// delayMemory is how long the lowest round trip is believed. Routes change.
	delayMemory = 10 * time.Second
)

// budget says how many bytes may be on their way, so that the link is full and
// its queue, in which a key must wait, is short. It reads no clock of its own.
type budget struct {
	acked uint64
	marks []mark

	rate, earlierRate float64 // bytes per second
	rateSince         time.Time
	delay             time.Duration
	delayAt           time.Time
	// queued is set once a round trip has shown that the link is full.
	queued bool
	// drainingSince is set while the queue is left to empty, for a true round trip.
	drainingSince time.Time
}

// mark is a chunk that has not been acknowledged.
type mark struct {
	offset, ackedThen uint64
	at                time.Time
	// limited says that the budget, and not the sender, set the pace.
	limited bool
}

func (b *budget) limit() uint64 {
	switch {
	case !b.drainingSince.IsZero():
		return leastBudget
	case b.delay == 0:
		return startBudget
	}
	gain, least := headroom, uint64(leastBudget)
	if !b.queued {
		gain, least = 2, startBudget
	}
	span := time.Duration(gain*float64(b.delay)) + slack
	return max(uint64(max(b.rate, b.earlierRate)*span.Seconds())+leastChunk, least)
}

// sent records a chunk that starts at offset, and is large enough to be acknowledged.
func (b *budget) sent(offset uint64, limited bool, now time.Time) {
	if b.delay > 0 && b.drainingSince.IsZero() && now.Sub(b.delayAt) > delayMemory {
		b.drainingSince = now
	}
	b.marks = append(b.marks, mark{offset, b.acked, now, limited})
}

func (b *budget) ack(received uint64, now time.Time) {
	b.acked = max(b.acked, received)
	covered := 0
	for covered < len(b.marks) && b.marks[covered].offset < b.acked {
		covered++
	}
	if covered == 0 {
		return
	}
	m := b.marks[covered-1]
	b.marks = b.marks[covered:]
	took := max(now.Sub(m.at), time.Microsecond)
	drained := !b.drainingSince.IsZero() && m.offset-min(m.offset, m.ackedThen) <= leastBudget && !m.at.Before(b.drainingSince)
	if b.delay == 0 || took <= b.delay || drained {
		b.delay, b.delayAt, b.drainingSince = took, now, time.Time{}
	}
	b.queued = b.queued || took > time.Duration(headroom*float64(b.delay))+2*slack
	if m.limited && b.drainingSince.IsZero() && now.Sub(b.rateSince) > max(rateMemory, 4*b.delay) {
		b.rate, b.earlierRate, b.rateSince = 0, b.rate, now
	}
	b.rate = max(b.rate, float64(b.acked-m.ackedThen)/took.Seconds())
}
