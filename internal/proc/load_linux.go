package proc

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// loadSample is how long the processors are watched.
const loadSample = 200 * time.Millisecond

// Load returns the share of the processors and of the memory that is in use, in percent.
func Load() (cpu, memory int) {
	idleBefore, allBefore := cpuTicks()
	time.Sleep(loadSample)
	idle, all := cpuTicks()
	sizes := map[string]int{}
	info, _ := os.ReadFile("/proc/meminfo")
	for line := range strings.Lines(string(info)) {
		var name string
		var size int
		if _, err := fmt.Sscan(line, &name, &size); err == nil {
			sizes[name] = size
		}
	}
	return inUse(idle-idleBefore, all-allBefore), inUse(sizes["MemAvailable:"], sizes["MemTotal:"])
}

func inUse(free, all int) int { return 100 * (all - free) / max(all, 1) }

func cpuTicks() (idle, all int) {
	const idleColumn, waitColumn, lastColumn = 4, 5, 8 // the later ones count guests twice
	stat, _ := os.ReadFile("/proc/stat")
	first, _, _ := strings.Cut(string(stat), "\n")
	for column, field := range strings.Fields(first) {
		ticks, _ := strconv.Atoi(field)
		if column == idleColumn || column == waitColumn {
			idle += ticks
		}
		if column <= lastColumn {
			all += ticks
		}
	}
	return idle, all
}
