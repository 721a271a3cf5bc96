package proc

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"testing"
)

func TestDescendantsAgreeWithTheProcessTable(t *testing.T) {
	cmd := exec.Command("sh", "-c", `exec 3<&0; sh -c 'cat <&3 & echo started; wait'; :`)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = cmd.Wait() }()
	defer stdin.Close()
	_, _ = bufio.NewReader(stdout).ReadString('\n')

	var got, want []int
	for _, p := range Descendants(os.Getpid()) {
		got = append(got, p.PID)
	}
	childrenOf := listedFamily()
	for below := childrenOf(os.Getpid()); len(below) == 1; below = childrenOf(below[0].PID) {
		want = append(want, below[0].PID)
	}
	if len(want) != 3 || !slices.Equal(got, want) {
		t.Fatalf("got %v, want the three of %v", got, want)
	}
}
