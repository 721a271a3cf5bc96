package tui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// keymap turns keys, and pairs such as "space h", into commands.
type keymap struct {
	commands []command
	prefix   string // the first key of a pair, once it has been pressed
}

// newKeymap lets a user's binding take its key from any default that had it.
func newKeymap(chosen map[string][]string) (keymap, []string) {
	k := keymap{commands: commands()}
	var warnings []string
	owners := map[string]string{}
	for _, id := range slices.Sorted(maps.Keys(chosen)) {
		c := k.find(id)
		if c == nil {
			warnings = append(warnings, fmt.Sprintf("keybinds.%s: the dashboard has no such command", id))
			continue
		}
		c.keys = nil
		for _, spelled := range chosen[id] {
			key := normalize(spelled)
			if owner, taken := owners[key]; taken {
				warnings = append(warnings, fmt.Sprintf("keybinds.%s: %q is already bound to %s", id, spelled, owner))
				continue
			}
			owners[key], c.keys = id, append(c.keys, key)
		}
	}
	for i := range k.commands {
		c := &k.commands[i]
		c.keys = slices.DeleteFunc(c.keys, func(key string) bool { return cmp.Or(owners[key], c.id) != c.id })
	}
	return k, warnings
}

// normalize spells a binding as Bubble Tea names its keys. Only a lone letter has a case.
func normalize(binding string) string {
	keys := strings.Fields(binding)
	for i, key := range keys {
		if len([]rune(key)) > 1 {
			keys[i] = strings.ToLower(key)
		}
		if letter, ok := strings.CutPrefix(keys[i], "shift+"); ok && len([]rune(letter)) == 1 {
			keys[i] = strings.ToUpper(letter)
		}
	}
	return strings.Join(keys, " ")
}

func (k *keymap) find(id string) *command {
	if i := slices.IndexFunc(k.commands, func(c command) bool { return c.id == id }); i >= 0 {
		return &k.commands[i]
	}
	return nil
}

// press returns the command that the key completes, or nil.
func (k *keymap) press(key string) *command {
	key, k.prefix = k.prefix+key, ""
	for i, c := range k.commands {
		if slices.Contains(c.keys, key) {
			return &k.commands[i]
		}
	}
	for _, c := range k.commands {
		if slices.ContainsFunc(c.keys, func(bound string) bool { return strings.HasPrefix(bound, key+" ") }) {
			k.prefix = key + " "
		}
	}
	return nil
}

// label is a command's first key, or "" if it has none.
func (k *keymap) label(id string) string { return cmp.Or(k.find(id).keys...) }

// hints offers only keys that would do something now.
func (k *keymap) hints(m *model) (hints []hint) {
	for _, c := range k.commands {
		i := slices.IndexFunc(c.keys, func(key string) bool { return strings.HasPrefix(key, k.prefix) })
		switch {
		case i < 0 || !c.applies(m):
		case k.prefix != "":
			hints = append(hints, hint{strings.TrimPrefix(c.keys[i], k.prefix), cmp.Or(c.hint, strings.ReplaceAll(c.id, "_", " "))})
		case c.hint != "":
			hints = append(hints, hint{c.keys[i], c.hint})
		}
	}
	return hints
}
