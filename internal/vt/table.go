package vt

// A table numbers the strings that do not fit in a cell: grapheme clusters and
// links. Numbers start at 1.
type table struct {
	limit   int
	strings []string // by number - 1; "" is free
	numbers map[string]int
	free    []int
	bytes   int
	asked   int // new strings since the last sweep
}

func (t *table) get(n int) string { return t.strings[n-1] }

// intern returns the number of s, or 0 if there is no room. A full table asks
// markLive which numbers are in use, but not so often that output that keeps it
// full could make every character cost a walk over the screens.
func (t *table) intern(s []byte, markLive func(live []bool)) int {
	if n, ok := t.numbers[string(s)]; ok {
		return n
	}
	t.asked++
	if t.isFull(len(s)) && t.asked >= len(t.numbers)/4 {
		live := make([]bool, len(t.strings)+1)
		markLive(live)
		t.sweep(live)
	}
	if t.isFull(len(s)) {
		return 0
	}
	if len(t.free) == 0 {
		t.strings = append(t.strings, "")
		t.free = append(t.free, len(t.strings))
	}
	if t.numbers == nil {
		t.numbers = map[string]int{}
	}
	n := t.free[len(t.free)-1]
	t.free = t.free[:len(t.free)-1]
	t.strings[n-1] = string(s)
	t.numbers[t.get(n)] = n
	t.bytes += len(s)
	return n
}

func (t *table) isFull(size int) bool {
	return len(t.numbers) >= t.limit || t.bytes+size > maxTableBytes
}

func (t *table) sweep(live []bool) {
	t.asked = 0
	for s, n := range t.numbers {
		if !live[n] {
			delete(t.numbers, s)
			t.strings[n-1] = ""
			t.free = append(t.free, n)
			t.bytes -= len(s)
		}
	}
}

func (m *Model) markLinks(live []bool) {
	live[m.cursor.pen.link()] = true
	m.eachCell(func(c cell) { live[c.link()] = true })
}

func (m *Model) markClusters(live []bool) {
	m.eachCell(func(c cell) {
		if c.isCluster() {
			live[c.glyph&runeMask] = true
		}
	})
}

func (m *Model) eachCell(visit func(cell)) {
	for _, s := range [...]*screen{&m.main, &m.alt} {
		for _, r := range s.rows {
			for _, c := range r.cells {
				visit(c)
			}
		}
	}
}
