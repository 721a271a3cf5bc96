//go:build linux

package bench

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"text/tabwriter"
)

// table gathers samples of several measures for each tool.
type table struct {
	tools, measures []string
	samples         map[[2]string][]float64
}

// newTable prints, when the benchmark ends, each median with its quartiles and its ratio to the peer's.
func newTable(b *testing.B, peer string) *table {
	t := &table{samples: map[[2]string][]float64{}}
	b.ReportMetric(0, "ns/op")
	b.Cleanup(func() { t.print(b.Name(), peer) })
	return t
}

func (t *table) add(tool, measure string, value float64) {
	if !slices.Contains(t.tools, tool) {
		t.tools = append(t.tools, tool)
	}
	if !slices.Contains(t.measures, measure) {
		t.measures = append(t.measures, measure)
	}
	t.samples[[2]string{tool, measure}] = append(t.samples[[2]string{tool, measure}], value)
}

// at is the value that this many percent of a tool's samples are below.
func (t *table) at(percent int, tool, measure string) float64 {
	sorted := slices.Sorted(slices.Values(t.samples[[2]string{tool, measure}]))
	return sorted[len(sorted)*percent/100]
}

func (t *table) print(title, peer string) {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	line := "\n" + title
	for _, measure := range t.measures {
		line += "\t" + measure + " (quartiles) ratio"
	}
	for _, tool := range t.tools {
		line += "\n  " + tool
		for _, measure := range t.measures {
			line += "\t"
			count := len(t.samples[[2]string{tool, measure}])
			if count > 0 {
				line += fmt.Sprintf("%.4g", t.at(50, tool, measure))
			}
			if count > 1 {
				line += fmt.Sprintf(" (%.4g-%.4g)", t.at(25, tool, measure), t.at(75, tool, measure))
			}
			if count > 0 && tool != peer && t.samples[[2]string{peer, measure}] != nil {
				line += fmt.Sprintf(" %.2fx", t.at(50, tool, measure)/t.at(50, peer, measure))
			}
		}
	}
	_, _ = fmt.Fprintln(out, line)
	_ = out.Flush()
}
