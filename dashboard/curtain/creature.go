package curtain

import (
	"crypto/sha256"
	"fmt"
)

// creature is a small animal whose parts come from a name. Changing these lists changes everyone's.
type creature struct{ ears, eye, mouth, belly, color string }

var (
	ears    = []string{` /\     /\ `, ` ()     () `, `  \o   o/  `, `    \|/    `, ` <\     /> `, `  ||   ||  `, `  ^  ^  ^  `}
	eyes    = []string{"o", "•", "°", "*", "ö"}
	mouths  = []string{"w", "v", "u", "_", "x"}
	bellies = []string{"     ", ". . .", "~~~~~", " (_) ", "=   =", " >o< "}
	coats   = []string{"38;5;216", "38;5;152", "38;5;183", "38;5;150", "38;5;223", "38;5;218", "38;5;111"}
)

func creatureOf(name string) creature {
	genes := sha256.Sum256([]byte(name))
	pick := func(gene int, parts []string) string { return parts[int(genes[gene])%len(parts)] }
	return creature{pick(0, ears), pick(1, eyes), pick(2, mouths), pick(3, bellies), pick(4, coats)}
}

// poses returns a loop of pictures, the first of which also serves as a still.
func (c creature) poses(state State, petted bool) (loop []picture) {
	for beat := range 8 {
		turn := beat % 2
		eye, sign, feet, tail := c.eye, " ", "─uu───uu─", []string{"_/", "_,"}[beat/2%2]
		switch {
		case petted:
			eye, sign, tail = "^", []string{"♥", " ♥"}[turn], []string{"_/", "_,"}[turn]
		case state == NeedsYou:
			eye, sign = "O", []string{"!", " "}[turn]
		case state == Done:
			eye, sign, tail = "-", []string{"z", "zZ"}[beat/2%2], "__"
		case turn == 1:
			feet = "──uu─uu──"
		}
		if beat == 7 && !petted {
			eye = "-"
		}
		loop = append(loop, picture{
			fmt.Sprintf("  %s%-2s", c.ears, sign),
			"  ╭─────────╮",
			fmt.Sprintf("  │  %s %s %s  │", eye, c.mouth, eye),
			fmt.Sprintf("  │  %s  │%s", c.belly, tail),
			"  ╰" + feet + "╯",
		})
	}
	return loop
}
