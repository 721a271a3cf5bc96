package wire

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	rows := []Row{
		{ID: "abc123", Host: "box", Name: "api"},
		{ID: "abd456", Host: "local", Name: "api"},
		{ID: "zzz999", Host: "box", Name: "abc"},
		{ID: "yyy888", Host: "box", Name: "abc123"},
		{ID: "xxx777", Host: "local", Name: "fix/login"},
	}
	for session, want := range map[string]string{
		"abc123": "abc123", "abd": "abd456", "abc": "zzz999", "box/api": "abc123", "local/ab": "abd456",
		"fix/login": "xxx777", "local/fix/login": "xxx777",
		"api": "invalid", "ab": "invalid", "": "not_found", "box/": "not_found", "local/zzz": "not_found",
	} {
		if row, err := Find(rows, session); row.ID+string(CodeOf(err)) != want {
			t.Errorf("%q: got %q, %v; want %s", session, row.ID, err, want)
		}
	}
}

func TestPlainCoversEveryText(t *testing.T) {
	var row Row
	var poison func(reflect.Value)
	poison = func(v reflect.Value) {
		for field, value := range v.Fields() {
			// The hub checks the id and sets the host.
			if value.Kind() == reflect.String && (v.Type() != reflect.TypeOf(row) || field.Name != "ID" && field.Name != "Host") {
				value.SetString("\x1b[2J")
			} else if value.Kind() == reflect.Struct && field.Name != "StatusSince" {
				poison(value)
			}
		}
	}
	poison(reflect.ValueOf(&row).Elem())
	if text, _ := json.Marshal(row.Plain()); strings.Contains(string(text), `\u001b`) || row.Request.Summary == "" {
		t.Fatalf("an escape got through: %s", text)
	}
}

func TestUnknownStatusIsNotOverlooked(t *testing.T) {
	if newer := (Row{Status: "newer"}); !newer.Status.NeedsYou() || ByUrgency(newer, Row{Status: StatusDone}) >= 0 {
		t.Fatal("a status from a newer build does not count as a wait")
	}
}
