package tui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"miao/internal/lazy"
)

// keymap turns keys, and pairs such as "space h", into commands.
type keymap struct {
	commands []command
	prefix   string // the first key of a pair, once it has been pressed
}

// CheckKeys returns a warning for each of the user's bindings that the dashboard ignores.
func CheckKeys(chosen map[string][]string) []string {
	_, warnings := newKeymap(chosen)
	return warnings
}

// clash reports whether two bindings are the same, or one is the start of the other.
func clash(a, b string) bool {
	return strings.HasPrefix(a+" ", b+" ") || strings.HasPrefix(b+" ", a+" ")
}

// newKeymap lets a user's binding take its key from any default that had it.
func newKeymap(chosen map[string][]string) (k keymap, warnings []string) {
	k.commands = commands()
	type claim struct{ key, id string }
	var claims []claim
	owner := func(key string) string {
		if i := slices.IndexFunc(claims, func(c claim) bool { return clash(c.key, key) }); i >= 0 {
			return claims[i].id
		}
		return ""
	}
	for _, c := range k.commands {
		for _, key := range c.keys {
			if c.isFixed {
				claims = append(claims, claim{key, c.id})
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(chosen)) {
		c := k.find(id)
		if c == nil || c.isFixed {
			warnings = append(warnings, fmt.Sprintf("keybinds.%q: the dashboard has no such command to bind", id))
			continue
		}
		var keys []string
		for _, spelled := range chosen[id] {
			switch key, ok := normalize(spelled); {
			case !ok:
				warnings = append(warnings, fmt.Sprintf(`keybinds.%s: %q is not a key; write one as "X", "ctrl+u", "space r" or "f5"`, id, spelled))
			case slices.Contains(keys, key):
			case owner(key) != "":
				warnings = append(warnings, fmt.Sprintf("keybinds.%s: %q is already bound to %s", id, spelled, owner(key)))
			default:
				claims, keys = append(claims, claim{key, id}), append(keys, key)
			}
		}
		if len(keys) > 0 || len(chosen[id]) == 0 { // a mistake leaves the defaults
			c.keys = keys
		}
	}
	for i := range k.commands {
		c := &k.commands[i]
		c.keys = slices.DeleteFunc(c.keys, func(key string) bool { return cmp.Or(owner(key), c.id) != c.id })
	}
	return k, warnings
}

var (
	keyForm  = lazy.Regexp(`^((?:(?i:ctrl|control|alt|shift|super)[+-])*)(.+)$`)
	namedKey = lazy.Regexp(`^(enter|esc|tab|space|backspace|delete|insert|home|end|pgup|pgdown|up|down|left|right|f[1-9]|f1\d|f2[0-4])$`)
	synonyms = map[string]string{"return": "enter", "escape": "esc", "pageup": "pgup", "pagedown": "pgdown", "pgdn": "pgdown", "del": "delete"}
)

// normalize spells a binding as Bubble Tea names its keys. Only a lone letter has a case.
func normalize(binding string) (string, bool) {
	keys := strings.Fields(binding)
	for i, key := range keys {
		parts := keyForm().FindStringSubmatch(key)
		held, name := strings.ReplaceAll(strings.ToLower(parts[1]), "control", "ctrl"), parts[2]
		runes := []rune(name)
		if held != "" || len(runes) > 1 {
			name = cmp.Or(synonyms[strings.ToLower(name)], strings.ToLower(name))
		}
		if !namedKey().MatchString(name) && (len(runes) > 1 || !unicode.IsGraphic(runes[0])) {
			return "", false
		}
		keys[i] = ""
		for _, modifier := range []string{"ctrl", "alt", "shift", "super"} {
			if strings.Contains(held, modifier) {
				keys[i] += modifier + "+"
			}
		}
		if keys[i] == "shift+" && len(runes) == 1 {
			keys[i], name = "", strings.ToUpper(name)
		}
		keys[i] += name
	}
	return strings.Join(keys, " "), len(keys) == 1 || len(keys) == 2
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
		} else if slices.ContainsFunc(c.keys, func(bound string) bool { return strings.HasPrefix(bound, key+" ") }) {
			k.prefix = key + " "
		}
	}
	return nil
}

// label is a command's first key, or "" if it has none.
func (k *keymap) label(id string) string { return cmp.Or(k.find(id).keys...) }

// footerOrder has first what is rarely possible, and wanted when it is.
var footerOrder = []string{
	"approve", "deny", "refresh_preview", "clear", "focus", "new_session", "", "reply", "jump_attention", "resume_all",
	"kill", "detach", "search", "new_session_cwd", "resume", "shell_tab", "fork", "pin", "rename", "quit",
}

// offered lists only keys that would do something now.
func (k *keymap) offered(m *model) (hints []hint) {
	for _, id := range footerOrder {
		if id == "" {
			if slices.ContainsFunc(k.commands, func(c command) bool { return strings.HasPrefix(cmp.Or(c.keys...), "space ") }) {
				hints = append(hints, hint{"space", "more"})
			}
			continue
		}
		c := k.find(id)
		h := hint{cmp.Or(c.keys...), c.hint}
		if id == "approve" && canChoose(m.row()) {
			h.action = "answer"
		} else if id == "focus" && isLost(m.row()) {
			h.action = "resume"
		}
		// These two may still be pressed, which tries the host again.
		isFutile := m.row().Offline && (id == "new_session" || id == "shell_tab")
		if h.key != "" && c.when.holds(m) && !isFutile {
			hints = append(hints, h)
		}
	}
	return hints
}

// following is offered for the second key of a pair.
func (k *keymap) following(m *model) (hints []hint) {
	for _, c := range k.commands {
		if i := slices.IndexFunc(c.keys, func(key string) bool { return strings.HasPrefix(key, k.prefix) }); i >= 0 && c.when.holds(m) {
			hints = append(hints, hint{strings.TrimPrefix(c.keys[i], k.prefix), c.hint})
		}
	}
	return hints
}
