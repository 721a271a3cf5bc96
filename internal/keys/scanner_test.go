package keys

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// scan returns the input's bytes as they came out, and the kind of each.
func scan(s *Scanner, chunks ...string) (text string, kinds []Kind) {
	take := func(token Token) {
		text += string(token.Bytes)
		kinds = append(kinds, slices.Repeat([]Kind{token.Kind}, len(token.Bytes))...)
	}
	for _, chunk := range chunks {
		s.Feed([]byte(chunk))
		for token, ok := s.Next(); ok; token, ok = s.Next() {
			take(token)
		}
	}
	take(s.Flush())
	return text, kinds
}

var samples = map[Kind][]string{
	Detach:   {"\x1c", "\x1b[92;5u", "\x1b[92;69:1u", "\x1b[92;133u", "\x1b[27;5;92~", "\x1b[1105::92;5u", "\x1b[55:92;6u"},
	PasteKey: {"\x16", "\x1b[118;5u", "\x1b[118;69u", "\x1b[27;5;118~", "\x1b[27;5;86~", "\x1b[1084::118;5u"},
	Typed: {
		"héllo", "\x03", "\x1b", "\x1bx", "\x1b[A", "\x1bOP", "\x1b[118;6u", "\x1b[107::118;5u", "\x1b[92;7u", "\x1b[92u",
		"\x1b[<0;5;5M", "\x1b[<64;5;5M", "\x1b[M !!", "\x1b[32;5;5M", "\x1b[?62c",
	},
	Passive:   {"\x1b[O", "\x1b[118;5:3u", "\x1b[92;5:3u", "\x1b[1;1:3A", "\x1b[57442;5u", "\x1b[<35;5;5M", "\x1b[<0;5;5m", "\x1b[M#!!", "\x1b[MC!!"},
	Focused:   {"\x1b[I"},
	Recolored: {"\x1b[?997;1n"},
}

func TestKinds(t *testing.T) {
	for want, inputs := range samples {
		for _, input := range inputs {
			if _, kinds := scan(&Scanner{Detach: DefaultDetach}, input); !slices.Equal(slices.Compact(kinds), []Kind{want}) {
				t.Errorf("%q is %v, want %v", input, kinds, want)
			}
		}
	}
	for _, reply := range []string{"\x1b[?62;22c", "\x1bP>|kitty(0.40)\x1b\\", "\x1b]11;rgb:0/0/0\a", "\x1b[6;18;9t"} {
		if _, kinds := scan(&Scanner{Detach: DefaultDetach, Asking: true}, reply); !slices.Equal(slices.Compact(kinds), []Kind{Reply}) {
			t.Errorf("%q is %v, want a reply", reply, kinds)
		}
	}
}

func TestEveryByteOfAPasteIsData(t *testing.T) {
	_, kinds := scan(&Scanner{Detach: DefaultDetach}, pasteStart+"\x1c\x16\x1b[92;5u\x1b[201\x1b"+pasteEnd+"\x1c")
	if want := []Kind{Pasting, Pasted, Detach}; !slices.Equal(slices.Compact(kinds), want) {
		t.Fatalf("got %v, want %v", kinds, want)
	}
}

func TestAnySplitGivesTheSameTokens(t *testing.T) {
	pieces := []string{pasteStart, pasteEnd, "\x1b[", "\x1b]11;", "\x1bP", "\x1b\\", "\a", "\xff", ";", "1", "\x1bO"}
	for kind := range Recolored + 1 {
		pieces = append(pieces, samples[kind]...)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		input, asking := "", random.IntN(2) == 0
		for range 1 + random.IntN(8) {
			input += pieces[random.IntN(len(pieces))]
		}
		cut := random.IntN(len(input))
		text, want := scan(&Scanner{Detach: DefaultDetach, Asking: asking}, input)
		split, got := scan(&Scanner{Detach: DefaultDetach, Asking: asking}, input[:cut], input[cut:])
		if text != input || split != input || !slices.Equal(got, want) {
			t.Fatalf("%q cut at %d: got %q %v, want %v", input, cut, split, got, want)
		}
	}
}

func TestEndlessSequenceIsNotHeld(t *testing.T) {
	s := &Scanner{Detach: DefaultDetach}
	s.Feed([]byte("\x1b[" + strings.Repeat("1", 2*maxSequence)))
	for _, ok := s.Next(); ok; _, ok = s.Next() {
	}
	if len(s.unread) > 0 {
		t.Fatalf("%d bytes are held", len(s.unread))
	}
}

func TestParse(t *testing.T) {
	for spec, inputs := range map[string][]string{
		" Ctrl+] ":   {"\x1d", "\x1b[93;5u"},
		"ctrl+space": {"\x00", "\x1b[32;5u"},
		"alt+d":      {"\x1bd", "\x1b[100;3u", "\x1b[27;3;100~"},
		"ctrl+alt+q": {"\x1b\x11", "\x1b[113;7u"},
		"f12":        {"\x1b[24~", "\x1b[24;129~"},
		"f2":         {"\x1bOQ", "\x1b[Q", "\x1b[12~"},
	} {
		key, err := Parse(spec)
		for _, input := range inputs {
			if _, kinds := scan(&Scanner{Detach: key}, input); err != nil || !slices.Equal(slices.Compact(kinds), []Kind{Detach}) {
				t.Errorf("%q as %q: %v, %v", spec, input, kinds, err)
			}
		}
	}
	for _, spec := range []string{"", "+", "d", "5", "ctrl+", "ctrl+m", "ctrl+[", "ctrl+1", "alt+[", "super+d", "f13", "ctrl+enter"} {
		if key, err := Parse(spec); err == nil {
			t.Errorf("%q gave %+v", spec, key)
		}
	}
}
