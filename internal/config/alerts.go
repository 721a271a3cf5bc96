package config

import (
	"fmt"
	"slices"
	"strings"

	"miao/internal/wire"
)

// Notify is the table of that name.
type Notify struct {
	On                   []wire.Status
	Command, HostCommand []string
}

// Curtain is the table of that name. The curtain itself checks what the words mean.
type Curtain struct {
	Enabled, ShowModel, ShowContext bool
	Cover                           []string
	Theme                           string
	FPS                             int
	Rules                           []CurtainRule
}

// CurtainRule is one [[curtain.rules]].
type CurtainRule struct {
	Match  string `json:"match" toml:"match"`
	Theme  string `json:"theme,omitempty" toml:"theme,omitempty"`
	Frames string `json:"frames,omitempty" toml:"frames,omitempty"`
}

func assignStatuses(target *[]wire.Status, value any) error {
	names, err := textList(value)
	statuses := []wire.Status{}
	for _, name := range names {
		status := wire.Status(strings.ToLower(name))
		if !slices.Contains(wire.Statuses, status) || !status.NeedsYou() {
			return fmt.Errorf("%q is not a status that needs you", name)
		}
		statuses = append(statuses, status)
	}
	if err == nil {
		*target = statuses
	}
	return err
}

func assignCurtainRules(target *[]CurtainRule, value any) error {
	tables, isList := value.([]any)
	rules := make([]CurtainRule, len(tables))
	for i, table := range tables {
		fields, isTable := table.(map[string]any)
		isList = isList && isTable
		for key, value := range fields {
			field := map[string]*string{"match": &rules[i].Match, "theme": &rules[i].Theme, "frames": &rules[i].Frames}[key]
			if field == nil {
				return fmt.Errorf("a rule has no key %q", key)
			} else if err := assign(field, value); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	if !isList {
		return fmt.Errorf("write each rule as [[curtain.rules]], not as %v", value)
	}
	*target = rules
	return nil
}
